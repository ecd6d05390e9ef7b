// Everything is built from text nodes, so no title can become markup.
export const byId = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

const tag = (text, kind = "") => element("span", { className: `tag ${kind}` }, text);
const marked = (parts) => element("td", {}, ...parts.map(([text, differs]) => (differs ? element("mark", {}, text) : text)));
const percent = (chance) => (chance === null ? "" : chance < 0.005 ? " · <1%" : ` · ${Math.min(99, Math.round(100 * chance))}%`);
const ID_LABELS = { conflict: "ID conflict", unknown: "unknown ID" };
const ROWS_LISTED = 60;

export function drawQueue(rows, current, open) {
  const first = Math.max(0, rows.findIndex((row) => row.number === current) - 5);
  const items = rows.slice(first, first + ROWS_LISTED).map((row) => {
    const label = ID_LABELS[row.id_status];
    const button = element("button", { onclick: () => open(row.number) },
      `${row.record_id} `, label && tag(label, row.id_status === "conflict" ? "against" : ""), element("small", {}, row.title));
    if (row.number === current) button.ariaCurrent = "true";
    return element("li", {}, button);
  });
  byId("queue").replaceChildren(...items);
}

export function drawHits(studies, choose) {
  byId("hits").replaceChildren(...studies.map((study) =>
    element("button", { onclick: () => choose(study.nct_id) }, `${study.nct_id} ${study.title}`, element("small", {}, study.facts))));
}

export function drawRow(row, chosen, choose) {
  byId("row").dataset.record = row.record_id;
  byId("reason").replaceChildren(element("strong", {}, `${row.record_id} `), tag(row.list), row.department && tag(row.department), row.reason);
  byId("tabs").replaceChildren(...row.candidates.map((study, at) =>
    element("button", { onclick: () => choose(at), ariaPressed: String(at === chosen) },
      element("kbd", {}, String(at + 1)), ` ${study.nct_id}${percent(study.probability)}`,
      element("small", {}, study.declared && element("strong", {}, "Your list's ID: "), study.title))));
  byId("cells").replaceChildren(...row.cells.flatMap(([header, cell]) => [element("dt", {}, header), element("dd", {}, cell)]));
  const study = row.candidates[chosen];
  byId("accept").disabled = byId("reject").disabled = !study;
  byId("cells").parentElement.open = !study;
  byId("evidence").replaceChildren(...(study ? evidence(study) : ["No study was found. Search for one, or press N."]));
  byId("comparison").replaceChildren(...(study ? comparison(study) : []));
}

function evidence(study) {
  const weights = study.weights.map(([group, weight]) => `${group} ${weight > 0 ? "+" : "−"}${Math.abs(weight).toFixed(1)}`);
  return [
    ...study.agrees.map((what) => tag(`✓ ${what}`, "for")),
    ...study.differs.map((what) => tag(`✗ ${what}`, "against")),
    element("small", {}, `Found by: ${study.sources.join(", ")}.`, weights.length && ` Weight for (+) and against (−): ${weights.join(", ")}.`),
  ];
}

function comparison(study) {
  const link = element("a", { href: `https://clinicaltrials.gov/study/${study.nct_id}`, target: "_blank", rel: "noopener" }, study.nct_id);
  const heading = (...cells) => element("tr", { className: "heading" }, ...cells.map((parts) => element("th", {}, ...parts)));
  const rows = [heading([], ["Your record", element("small", {}, "Marked words are on one side only")], [link, element("small", {}, study.facts)])];
  for (const [name, lines] of Object.entries(study.sections)) {
    if (name && lines.length) rows.push(heading([name], [], []));
    rows.push(...lines.map(([label, mine, theirs]) => element("tr", {}, element("th", {}, label), marked(mine), marked(theirs))));
  }
  return rows;
}
