import { get, post, postDecision, start } from "./api.js";
import { byId, drawHits, drawRow, say } from "./draw.js";
import { clicking, entering, leaveField, listen, takeFocus } from "./keys.js";
import { drawList } from "./list.js";
import { askName, filter, keepNote, noteOf, readFilter, reviewer, setFilter } from "./memory.js";

const EVERY_ROW = { view: "all", list: "", department: "", kind: "" };
// Only `open` and `choose` change the row and the study, and both draw them. So a decision is about what is on screen.
let row = null, study = null, isPicked = false, found = null, hits = [], busy = false, owed = null, listings = 0;
// What each field held at its last Enter. A note that is begun while a row loads is about the row to come.
let entered = {}, isNoteAhead = false;

// A gesture made while a row loads is dropped: it would decide a row that nobody has seen.
const guarded = (action) => async (...given) => {
  if (busy) return;
  document.querySelector("main").ariaBusy = busy = true;
  say("");
  await action(...given).catch(explain);
  if (isNoteAhead) showNote();
  document.querySelector("main").ariaBusy = busy = false;
  const then = owed;
  owed = null;
  await then?.();
};

async function explain(error) {
  if (error.isStale) await open(row?.number).catch(() => {});
  say(error.isStale ? `Not saved. ${error.message} This is how it stands now.` : error.message, true);
}

async function list(at = row?.number) {
  const ticket = ++listings, fresh = await get("rows", { ...filter, by: reviewer(), at: at ?? "" });
  if (ticket === listings) drawList((found = fresh), filter, row?.number, guarded(open));
  return fresh;
}

function draw() {
  drawRow(row, study, isPicked, choose);
  drawHits(hits, study?.nct_id, guarded(showHit));
}

function choose(at) {
  if (busy || !row?.candidates[at]) return;
  [study, isPicked] = [row.candidates[at], true];
  draw();
  leaveField();
}

function showNote() {
  if (row && isNoteAhead) keepNote(row, `${noteOf(row)} ${byId("note").value}`.trimStart());
  byId("note").value = row ? noteOf(row) : "";
  isNoteAhead = false;
}

// The row is drawn last, so that it can be decided as soon as it is seen.
async function open(number, nct_id = "", searched = []) {
  const fresh = (number ?? null) === null ? null : await get(`rows/${number}`, { study: nct_id });
  const listed = await get("rows", { ...filter, by: reviewer(), at: number ?? "" });
  [row, hits, found] = [fresh, searched, listed];
  listings++;
  study = row?.candidates.find((one) => one.nct_id === row.preselected) ?? row?.candidates[0];
  isPicked = !!study && study.nct_id === row.preselected;
  showNote();
  if (!hits.length && document.activeElement !== byId("search")) byId("search").value = "";
  drawList(found, filter, row?.number, guarded(open));
  draw();
  byId("sheet").scrollTop = 0;
  takeFocus();
}

const first = async () => open((await list("")).next);

function setWords(words) {
  setFilter({ words });
  byId("filter").value = words;
}

// Once the rows that were found by words are settled, the queue goes on.
async function next() {
  if ((await list()).next === null && filter.words) setWords("");
  await open((await list()).next);
}

async function skip() {
  const { is_last, next: number } = await list(), isOnly = number === row.number;
  await next();
  if (is_last) say(isOnly ? "This is the only row left." : "That was the last row. This is the first again.");
}

// Words may name a row that the filter hides, and that is the one that was meant.
async function findRow() {
  const { named, listed, anywhere } = await list("");
  if (named !== null) setWords("");
  else if (!listed && anywhere) setFilter(EVERY_ROW);
  await (named === null ? first() : open(named));
  entered.filter = row && filter.words;
  if (row) say("Press Enter again to use the keys.");
}

async function decide(action) {
  const { number, version } = row, nct_id = study?.nct_id, spot_check = filter.view.startsWith("spot_check");
  const said = { action, nct_id, version, study_version: study?.version, spot_check, by: reviewer(), note: byId("note").value };
  const now = (await postDecision(`rows/${number}`, said, reviewer(), found.latest)) ?? (await get(`rows/${number}`));
  keepNote(row, "");
  const outcome = { linked: `linked to ${now.nct_id}`, no_match: "no match", review: "still open" }[now.decision];
  const movesOn = now.decision !== "review" && (spot_check || filter.view === "review");
  const twice = action === "accept" && study.taken_by.length ? ` ${study.taken_by.join(", ")} has that study too.` : "";
  const saved = `Saved. ${now.record_id}: ${action === "reject" ? `not ${nct_id}; ` : ""}${outcome}.${twice}`;
  await (movesOn ? next() : open(number)).then(() => say(saved), () => say(`${saved} The next row did not load. Reload the page.`, true));
}

