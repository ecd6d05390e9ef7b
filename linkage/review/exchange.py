"""Decisions as files: the queue in a spreadsheet, and the whole history for backup or another workspace."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from linkage.errors import InputError
from linkage.records.columns import header_key
from linkage.records.sources import read_table
from linkage.registry.reader import Registry
from linkage.results.deciding import make_decision, person
from linkage.results.output import new_workbook, without_formula_guard, write_frame, write_sheet
from linkage.results.store import Results, reading
from linkage.text.identifiers import is_nct_id
from linkage.verdicts.history import is_another_trial
from linkage.workspace.database import sql
from linkage.workspace.decisions import COLUMNS, Action, Decision, DecisionStore, now
from linkage.workspace.files import replacing
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

_ANSWERS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y"), Action.ACCEPT),
    **dict.fromkeys(("reject", "rejected", "no", "n"), Action.REJECT),
    **dict.fromkeys(("nomatch", "none"), Action.NO_MATCH),
}
_QUEUE_COLUMNS = ("list_name", "record_key", "title", "proposed_nct_id", "your_decision", "exported_at")
# Any other word beside the number, as in "NCT01234560 is wrong", may turn its meaning round.
_ONLY_AN_ID = re.compile(r"(?i)\W*(?:accept(?:ed)?\W*)?(?:\S+\.gov/\S*?)?(?:nct)?[\W_]*[\do]{4,}(?:\?\w+=\S*)?[\s./]*")
_MOST_FAULTS_SHOWN = 20
Cells = dict[str, str]


def export_queue(results: Results, list_name: str | None, path: Path) -> int:
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"The queue is written as a spreadsheet, so its name must end in .xlsx, unlike {path}.")
    queue = results.frame(sql("results/queue_sheet"), now(), list_name)
    with replacing(path) as draft, new_workbook(draft) as workbook:
        sheet, column = write_sheet(workbook, queue, "Review"), queue.columns.index("your_decision")
        hint = {"input_title": "Your decision", "input_message": "accept, reject, no match, or the right NCT ID"}
        choices = {"validate": "list", "source": ["accept", "reject", "no match"], "show_error": False}
        sheet.data_validation(1, column, max(1, queue.height), column, choices | hint)
        for row, nct_id in enumerate(queue["proposed_nct_id"], 1):
            if nct_id:
                sheet.write_url(
                    row,
                    queue.columns.index("proposed_nct_id"),
                    f"https://clinicaltrials.gov/study/{nct_id}",
                    string=nct_id,
                )
    return queue.height


def export_decisions(workspace: Workspace, path: Path) -> int:
    decisions = DecisionStore(workspace.decisions).in_force()
    write_frame(pl.DataFrame([asdict(one) for one in decisions], dict.fromkeys(COLUMNS, pl.String)), path)
    return len(decisions)


def read_decisions(workspace: Workspace, path: Path, by: str, encoding: str) -> list[Decision]:
    """From either kind of file. One bad cell refuses them all, so that nothing is half applied."""
    names = {header_key(name): name for name in (*COLUMNS, *_QUEUE_COLUMNS)}
    table = read_table(path, lambda cells: sum(header_key(cell) in names for cell in cells), encoding)
    headers = [names.get(header_key(header), header) for header in table.headers]
    expected = _QUEUE_COLUMNS if "action" not in headers else COLUMNS
    if missing := [name for name in expected if name not in headers]:
        raise InputError(f"{path} has no column {', '.join(missing)}. Import a file that trial-link exported.")
    rows = [(row.line, dict(zip(headers, map(without_formula_guard, row.cells), strict=True))) for row in table.rows]
    if "action" in headers:
        return _each_row(path, rows, _from_history)
    with reading(workspace) as results, Registry(workspace) as registry:
        records = {(name, record.key): record for name in results.list_names() for record in results.records(name)}

        def from_queue(cells: Cells) -> Decision:
            record = records.get((cells["list_name"], cells["record_key"]))
            if record is None or is_another_trial(cells["title"], record.title):
                raise InputError("its record has left the list or changed since the export. Clear the cell.")
            action, typed_id = _answer(cells["your_decision"], cells["proposed_nct_id"])
            return make_decision(
                registry, cells["list_name"], record, action, typed_id, by=by, note=cells.get("note", "")
            )

        answered = [row for row in rows if row[1]["your_decision"].strip()]
        decisions = _each_row(path, answered, from_queue)
    return _without_repeats(DecisionStore(workspace.decisions), answered, decisions)


def _without_repeats(
    store: DecisionStore, rows: Sequence[tuple[int, Cells]], decisions: Sequence[Decision]
) -> list[Decision]:
    """People import a sheet again as they fill it in. An answer that is in already must not override later ones."""

    def answer(one: Decision) -> tuple[str, ...]:
        return one.list_name, one.record_key, one.action, one.nct_id

    known = {answer(one): one for one in store.history()}
    latest = {(one.list_name, one.record_key): one for one in store.in_force()}
    kept = []
    for (line, cells), decision in zip(rows, decisions, strict=True):
        earlier = known.get(answer(decision))
        if earlier and earlier.decided_at > cells["exported_at"]:
            if earlier != latest.get((earlier.list_name, earlier.record_key)):
                log.warning("Row %d was imported before and has been changed since. The change stands.", line)
            kept.append(earlier)
        else:
            kept.append(decision)
    return kept


def _each_row(path: Path, rows: Sequence[tuple[int, Cells]], read: Callable[[Cells], Decision]) -> list[Decision]:
    decisions, faults = [], []
    for line, cells in rows:
        try:
            decisions.append(read(cells))
        except InputError as error:
            faults.append(f"  Row {line}: {error}")
    if faults:
        raise InputError(
            "\n".join([f"Nothing was imported from {path}. To mend ({len(faults)}):", *faults[:_MOST_FAULTS_SHOWN]])
        )
    return decisions


def _answer(cell: str, proposed: str) -> tuple[Action, str]:
    if _ONLY_AN_ID.fullmatch(cell):
        return Action.ACCEPT, cell
    action = _ANSWERS.get(re.sub(r"[\W_]", "", cell.lower()))
    if action is None:
        raise InputError(f"'{cell}' should be accept, reject, no match or an NCT ID alone. Remarks go in `note`.")
    if action != Action.NO_MATCH and not proposed:
        raise InputError(f"no study was proposed, so there is none to {action}.")
    return action, proposed


def _from_history(cells: Cells) -> Decision:
    if cells["action"] not in list(Action):
        raise InputError(f"the action '{cells['action']}' should be {', '.join(Action)}.")
    if (cells["action"] != Action.NO_MATCH) != is_nct_id(cells["nct_id"]):
        raise InputError(f"'{cells['nct_id']}' is not the NCT ID that {cells['action']} needs.")
    try:
        at = datetime.fromisoformat(cells["decided_at"])
    except ValueError as error:
        raise InputError(f"'{cells['decided_at']}' is not a time such as 2026-01-31T09:30:00+00:00.") from error
    at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    settled = {"decided_at": at.isoformat(timespec="microseconds"), "decided_by": person(cells["decided_by"])}
    return Decision.of(cells | settled)
