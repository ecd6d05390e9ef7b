"""The user's own list, with the NCT ID of each linked row put in its cell."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from linkage.errors import InputError
from linkage.records.rows import Shape
from linkage.results.store import Results
from linkage.text.identifiers import declared_ids, registry_numbers, without_nct_ids
from linkage.verdicts.verdict import IdStatus, LinkDecision

_NEW_HEADER = "NCT ID"


class CorrectedRow(NamedTuple):
    """`raw_text` is the text of a row that could not be split into cells, and is written as it came."""

    cells: list[str]
    raw_text: str | None
    decision: str
    change: str | None
    keeps_wrong_id: bool
    loses_remark: bool


@dataclass(frozen=True)
class CorrectedList:
    """`names` are the columns' names as `links.input` has them."""

    shape: Shape
    names: list[str]
    rows: list[CorrectedRow]

    def in_words(self) -> str:
        changes, decisions = Counter(row.change for row in self.rows), Counter(row.decision for row in self.rows)
        notes = {
            "Rows with no match that keep a wrong ID": sum(row.keeps_wrong_id for row in self.rows),
            "Cells whose remark gave way to the ID": sum(row.loses_remark for row in self.rows),
        }
        return (
            f"Of {len(self.rows):,} rows, {changes['filled']:,} had their NCT ID filled in and "
            f"{changes['corrected']:,} had it corrected. Left as they were: {decisions[LinkDecision.REVIEW]:,} "
            f"in review, and {decisions[LinkDecision.NO_MATCH]:,} with no match."
        ) + "".join(
            f"\n{note}: {n:,}. `trial-link sql ids-to-correct` has them as typed." for note, n in notes.items() if n
        )


def corrected_list(results: Results, list_name: str) -> CorrectedList:
    run = results.latest_run(list_name)
    if not (run and run.get("shape")):
        raise InputError(f"An earlier release matched '{list_name}', and did not keep its shape. Match it again first.")
    shape = Shape(**run["shape"])
    is_added = shape.nct_column is None
    at = len(shape.headers) if shape.nct_column is None else shape.nct_column
    rows = []
    query = "SELECT decision, nct_id, id_status, raw_text, map_values(input) AS cells FROM links WHERE list_name = ?"
    for link in results.rows(f"{query} ORDER BY row_number", list_name):
        cells, change = link["cells"] + [""] * is_added, None
        typed = cells[at]
        if link["nct_id"] and (cell := _with_id(cells[at], link["nct_id"])) != cells[at]:
            was_right = is_added and link["id_status"] == IdStatus.CONFIRMED
            cells[at], change = cell, "filled" if link["id_status"] == IdStatus.MISSING else "corrected"
            change = None if was_right else change
        is_wrong = link["decision"] == LinkDecision.NO_MATCH and link["id_status"] == IdStatus.CONFLICT
        remark = _beside_the_ids(typed)
        loses_remark = len(remark.split()) > 1 and remark not in cells[at] and cells[at] != typed
        rows.append(
            CorrectedRow(cells, None if change else link["raw_text"], link["decision"], change, is_wrong, loses_remark)
        )
    added = [_NEW_HEADER if _NEW_HEADER not in shape.headers else f"Corrected {_NEW_HEADER}"] * is_added
    return CorrectedList(replace(shape, headers=[*shape.headers, *added]), run["headers"] + added, rows)


def _with_id(cell: str, nct_id: str) -> str:
    """A cell that names this study alone, properly spelt, stays. So do the numbers of other registries."""
    if nct_id in cell and {one.nct_id for one in declared_ids(cell)} == {nct_id}:
        return cell
    rest = _beside_the_ids(cell)
    return f"{nct_id}; {rest}" if registry_numbers(rest) else nct_id


def _beside_the_ids(cell: str) -> str:
    return without_nct_ids(cell).strip(" ,;/\n")
