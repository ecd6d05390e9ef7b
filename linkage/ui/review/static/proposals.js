import { get, post, postDecision, start } from "./api.js";
import { byId, element, marked, percent, say, studyLink, takenBy } from "./draw.js";
import { count } from "./list.js";
import { askName, filter, reviewer } from "./memory.js";

let shown = null, busy = false;
// A tick is for the row and the study as they were shown, so it lapses if either changes.
const ticks = new Set(), seen = (one) => JSON.stringify([one.number, one.version, one.study.version]);
const ticked = () => shown.proposals.filter((one) => ticks.has(seen(one)));

async function load() {
  shown = await get("proposals", { ...filter, by: reviewer() });
  const where = filter.department || filter.list;
  byId("left").textContent = count(shown.proposals.length, "proposal") + (where && ` in ${where}`) + (shown.more ? `, and ${shown.more} more after them` : "");
  const heading = element("tr", { className: "heading" }, ...["", "Your record", "The study"].map((text) => element("th", {}, text)));
  byId("ticks").replaceChildren(heading, ...shown.proposals.map(line));
  byId("undo").disabled = !shown.latest;
  byId("undoing").textContent = shown.latest?.name ?? "";
  drawButton();
}

function line(one) {
  const box = element("input", { type: "checkbox", checked: ticks.has(seen(one)) }), [mine, theirs] = one.titles.map(marked);
  box.onchange = () => {
    ticks[box.checked ? "add" : "delete"](seen(one));
    drawButton();
  };
  mine.append(element("small", {}, one.reason));
  theirs.append(element("small", {}, studyLink(one.study.nct_id), `${percent(one.probability)} · ${one.study.facts} `, takenBy(one.study)));
  return element("tr", {}, element("th", {}, element("label", {}, box, ` ${one.record_id}`)), mine, theirs);
}

function drawButton() {
  Object.assign(byId("accept"), { disabled: !ticked().length, textContent: `Accept ${count(ticked().length, "ticked row")}` });
}

const guarded = (action) => async (event) => {
  if (busy || event?.detail > 1) return;
  busy = true;
  say("");
  await action().catch(async (error) => {
    if (!error.isLost) await load().catch(() => {});
    say(error.isStale ? `Nothing was saved. ${error.message}` : error.message, true);
  });
  busy = false;
};

byId("accept").onclick = guarded(async () => {
  const by = reviewer();
  const answers = ticked().map(({ number, version, study }) => ({ action: "accept", number, version, by, nct_id: study.nct_id, study_version: study.version }));
  await postDecision("proposals", { answers }, by, shown.latest);
  await load();
  say(`Saved. ${count(answers.length, "row")} linked.`);
});
byId("undo").onclick = guarded(async () => {
  const { name, decided_at } = shown.latest;
  await post("undo", { by: reviewer(), decided_at });
  await load();
  say(`Undone for ${name}.`);
});
byId("reviewer").onclick = guarded(async () => (await askName("", true), load()));
byId("back").hash = location.hash;

guarded(async () => {
  await askName((await start()).suggested_name);
  await load();
})();
