import { get, post, start } from "./api.js";
import { byId, element, marked, say } from "./draw.js";
import { clicking, entering, leaveField, listen, takeFocus } from "./keys.js";
import { askName, reviewer } from "./memory.js";

let shown = null, busy = false;

const open = async (after = "") => draw(await get("pairs", { after, by: reviewer() }));

// A note that was begun while the pair loaded is about this pair.
function draw(fresh) {
  shown = fresh;
  byId("left").textContent = `${shown.waiting} ${shown.waiting === 1 ? "pair" : "pairs"} to review`;
  byId("reason").textContent = shown.reason ?? "No pair is in doubt.";
  for (const id of ["same", "different", "skip"]) byId(id).disabled = !shown.pair;
  byId("note").readOnly = !shown.pair;
  byId("undo").disabled = !shown.latest;
  if (document.activeElement !== byId("note")) byId("note").value = "";
  const names = (shown.rows ?? []).map((row) => element("th", {}, row.record_id, element("small", {}, row.list)));
  const lines = (shown.fields ?? []).map(([label, mine, theirs]) => element("tr", {}, element("th", {}, label), marked(mine), marked(theirs)));
  byId("comparison").replaceChildren(...(shown.pair ? [element("tr", { className: "heading" }, element("th", {}), ...names), ...lines] : []));
  takeFocus();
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
  draw(await post("pairs/undo", { pair: shown.latest, by: reviewer() }));
  say("Undone.");
}

const ACTIONS = { same: () => decide("same"), different: () => decide("different"), skip: () => open(shown.pair), undo };
for (const [id, action] of Object.entries(ACTIONS)) {
  byId(id).onclick = (event) => {
    leaveField();
    if (event.detail < 2) guarded(action)();
  };
}
byId("note").onfocus = () => busy && (byId("note").value = "");
byId("reviewer").onclick = guarded(async () => (await askName("", true), open(shown.before)));

listen({ a: clicking("same"), d: clicking("different"), s: clicking("skip"), u: clicking("undo"), c: entering("note") }, () => busy);

guarded(async () => {
  await askName((await start()).suggested_name);
  await open();
})();
