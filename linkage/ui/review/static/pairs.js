import { get, post, start } from "./api.js";
import { byId, drawOpinion, element, marked, say, when } from "./draw.js";
import { clicking, entering, leaveField, listen, takeFocus } from "./keys.js";
import { askName, reviewer } from "./memory.js";

const QUESTIONS = {
  trial: { ask: "One trial, or two?", same: "Same trial", different: "Different trials", hint: "An extension or a sub-study with its own protocol is another trial." },
  publication: { ask: "One publication, or two?", same: "Copies of one", different: "Two publications", hint: "A preprint, a conference abstract and the article are three publications." },
};
let shown = null, busy = false;

const open = async (after = "", name = "") => draw(await get("pairs", { after, name, by: reviewer() }));
const deed = (one) => `${when(one.at)}: ${one.by} called them ${one.said}. ${one.note}`;

async function listSettled() {
  const words = byId("filter").value, settled = await get("settled_pairs", { words });
  if (words !== byId("filter").value) return;
  byId("queue").replaceChildren(...settled.map((one) => element("li", {},
    element("button", { onclick: guarded(() => open("", one.pair)) }, deed(one), ...one.titles.map((title) => element("small", {}, title))))));
}

// A note that was begun while the pair loaded is about this pair.
function draw(fresh) {
  shown = fresh;
  const question = QUESTIONS[shown.question ?? "trial"], other = QUESTIONS[shown.question === "trial" ? "publication" : "trial"];
  byId("left").textContent = `${shown.waiting} ${shown.waiting === 1 ? "pair" : "pairs"} to review`;
  byId("question").textContent = shown.pair ? question.ask : "";
  byId("reason").textContent = shown.reason ?? "No pair is in doubt.";
  drawOpinion(shown.opinion);
  byId("hint").textContent = question.hint;
  Object.assign(byId("other"), { hidden: !shown.pair, textContent: `Ask instead: ${other.ask}` });
  for (const id of ["same", "different"]) byId(id).lastChild.textContent = ` ${question[id]}`;
  for (const id of ["same", "different", "skip"]) byId(id).disabled = !shown.pair;
  byId("history").replaceChildren(...(shown.history ?? []).map((one) => element("li", {}, deed(one))));
  byId("note").readOnly = !shown.pair;
  byId("undo").disabled = !shown.latest;
  if (document.activeElement !== byId("note")) byId("note").value = "";
  const names = (shown.rows ?? []).map((row) => element("th", {}, row.record_id, element("small", {}, row.list)));
  const lines = (shown.fields ?? []).map(([label, mine, theirs]) => element("tr", {}, element("th", {}, label), marked(mine), marked(theirs)));
  byId("comparison").replaceChildren(...(shown.pair ? [element("tr", { className: "heading" }, element("th", {}), ...names), ...lines] : []));
  takeFocus();
  listSettled().catch(() => {});
}

// A gesture made while a pair loads is dropped: it would decide a pair that nobody has seen.
const guarded = (action) => async () => {
  if (busy) return;
  busy = true;
  say("");
  await action().catch(async (error) => {
    if (error.isStale || !shown) await open().catch(() => {});
    say(error.message, true);
  });
  busy = false;
};

async function decide(answer) {
  const names = shown.rows.map((row) => row.record_id).join(" and ");
  const { said } = await post("pairs", { pair: shown.pair, answer, by: reviewer(), note: byId("note").value });
  await open(shown.before);
  say(`Saved. ${names}: ${said}.`);
}

async function undo() {
  draw(await post("pairs/undo", { pair: shown.latest, by: reviewer() }));
  say("Undone.");
}

const ACTIONS = { same: () => decide("same"), different: () => decide("different"), skip: () => open(shown.pair), undo,
  other: () => open("", shown.other_question) };
for (const [id, action] of Object.entries(ACTIONS)) {
  byId(id).onclick = (event) => {
    leaveField();
    if (event.detail < 2) guarded(action)();
  };
}
byId("note").onfocus = () => busy && (byId("note").value = "");
byId("filter").oninput = () => listSettled().catch((error) => say(error.message, true));
byId("reviewer").onclick = guarded(async () => (await askName("", true), open(shown.before)));

listen({ a: clicking("same"), d: clicking("different"), s: clicking("skip"), u: clicking("undo"), c: entering("note"), f: entering("filter") }, () => busy);

guarded(async () => {
  await askName((await start()).suggested_name);
  const name = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  await open("", name);
})();
