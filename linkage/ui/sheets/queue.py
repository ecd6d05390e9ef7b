"""The queue as a spreadsheet: writing it, and reading which of its answers still apply."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from linkage.decisions.history import owners, row_finder
from linkage.decisions.making import ListRow, make_decision
from linkage.decisions.safekeeping import restored_store
from linkage.decisions.store import ON_A_LINK, Action, Decision, now
from linkage.documents.record import Record
from linkage.errors import InputError
from linkage.outputs.destinations import Destination
from linkage.outputs.tables import new_workbook, write_sheet
from linkage.readers.formats.workbook import sheets_of
from linkage.registries.reader import Registry
from linkage.results.store import reading
from linkage.storage.database import sql
from linkage.storage.workspace import Workspace
from linkage.ui.sheets.answers import (
    Answer,
    Cells,
    each_row,
    finders_of,
    record_meant,
    require_columns,
    weighed,
    with_sightings,
)
from linkage.ui.sheets.pairs import PAIR_COLUMNS, PAIRS_TAB, read_pair_answers, write_pairs

REVIEW_TAB = "Review"
SHEET_COLUMNS = ("list_name", "record_key", "title", "proposed_nct_id", "your_decision", "exported_at")
_ANSWERS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y"), Action.ACCEPT),
    **dict.fromkeys(("reject", "rejected", "no", "n"), Action.REJECT),
    **dict.fromkeys(("nomatch", "none"), Action.NO_MATCH),
}
# Any other word beside the number, as in "NCT01234560 is wrong", may turn its meaning round.
_ONLY_AN_ID = re.compile(r"(?i)\W*(?:accept(?:ed)?\W*)?(?:\S+\.gov/\S*?)?(?:nct)?[\W_]*[\do]{4,}(?:\?\w+=\S*)?[\s./]*")


class Tab(NamedTuple):
    """A tab's rows, and the answers in them. Both go by line."""

    rows: dict[int, Cells]
    answers: dict[int, Answer]


def export_queue(workspace: Workspace, list_name: str | None, output: Destination) -> tuple[int, int]:
    """Counts the rows and the pairs."""
    if output.suffix != ".xlsx":
        raise InputError(f"The queue is written as a spreadsheet, so its name must end in .xlsx, unlike {output}.")
    with reading(workspace) as results:
        queue, pairs = (results.frame(sql(f"results/{n}_sheet"), now(), list_name) for n in ("queue", "pair"))
        names = {*queue["list_name"], *pairs["list_name"], *pairs["other_list_name"]}
        finders = {name: row_finder(results.records(name)) for name in names}
    with output.writing() as draft, new_workbook(draft) as workbook:
        _write(workbook, with_sightings(queue, finders))
        if pairs.height:
            write_pairs(workbook, pairs, finders)
    return queue.height, pairs.height


def tabs_of(path: Path) -> list[str | None]:
    """Those to read. None stands for a file's only table."""
    names = [sheet.title for sheet in sheets_of(path)] if path.is_file() else []
    return [name for name in (REVIEW_TAB, PAIRS_TAB) if name in names] or [None]


def read_tab(
    workspace: Workspace, path: Path, headers: Sequence[str], rows: Sequence[tuple[int, Cells]], by: str
) -> Tab:
    is_of_pairs = "other_record_key" in headers
    require_columns(path, headers, PAIR_COLUMNS if is_of_pairs else SHEET_COLUMNS)
    answers = (read_pair_answers if is_of_pairs else _read_answers)(workspace, path, rows, by)
    return Tab(dict(rows), answers)


def _read_answers(workspace: Workspace, path: Path, rows: Sequence[tuple[int, Cells]], by: str) -> dict[int, Answer]:
    """By row of the sheet."""
    answered = [row for row in rows if row[1]["your_decision"].strip()]
    if not answered:
        return {}
    store = restored_store(workspace)
    history, in_force = [one for one in store.by_people() if one.action in ON_A_LINK], set(store.in_force())
    finders = finders_of(workspace)
    made: defaultdict[tuple[str, str], list[Decision]] = defaultdict(list)
    for name, finder in finders.items():
        for decision, owner in owners(finder.records, [one for one in history if one.list_name == name]).items():
            made[name, owner.key if owner else ""].append(decision)

    def read(cells: Cells) -> Answer:
        name, exported_at = cells["list_name"], cells["exported_at"]
        record = record_meant(finders, cells)
        action, typed_id = _answer(cells["your_decision"], cells["proposed_nct_id"])
        subject = ListRow(name, record, finders[name])
        decision = make_decision(registry, subject, action, typed_id, by=by, note=cells.get("note", ""))
        since = [one for one in made[name, record.key] if one.decided_at > exported_at]
        return _weighed(replace(decision, sheet=exported_at), since, in_force, _new_id(record, cells))

    with Registry(workspace) as registry:
        return dict(zip((line for line, _ in answered), each_row(path, answered, read), strict=True))


def _weighed(decision: Decision, since: Sequence[Decision], in_force: set[Decision], new_id: str) -> Answer:
    """A new answer also gives way to an NCT ID that the list has gained since the export."""
    answer = weighed([decision], since, in_force)
    is_new = not any((one.action, one.nct_id) == (decision.action, decision.nct_id) for one in since)
    # Accepting the new ID agrees with it, and so does rejecting another study.
    agrees = decision.action != Action.NO_MATCH and (decision.nct_id == new_id) == (decision.action == Action.ACCEPT)
    is_outdated = answer.decisions and is_new and new_id and not agrees
    return Answer(overtaken=f"has been given {new_id} in the list") if is_outdated else answer


def _new_id(record: Record, cells: Cells) -> str:
    declared = [one.nct_id for one in record.declared]
    return declared[0] if declared and "declared_nct_id" in cells and cells["declared_nct_id"] not in declared else ""


def _write(workbook: Any, queue: pl.DataFrame) -> None:
    sheet, position = write_sheet(workbook, queue, REVIEW_TAB), queue.columns.index
    hint = {"input_title": "Your decision", "input_message": "accept, reject, no match, or the right NCT ID"}
    choices = {"validate": "list", "source": ["accept", "reject", "no match"], "show_error": False}
    sheet.data_validation(1, position("your_decision"), max(1, queue.height), position("your_decision"), choices | hint)
    sheet.set_column(position("last_seen"), position("last_seen"), options={"hidden": True})
    for row, nct_id in enumerate(queue["proposed_nct_id"], 1):
        if nct_id:
            address = f"https://clinicaltrials.gov/study/{nct_id}"
            sheet.write_url(row, position("proposed_nct_id"), address, string=nct_id)


def _answer(cell: str, proposed: str) -> tuple[Action, str]:
    if _ONLY_AN_ID.fullmatch(cell):
        return Action.ACCEPT, cell
    action = _ANSWERS.get(re.sub(r"[\W_]", "", cell.lower()))
    if action is None:
        raise InputError(f"'{cell}' should be accept, reject, no match or an NCT ID alone. Remarks go in `note`.")
    if action != Action.NO_MATCH and not proposed:
        raise InputError(f"no study was proposed, so there is none to {action}.")
    return action, proposed
