import { byId, drawHits, drawQueue, drawRow } from "./draw.js";

let rows = [], sitting = "", shown = null, chosen = 0, busy = false;

async function call(path, body) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json", "X-Sitting": sitting }, body: JSON.stringify(body) };
  const response = await fetch(`/api/${path}`, options).catch(() => {
    throw new Error("The review server does not answer, so that was not saved. Start it again, then reload.");
  });
  const content = await response.json().catch(() => ({ error: `The server refused that (${response.status}).` }));
  if (!response.ok) throw new Error(content.error);
  return content;
}

function say(text, failed = false) {
  Object.assign(byId("message"), { textContent: text, className: failed ? "failed" : "" });
}

// A key pressed while a row loads is dropped: it would decide a row that nobody has seen.
const guarded = (action) => async (...given) => {
  if (busy) return;
  busy = true;
  await action(...given).catch((error) => say(error.message, true));
  busy = false;
};

function waiting() {
  const words = byId("filter").value.toLowerCase().split(/\s+/), kind = byId("kind").value;
  return rows.filter((row) => {
    const text = `${row.record_id} ${row.title} ${row.department} ${row.list} ${row.declared_nct_id ?? ""}`.toLowerCase();
    return row.decision === "review" && (!kind || row.id_status === kind) && words.every((word) => text.includes(word));
  });
}

function draw() {
  const left = rows.filter((row) => row.decision === "review").length, listed = waiting();
  byId("left").textContent = `${left} left` + (listed.length < left ? `, ${listed.length} shown` : "");
  Object.assign(byId("done"), { max: rows.length || 1, value: rows.length - left });
  drawQueue(listed, shown?.number, guarded(open));
  byId("row").hidden = !shown;
  Object.assign(byId("empty"), { hidden: !!shown, textContent: left ? "No row fits the filter." : "Nothing is left to review." });
  for (const id of ["accept", "reject", "no_match", "skip"]) byId(id).disabled = !shown;
  if (shown) drawRow(shown, chosen, choose);
}

function choose(at) {
  if (shown?.candidates[at]) chosen = at;
  draw();
}

async function open(number, study = "") {
  if (number !== shown?.number) byId("note").value = "";
  shown = number === undefined ? null : await call(`rows/${number}?study=${encodeURIComponent(study)}`);
  chosen = 0;
  byId("search").value = "";
  drawHits([]);
  draw();
  document.querySelector("main").scrollTop = 0;
}

function next() {
  const listed = waiting();
  return open((listed.find((row) => row.number > (shown?.number ?? -1)) ?? listed[0])?.number);
}

async function decide(action) {
  const nct_id = shown?.candidates[chosen]?.nct_id;
  if (!shown || (!nct_id && action !== "no_match")) return;
  const row = await call(`rows/${shown.number}`, { action, nct_id, by: byId("reviewer").value, note: byId("note").value });
  rows[row.number] = row;
  const outcome = { linked: `linked to ${row.nct_id}`, no_match: "no match", review: "still open" }[row.decision];
  say(`Saved. ${row.record_id}: ${action === "reject" ? `not ${nct_id}; ` : ""}${outcome}.`);
  byId("note").value = "";
  await (row.decision === "review" ? open(row.number) : next());
}

async function undo() {
  const row = await call("undo", {});
  rows[row.number] = row;
  say(`Undone for ${row.record_id}.`);
  await open(row.number);
}

async function search() {
  const text = byId("search").value.trim();
  if (!shown || !text) return;
  byId("search").blur();
  if (/^(nct)?[\s#-]*\d{6,9}$/i.test(text)) return open(shown.number, text);
  const studies = await call(`search?q=${encodeURIComponent(text)}`);
  say(studies.length ? "Choose a study to compare it." : "The registry has nothing with those words.");
  drawHits(studies, guarded((nct_id) => open(shown.number, nct_id)));
  byId("hits").firstChild?.focus();
}

for (const action of ["accept", "reject", "no_match"]) byId(action).onclick = guarded(() => decide(action));
byId("skip").onclick = guarded(next);
byId("undo").onclick = guarded(undo);
byId("filter").oninput = draw;
byId("filter").onchange = byId("kind").onchange = guarded(() => (byId("kind").blur(), open(waiting()[0]?.number)));

const BUTTON_KEYS = { a: "accept", r: "reject", n: "no_match", s: "skip", u: "undo" };
const FIELD_KEYS = { "/": "search", c: "note", f: "filter" };
document.onkeydown = (event) => {
  const key = event.key.toLowerCase();
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
  if (event.target.matches("input, select")) {
    if (key === "enter" && event.target.id === "search") {
      event.preventDefault();
      guarded(search)();
    } else if (key === "enter" || key === "escape") event.target.blur();
  } else if (key in BUTTON_KEYS) byId(BUTTON_KEYS[key]).click();
  else if (key in FIELD_KEYS) {
    event.preventDefault();
    byId(FIELD_KEYS[key]).focus();
    byId(FIELD_KEYS[key]).select();
  } else if (/^[1-9]$/.test(key)) choose(key - 1);
  else if (key === "escape") drawHits([]);
};

guarded(async () => {
  const queue = await call("queue");
  ({ rows, sitting } = queue);
  byId("reviewer").value = queue.reviewer;
  await next();
})();
