import { get, post, start } from "./api.js";
import { byId, drawOpinion, element, percent, say, tag, when } from "./draw.js";
import { clicking, entering, leaveField, listen, takeFocus } from "./keys.js";
import { askName, keepNote, noteOf, reviewer } from "./memory.js";

const VIEWS = { to_rate: "To rate", to_reconcile: "To reconcile", rated: "Rated by you" };
const VERDICTS = { major: "Major", minor: "Minor", none: "No change", unclear: "Unclear" };
// `proposed` is the verdict that A confirms: the model's, or the one that follows from a corrected pairing.
let view = "to_rate", found = null, paper = null, proposed = null, isCorrected = false, busy = false;

// A gesture made while a paper loads is dropped: it would rate a paper that nobody has seen.
const guarded = (action) => async (...given) => {
  if (busy) return;
  busy = true;
  say("");
  await action(...given).catch(async (error) => {
    if (error.isStale) await open(paper?.number).catch(() => open());
    say(error.isStale ? `Not saved. ${error.message}` : error.message, true);
  });
  busy = false;
};

const list = async () => (found = await get("papers", { view, words: byId("filter").value, by: reviewer() }));

function drawList() {
  byId("view").replaceChildren(...Object.entries(VIEWS).map(([value, text]) => element("option", { value, selected: value === view }, `${text} (${found.counts[value]})`)));
  byId("queue").replaceChildren(...found.papers.map((one) => element("li", {},
    element("button", { onclick: guarded(() => open(one.number)), ariaCurrent: one.number === paper?.number ? "true" : null },
      `${one.record_id} `, tag(VERDICTS[one.verdict] + percent(one.chance), one.verdict === "major" ? "against" : ""), element("small", {}, one.title)))));
  byId("undo").disabled = !found.latest;
  byId("undoing").textContent = found.latest?.name ?? "";
}

async function open(number) {
  await list();
  number ??= found.papers[0]?.number;
  paper = number === undefined ? null : await get(`papers/${number}`, { by: reviewer() });
  drawList();
  drawPaper();
  byId("sheet").scrollTop = 0;
  takeFocus();
}

const inWords = (one) => one.text + (one.time && !one.text.includes(one.time) ? ` [${one.time}]` : "");

function drawPaper() {
  byId("row").hidden = !paper;
  byId("empty").hidden = !!paper;
  for (const id of ["accept", "skip", ...Object.keys(VERDICTS)]) byId(id).disabled = !paper;
  Object.assign(byId("note"), { readOnly: !paper, value: paper ? noteOf(paper) : "" });
  if (!paper) return;
  byId("row").dataset.record = paper.record_id;
  for (const id of ["title", "byline", "text"]) byId(id).textContent = paper[id];
  const { registered_on, started_on } = paper, isLate = registered_on && started_on && registered_on > started_on;
  const facts = [tag(paper.registration), registered_on && tag(`Registered ${registered_on}`), started_on && tag(`Began ${started_on}`)];
  byId("registration").replaceChildren(...[...facts, isLate && tag("Registered late", "against"), paper.registration_change].filter((one) => one));
  drawOpinion(paper.opinion);
  byId("history").replaceChildren(...paper.ratings.map((one) => element("li", {},
    `${when(one.at)}: ${one.by} ${one.reconciles ? "reconciled it as" : "rated it"} ${VERDICTS[one.verdict].toLowerCase()}. ${one.note}`)));
  byId("registered").replaceChildren(...paper.registered.map((one) => element("li", {}, tag(one.role, one.role === "primary" ? "for" : ""), inWords(one))));
  const quotes = paper.quotes.filter((quote) => quote).map((quote) => element("blockquote", {}, quote));
  byId("quotes").replaceChildren(...(quotes.length ? quotes : ["No sentence names a primary outcome."]));
  byId("pairing").replaceChildren(...paper.reported.map(pairingLine));
  isCorrected = false;
  propose(paper, percent(paper.chance) && `${percent(paper.chance)} chance of a major change`);
}

function propose({ verdict, reason }, more) {
  proposed = verdict;
  byId("accepting").textContent = VERDICTS[verdict].toLowerCase();
  byId("reason").replaceChildren(tag(VERDICTS[verdict] + more, verdict === "major" ? "against" : ""), reason);
}

// An outcome that names several has a menu for each, and one more to add another.
function pairingLine(one, at) {
  const partners = paper.pairs.filter(([mine]) => mine === at).map(([, theirs]) => theirs);
  const menus = [...partners, ""].map((chosen, place) => {
    const options = paper.registered.map((other, value) => element("option", { value, selected: value === chosen }, `${other.role}: ${inWords(other)}`));
    const none = element("option", { value: "" }, place && chosen === "" ? "and no other" : "not registered");
    return element("select", { name: at, ariaLabel: `What "${one.text}" is registered as`, onchange: guarded(correct) }, none, ...options);
  });
  return element("tr", {}, element("th", {}, one.role && tag(one.role, one.role === "primary" ? "for" : ""), inWords(one)), element("td", {}, ...menus));
}

async function correct() {
  const chosen = [...byId("pairing").querySelectorAll("select")].filter((menu) => menu.value);
  paper.pairs = chosen.map((menu) => [Number(menu.name), Number(menu.value)]);
  propose(await post(`papers/${paper.number}/pairing`, { pairs: paper.pairs }), ", by your pairing");
  isCorrected = true;
  byId("pairing").replaceChildren(...paper.reported.map(pairingLine));
  leaveField();
}

function following() {
  const numbers = found.papers.map((one) => one.number), next = numbers[numbers.indexOf(paper.number) + 1] ?? numbers[0];
  return next === paper.number ? undefined : next;
}

async function rate(verdict) {
  const { number, version, record_id } = paper;
  await post(`papers/${number}`, { verdict, version, pairs: isCorrected ? paper.pairs : null, by: reviewer(), note: byId("note").value });
  keepNote(paper, "");
  await open(following());
  say(`Saved. ${record_id}: ${VERDICTS[verdict].toLowerCase()}.`);
}

async function undo() {
  const { name, decided_at } = found.latest;
  await open((await post("papers/undo", { by: reviewer(), decided_at })).number);
  say(`Undone for ${name}.`);
}

const ACTIONS = { accept: () => rate(proposed), skip: () => open(following()), undo };
for (const verdict in VERDICTS) ACTIONS[verdict] = () => rate(verdict);
for (const [id, action] of Object.entries(ACTIONS)) {
  byId(id).onclick = (event) => {
    leaveField();
    if (event.detail < 2) guarded(action)();
  };
}
byId("view").onchange = guarded(async () => {
  view = byId("view").value;
  leaveField();
  await open();
});
byId("filter").oninput = () => list().then(drawList, (error) => say(error.message, true));
byId("note").oninput = () => keepNote(paper, byId("note").value);
byId("reviewer").onclick = guarded(async () => (await askName("", true), open()));

listen({
  a: clicking("accept"), s: clicking("skip"), u: clicking("undo"), c: entering("note"), f: entering("filter"),
  t: () => byId("text").parentElement.toggleAttribute("open"),
  ...Object.fromEntries(Object.keys(VERDICTS).map((verdict, at) => [at + 1, clicking(verdict)])),
}, () => busy);

guarded(async () => {
  await askName((await start()).suggested_name);
  await open();
})();
