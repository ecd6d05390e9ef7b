// What outlasts a reload: the filter in the address, and the reviewer's name and notes in the tab.
import { byId, element } from "./draw.js";

const NAME = "trial-link reviewer";
let name = sessionStorage.getItem(NAME);

const field = element("input", { id: "name", required: true, pattern: ".*\\S.*", maxLength: 100 });
const form = element("form", {}, element("label", {}, "Your name, which goes with each of your decisions ", field), element("button", { className: "primary" }, "Start"));
document.body.append(element("dialog", { id: "naming" }, form));

export const reviewer = () => name;

// People share browsers, so each tab asks. The browser's last name is only a suggestion.
export async function askName(suggested, isChange = false) {
  if (!name || isChange) {
    field.value = name ?? localStorage.getItem(NAME) ?? suggested;
    byId("naming").oncancel = (event) => name || event.preventDefault();
    form.onsubmit = (event) => {
      event.preventDefault();
      localStorage.setItem(NAME, (name = field.value.trim()));
      byId("naming").close();
    };
    do {
      byId("naming").showModal();
      await new Promise((closed) => (byId("naming").onclose = closed));
    } while (!name);
  }
  sessionStorage.setItem(NAME, name);
  byId("reviewer").textContent = `Reviewing as ${name}`;
}

const NO_FILTER = { view: "review", list: "", department: "", kind: "", words: "" };
export const filter = {};

export function readFilter() {
  const given = new URLSearchParams(location.hash.slice(1));
  for (const [key, usual] of Object.entries(NO_FILTER)) filter[key] = given.get(key) ?? usual;
}
readFilter();

export function setFilter(changes) {
  Object.assign(filter, changes);
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(filter).filter(([, value]) => value))}`);
}

const noteKey = (row) => `note ${row.identity}`;
export const noteOf = (row) => sessionStorage.getItem(noteKey(row)) ?? "";
export const keepNote = (row, note) => sessionStorage.setItem(noteKey(row), note);