async function undo() {
  const undone = await post("undo", { by: reviewer(), decided_at: found.latest.decided_at });
  keepNote(undone, noteOf(undone) || undone.note);
  say(`Undone for ${found.latest.name}.`);
  await open(undone.number);
}

const showHit = (at, studies = hits) => open(row.number, studies[at].nct_id, studies);

async function search() {
  const field = byId("search"), text = field.value;
  if (!row) return;
  try {
    const studies = await get("search", { q: text.trim() });
    if (!studies.length) throw new Error("The registry has nothing with those words.");
    await showHit(0, studies);
    entered.search = text;
    say("Up and Down move through the results. Enter keeps the one shown, so that A accepts it, and Escape drops it.");
  } catch (error) {
    if (hits.length) await open(row.number);
    throw error;
  } finally {
    if (document.activeElement === field && field.value === text) field.select();
  }
}

const closeHits = async () => hits.length && open(row.number);

function moveThroughHits(step) {
  const at = hits.findIndex((one) => one.nct_id === study?.nct_id) + step;
  if (hits[at]) guarded(showHit)(at);
  return hits.length > 0;
}

// The second click of a double click is no new gesture, and a button must not keep the focus for Space to press.
const ACTIONS = { accept: () => decide("accept"), reject: () => decide("reject"), no_match: () => decide("no_match"), skip, undo };
for (const [id, action] of Object.entries(ACTIONS)) {
  byId(id).onclick = (event) => {
    leaveField();
    if (event.detail < 2) guarded(action)();
  };
}

// A change of filter, or a search, is never dropped: it waits for the row that is loading.
const soon = (then) => (busy ? (owed = then) : then());

function narrow(changes, then = guarded(first)) {
  setFilter(changes);
  soon(then);
}
for (const id of ["view", "list", "department", "kind"]) byId(id).onchange = () => narrow({ [id]: byId(id).value });
byId("everywhere").onclick = () => narrow(EVERY_ROW);
byId("filter").oninput = () => narrow({ words: byId("filter").value }, () => list().catch(explain));
byId("note").onfocus = () => {
  if (!busy || isNoteAhead) return;
  isNoteAhead = true;
  byId("note").value = "";
};
byId("note").oninput = () => isNoteAhead || keepNote(row, byId("note").value);
byId("reviewer").onclick = guarded(async () => (await askName("", true), list()));
window.onhashchange = () => {
  readFilter();
  setWords(filter.words);
  soon(guarded(first));
};
window.onfocus = () => found && list().catch(() => {});

const HIT_STEPS = { arrowdown: 1, arrowup: -1 };
const KEYS = {
  a: clicking("accept"), r: clicking("reject"), n: clicking("no_match"), s: clicking("skip"), u: clicking("undo"),
  "/": entering("search"), c: entering("note"), f: entering("filter"),
  ...Object.fromEntries([..."123456789"].map((digit) => [digit, () => choose(digit - 1)])),
  ...Object.fromEntries(Object.entries(HIT_STEPS).map(([key, step]) => [key, (event) => moveThroughHits(step) && event.preventDefault()])),
  escape: () => soon(guarded(closeHits)),
};
const ON_ENTER = { search: guarded(search), filter: guarded(findRow) };

// The first Enter looks something up, and stays in the field in case that finds nothing. The second leaves it.
listen(KEYS, () => busy, (key, field) => {
  if (field.id === "search" && key === "escape") KEYS.escape();
  if (field.id === "search" && key in HIT_STEPS) return moveThroughHits(HIT_STEPS[key]);
  if (key !== "enter" || !(field.id in ON_ENTER) || !field.value.trim() || entered[field.id] === field.value) return false;
  soon(ON_ENTER[field.id]);
  return true;
});
for (const id in ON_ENTER) byId(id).onblur = () => delete entered[id];

guarded(async () => {
  byId("filter").value = filter.words;
  await askName((await start()).suggested_name);
  await first();
})().then(async () => {
  const [{ waiting }, { counts }] = await Promise.all([get("pairs"), get("papers", { view: "to_rate", by: reviewer() })]);
  byId("pairs").textContent = `Pairs of rows: ${waiting} in doubt`;
  Object.assign(byId("outcomes"), { hidden: !(counts.to_rate + counts.rated), textContent: `Outcomes: ${counts.to_rate} to rate` });
}).catch((error) => say(error.message, true));
