import { get, post, start } from "./api.js";
import { byId, element, marked, say } from "./draw.js";
import { askName, reviewer } from "./memory.js";

let shown = null, busy = false;

async function open(after = "") {
  shown = await get("pairs", { after, by: reviewer() });
  byId("left").textContent = `${shown.waiting} ${shown.waiting === 1 ? "pair" : "pairs"} to review`;
  byId("reason").textContent = shown.reason ?? "No pair is in doubt.";
  for (const id of ["same", "different", "skip", "note"]) byId(id).disabled = !shown.pair;
  byId("undo").disabled = !shown.latest;
  byId("note").value = "";
  const names = (shown.rows ?? []).map((row) => element("th", {}, row.record_id, element("small", {}, row.list)));
  const lines = (shown.fields ?? []).map(([label, mine, theirs]) => element("tr", {}, element("th", {}, label), marked(mine), marked(theirs)));
  byId("comparison").replaceChildren(...(shown.pair ? [element("tr", { className: "heading" }, element("th", {}), ...names), ...lines] : []));
  byId("sheet").focus();
}

// A gesture made while a pair loads is dropped: it would decide a pair that nobody has seen.
const guarded = (action) => async () => {
  if (busy) return;
  busy = true;
  say("");
  await action().catch(async (error) => {
    if (error.isStale) await open().catch(() => {});
    say(error.message, true);
  });
  busy = false;
};

async function decide(action) {
  const names = shown.rows.map((row) => row.record_id).join(" and ");
  await post("pairs", { pair: shown.pair, action, by: reviewer(), note: byId("note").value });
  await open(shown.before);
  say(`Saved. ${names}: ${action}.`);
}

async function undo() {
  await post("pairs/undo", { pair: shown.latest, by: reviewer() });
  await open();
  say("Undone.");
}

const ACTIONS = { same: () => decide("same"), different: () => decide("different"), skip: () => open(shown.pair), undo };
for (const [id, action] of Object.entries(ACTIONS)) byId(id).onclick = (event) => event.detail < 2 && guarded(action)();
byId("reviewer").onclick = guarded(async () => (await askName("", true), open(shown.before)));

const KEYS = { a: "same", d: "different", s: "skip", u: "undo" };
document.onkeydown = (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || byId("naming").open) return;
  if (!event.target.matches("input")) byId(KEYS[event.key.toLowerCase()])?.click();
  else if (event.key === "Enter" || event.key === "Escape") byId("sheet").focus();
};

guarded(async () => {
  await askName((await start()).suggested_name);
  await open();
})();
