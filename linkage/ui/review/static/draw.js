// Everything is built from text nodes, so no title can become markup.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

export const tag = (text, kind = "") => element("span", { className: `tag ${kind}` }, text);
export const marked = (parts) => element("td", {}, ...parts.map(([text, differs]) => (differs ? element("mark", {}, text) : text)));
export const when = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
export const takenBy = (study) => study.taken_by.length && tag(`Already linked from ${study.taken_by.join(", ")}`, "against");
export const studyLink = (nct_id) => element("a", { href: `https://clinicaltrials.gov/study/${nct_id}`, target: "_blank", rel: "noopener" }, nct_id);
export const percent = (chance) => (chance === null ? "" : chance < 0.005 ? " · <1%" : ` · ${Math.min(99, Math.round(100 * chance))}%`);
const STATES = { linked: "Linked to", review: "To review", no_match: "No match" };
const DEEDS = { accept: "accepted", reject: "rejected", no_match: "found no match" };

export function say(text, failed = false) {
  Object.assign(byId("message"), { textContent: text, className: failed ? "failed" : "" });
}

export function drawOpinion(opinion) {
  const { model, answer, reason, first_quote, second_quote, primary_outcomes } = opinion ?? {};
  const quotes = [first_quote, second_quote].filter((words) => words).map((words) => `“${words}”`).join(" beside ");
  const outcomes = primary_outcomes?.length ? ` Primary outcomes: ${primary_outcomes.join("; ")}.` : "";
  byId("opinion").replaceChildren(...(opinion ? [`The language model ${model} answers `, tag(answer), `${reason}${outcomes} ${quotes}`] : []));
}

export function drawHits(studies, current, choose) {
  byId("hits").replaceChildren(...studies.map((study, at) =>
    element("button", { onclick: () => choose(at), ariaPressed: String(study.nct_id === current) }, `${study.nct_id} ${study.title}`, element("small", {}, study.facts))));
  byId("hits").querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest" });
}

// `study` is the one that is compared. Only if it `isPicked` may it be accepted.
export function drawRow(row, study, isPicked, choose) {
  byId("row").hidden = !row;
  byId("empty").hidden = !!row;
  byId("no_match").disabled = byId("skip").disabled = !row;
  // A field that is disabled loses the focus, and the rest of what is typed would run as keys.
  byId("note").readOnly = byId("search").readOnly = !row;
  byId("reject").disabled = !study;
  byId("accept").disabled = !isPicked;
  byId("accepting").textContent = isPicked ? study.nct_id : "";
  if (!row) return;
  byId("row").dataset.record = row.record_id;
  byId("title").textContent = row.title;
  const differing = row.candidates.filter((one) => one === study || one.declared);
  byId("differences").replaceChildren(...differing.flatMap((one) => one.differences).map((words) => element("li", {}, words)));
  const state = tag(`${STATES[row.decision]} ${row.nct_id ?? ""}`.trim(), row.nct_id ? "for" : "");
  const tags = [row.list, row.department, row.typed_id && `The list's ID: ${row.typed_id}`].filter((text) => text).map((text) => tag(text));
  byId("reason").replaceChildren(element("strong", {}, `${row.record_id} `), ...tags, state, row.reason);
  drawOpinion(row.opinion);
  byId("tabs").replaceChildren(...row.candidates.map((one, at) => card(row, one, at, one === study, isPicked, choose)));
  byId("history").replaceChildren(...row.history.map(deed));
  byId("group").replaceChildren(...(row.group.rows?.length ? group(row.group) : []));
  byId("cells").replaceChildren(...row.cells.flatMap(([header, cell]) => [element("dt", {}, header), element("dd", {}, cell)]));
  byId("cells").parentElement.open = !study;
  byId("evidence").replaceChildren(...(study ? evidence(study, isPicked) : ["No study was found. Search for one, or press N."]));
  byId("comparison").replaceChildren(...(study ? comparison(study) : []));
}

function card(row, study, at, isShown, isPicked, choose) {
  const role = study.declared ? "Your list's ID" : row.typed_id && study.nct_id === row.proposed ? "Proposed" : "";
  const className = `${isShown ? "shown" : ""} ${role || isShown ? "whole" : ""}`;
  return element("button", { className, onclick: () => choose(at), ariaPressed: String(isShown && isPicked) },
    element("kbd", {}, String(at + 1)), " ", element("span", { className: "id" }, study.nct_id), `${percent(study.probability)} `,
    role && tag(role), takenBy(study), element("small", {}, study.full_title));
}

function group({ name, rows, more }) {
  const line = (one) => element("li", {}, `${one.record_id} (${one.list_name}) `, one.is_copy && tag("a copy"), `${one.title} `,
    element("a", { href: `/pairs#${one.pair}` }, "Compare or split"), element("small", {}, one.reason));
  return [`Also in its trial group, ${name}:`, element("ul", {}, ...rows.map(line), more && element("li", {}, `and ${more} more`))];
}

function deed(one) {
  const words = `${when(one.decided_at)}: ${one.decided_by} ${DEEDS[one.action]} ${one.nct_id}`.trim();
  return element("li", {}, element(one.is_undone ? "s" : "span", {}, `${words}. ${one.note}`), one.is_undone && " (undone)");
}

function evidence(study, isPicked) {
  const weights = study.weights.map(([group, weight]) => `${group} ${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(1)}`);
  return [
    isPicked ? "" : element("p", {}, "No study is chosen, since none is a safe guess. To accept one, first click it or press its number."),
    ...study.agrees.map((what) => tag(`✓ ${what}`, "for")),
    ...study.doubts.map((what) => tag(`✗ ${what}`, "against")),
    element("small", {}, `Found by: ${study.sources.join(", ") || "a person"}.`, weights.length && ` Weight for (+) and against (−): ${weights.join(", ")}.`),
  ];
}

function comparison(study) {
  const heading = (...cells) => element("tr", { className: "heading" }, ...cells.map((parts) => element("th", {}, ...parts)));
  const rows = [heading([], ["Your record", element("small", {}, "Marked words are on one side only")], [studyLink(study.nct_id), element("small", {}, study.facts)])];
  for (const [name, lines] of Object.entries(study.sections)) {
    if (name && lines.length) rows.push(heading([name], [], []));
    rows.push(...lines.map(([label, mine, theirs]) => element("tr", {}, element("th", {}, label), marked(mine), marked(theirs))));
  }
  return rows;
}
