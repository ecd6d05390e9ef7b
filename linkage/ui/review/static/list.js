// The side of the page: the filter, its rows, and how far through them the team is.
import { byId, element, tag, when } from "./draw.js";

const LABELS = { conflict: ["ID conflict", "against"], unknown: ["unknown ID"], linked: ["linked", "for"], no_match: ["no match"] };
export const count = (number, thing) => `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;

function fill(id, any, options, chosen) {
  if (chosen && !options.some(([value]) => value === chosen)) options.push([chosen, chosen]);
  byId(id).replaceChildren(...[["", any], ...options].map(([value, text]) => element("option", { value }, text)));
  Object.assign(byId(id), { value: chosen, hidden: options.length < 2 && !chosen });
}

export function drawList(found, filter, current, open) {
  const isSample = filter.view.startsWith("spot_check"), hasEnd = found.done !== null;
  byId("left").textContent = !hasEnd ? count(found.listed, "row") : isSample ? `${found.done} checked` : `${found.listed} left`;
  Object.assign(byId("done"), { hidden: !hasEnd, max: found.listed + found.done || 1, value: found.done ?? 0 });
  fill("list", "All lists", found.lists.map((name) => [name, name]), filter.list);
  fill("department", "All departments", found.departments.map(([name, rows]) => [name, `${name} (${rows})`]), filter.department);
  byId("view").value = filter.view;
  byId("kind").value = filter.kind;
  if (isSample) byId("filter").value = filter.words = "";
  for (const id of ["department", "kind", "filter"]) byId(id).disabled = isSample;
  const elsewhere = filter.words && !isSample ? found.anywhere - found.listed : 0;
  Object.assign(byId("everywhere"), { hidden: !elsewhere, textContent: `${elsewhere} more under All rows` });
  byId("queue").replaceChildren(...found.rows.map((row) => {
    const label = LABELS[row.decision === "review" ? row.id_status : row.decision];
    const lines = [row.title, ...(row.decided ? [`${row.decided.by}, ${when(row.decided.at)}`, row.decided.note] : [])];
    const button = element("button", { onclick: () => open(row.number) },
      `${row.record_id} `, label && tag(...label), ...lines.map((line) => line && element("small", {}, line)));
    if (row.number === current) button.ariaCurrent = "true";
    return element("li", {}, button);
  }));
  byId("undo").disabled = !found.latest;
  byId("undoing").textContent = found.latest?.name ?? "";
  byId("proposals").hash = location.hash;
  byId("empty").textContent = ending(found, filter);
}

function ending(found, filter) {
  const where = filter.department || filter.list, isNarrowed = where || filter.kind;
  if (found.listed) return "Choose a row on the left.";
  if (filter.view.startsWith("spot_check")) return "No automatic link is left to check. The report gives the precision that was found.";
  if (filter.words) return found.anywhere ? "The rows with those words are not in this filter. Press Enter to open them." : "No row fits the filter.";
  if (found.done) return `Finished${where && !filter.kind ? ` with ${where}` : ""}: ${count(found.done, "row")} settled, and none left to review${isNarrowed ? " in this filter" : ""}.`;
  if (!found.in_any_view) return "No row fits the filter.";
  return filter.view === "review" ? `Nothing${isNarrowed ? " in this filter" : ""} needs review.` : "No row of this kind fits the filter.";
}
