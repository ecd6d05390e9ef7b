// What outlasts a reload: the reviewer's name in the browser, the filter in the address, and notes in the tab.
import { byId, element } from "./draw.js";

const NAME = "trial-link reviewer";
let name = sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

const field = element("input", { id: "name", required: true, pattern: ".*\\S.*", maxLength: 100 });
const form = element("form", {}, element("label", {}, "Your name, which goes with each of your decisions ", field), element("button", { className: "primary" }, "Start"));
document.body.append(element("dialog", { id: "naming" }, form));

export const reviewer = () => name;

// A tab keeps its own name, even when another tab of the same browser takes a new one.
export async function askName(suggested, isChange = false) {
  if (!name || isChange) {
    field.value = name ?? suggested;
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

export const filter = { view: "review", list: "", department: "", kind: "", words: "" };
for (const [key, value] of new URLSearchParams(location.hash.slice(1))) if (key in filter) filter[key] = value;

export function setFilter(changes) {
  Object.assign(filter, changes);
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(filter).filter(([, value]) => value))}`);
}

const noteKey = (row) => JSON.stringify(["note", row.list, row.key]);
export const noteOf = (row) => sessionStorage.getItem(noteKey(row)) ?? "";
export const keepNote = (row, note) => sessionStorage.setItem(noteKey(row), note);
