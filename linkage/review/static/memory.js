// What outlasts a reload: the reviewer's name in the browser, the filter in the address, and notes in the tab.
import { byId } from "./draw.js";

const NAME = "trial-link reviewer";
let name = sessionStorage.getItem(NAME) ?? localStorage.getItem(NAME);

export const reviewer = () => name;

// A tab keeps its own name, even when another tab of the same browser takes a new one.
export async function askName(suggested, isChange = false) {
  if (!name || isChange) {
    byId("name").value = name ?? suggested;
    byId("naming").oncancel = (event) => name || event.preventDefault();
    byId("naming").firstElementChild.onsubmit = (event) => {
      event.preventDefault();
      localStorage.setItem(NAME, (name = byId("name").value.trim()));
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
for (const [field, value] of new URLSearchParams(location.hash.slice(1))) if (field in filter) filter[field] = value;

export function setFilter(changes) {
  Object.assign(filter, changes);
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(filter).filter(([, value]) => value))}`);
}

const noteKey = (row) => JSON.stringify(["note", row.list, row.key]);
export const noteOf = (row) => sessionStorage.getItem(noteKey(row)) ?? "";
export const keepNote = (row, note) => sessionStorage.setItem(noteKey(row), note);
