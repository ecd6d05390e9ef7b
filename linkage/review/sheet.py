"""The queue as a spreadsheet: writing it, and reading which of its answers still apply."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from linkage.errors import InputError
from linkage.records.record import Record
from linkage.registry.reader import Registry
from linkage.results.deciding import ListRow, make_decision
from linkage.results.output import REVIEW_TAB, new_workbook, write_sheet
from linkage.results.safekeeping import whole_store
from linkage.results.store import reading
from linkage.review.answer_files import Cells, each_row, read_rows, require_columns
from linkage.verdicts.following import RowFinder, Sighting
from linkage.verdicts.history import is_another_trial, owners, row_finder
from linkage.workspace.database import sql
from linkage.workspace.decisions import Action, Decision, now
from linkage.workspace.files import replacing
from linkage.workspace.layout import Workspace

SHEET_COLUMNS = ("list_name", "record_key", "title", "proposed_nct_id", "your_decision", "exported_at")
_ANSWERS = {
    **dict.fromkeys(("accept", "accepted", "yes", "y"), Action.ACCEPT),
    **dict.fromkeys(("reject", "rejected", "no", "n"), Action.REJECT),
    **dict.fromkeys(("nomatch", "none"), Action.NO_MATCH),
}
# Any other word beside the number, as in "NCT01234560 is wrong", may turn its meaning round.
_ONLY_AN_ID = re.compile(r"(?i)\W*(?:accept(?:ed)?\W*)?(?:\S+\.gov/\S*?)?(?:nct)?[\W_]*[\do]{4,}(?:\?\w+=\S*)?[\s./]*")


@dataclass(frozen=True)
class Answer:
    """`decision` is None for one that is in already or has been overtaken. `overtaken` then says by what."""

    decision: Decision | None = None
    overtaken: str = ""


def export_queue(workspace: Workspace, list_name: str | None, path: Path) -> int:
    if path.suffix.lower() != ".xlsx":
        raise InputError(f"The queue is written as a spreadsheet, so its name must end in .xlsx, unlike {path}.")
    if path.exists() and path.stat().st_size:
        _refuse_losing_answers(workspace, path)
    with reading(workspace) as results:
        queue = results.frame(sql("results/queue_sheet"), now(), list_name)
        finders = {name: row_finder(results.records(name)) for name in set(queue["list_name"])}
    rows = {(name, record.key): record for name, finder in finders.items() for record in finder.records}
    seen = [finders[name].sighting(rows[name, key]).to_text() for name, key in queue["list_name", "record_key"].rows()]
    with replacing(path) as draft, new_workbook(draft) as workbook:
        _write(workbook, queue.with_columns(pl.Series("last_seen", seen, pl.String)))
    return queue.height


def read_answers(workspace: Workspace, path: Path, rows: Sequence[tuple[int, Cells]], by: str) -> dict[int, Answer]:
    """By row of the sheet."""
    answered = [row for row in rows if row[1]["your_decision"].strip()]
    if not answered:
        return {}
    store = whole_store(workspace)
    history, in_force = store.history(), set(store.in_force())
    with reading(workspace) as results:
        finders = {name: row_finder(results.records(name)) for name in results.list_names()}
    made: defaultdict[tuple[str, str], list[Decision]] = defaultdict(list)
    for name, finder in finders.items():
        for decision, owner in owners(finder.records, [one for one in history if one.list_name == name]).items():
            made[name, owner.key if owner else ""].append(decision)

    def read(cells: Cells) -> Answer:
        name, exported_at = cells["list_name"], cells["exported_at"]
        record = _record_meant(finders[name], cells) if name in finders else None
        if record is None:
            raise InputError("its record has left the list or changed since the export. Answer it in a new sheet.")
        action, typed_id = _answer(cells["your_decision"], cells["proposed_nct_id"])
        subject = ListRow(name, record, finders[name])
        decision = make_decision(registry, subject, action, typed_id, by=by, note=cells.get("note", ""))
        since = [one for one in made[name, record.key] if one.decided_at > exported_at]
        return _weighed(replace(decision, sheet=exported_at), since, in_force, _new_id(record, cells))

    with Registry(workspace) as registry:
        return dict(zip((line for line, _ in answered), each_row(path, answered, read), strict=True))


def _weighed(decision: Decision, since: Sequence[Decision], in_force: set[Decision], new_id: str) -> Answer:
    """An answer gives way to whatever has happened to its row since the export, except from the same sheet."""
    standing = [one for one in since if one in in_force]
    if same := [one for one in since if (one.action, one.nct_id) == (decision.action, decision.nct_id)]:
        is_latest = standing and standing[-1] in same
        if is_latest and standing[-1].sheet == decision.sheet and decision.note not in ("", standing[-1].note):
            return Answer(decision)
        return Answer(overtaken="" if is_latest else "was imported before and has been changed since")
    if others := [one for one in standing if not one.sheet or one.sheet != decision.sheet]:
        return Answer(overtaken=f"was decided by {others[-1].decided_by} on {others[-1].decided_at[:10]}")
    # Accepting the new ID agrees with it, and so does rejecting another study.
    agrees = decision.action != Action.NO_MATCH and (decision.nct_id == new_id) == (decision.action == Action.ACCEPT)
    return Answer(overtaken=f"has been given {new_id} in the list") if new_id and not agrees else Answer(decision)


def _new_id(record: Record, cells: Cells) -> str:
    declared = [one.nct_id for one in record.declared]
    return declared[0] if declared and "declared_nct_id" in cells and cells["declared_nct_id"] not in declared else ""


def _record_meant(finder: RowFinder, cells: Cells) -> Record | None:
    key, title = cells["record_key"], cells["title"]
    seen = Sighting.from_text(cells.get("last_seen", ""))
    if not seen and key.startswith("id:"):
        seen = finder.by_id_alone(key.removeprefix("id:"), title)
    # Any other key of format 1 is a hash of the row.
    record = finder.find(seen) if seen else next((row for row in finder.records if row.key == key), None)
    return None if record is None or is_another_trial(title, record.title) else record


def _refuse_losing_answers(workspace: Workspace, path: Path) -> None:
    advice = "Import it first, or export under another name."
    try:
        headers, rows = read_rows(path, SHEET_COLUMNS)
        require_columns(path, headers, SHEET_COLUMNS)
    except InputError as error:
        raise InputError(f"That would overwrite {path}, which is not a review sheet. Choose another name.") from error
    try:
        answers = read_answers(workspace, path, rows, "nobody")
    except InputError as error:
        raise InputError(f"That would overwrite answers in {path} that were never imported. {advice}") from error
    if noted := [line for line, cells in rows if cells.get("note", "").strip() and line not in answers]:
        raise InputError(
            f"That would overwrite notes in {path} that have no answer yet, the first in row {noted[0]}. "
            "Answer or clear them, or export under another name."
        )
    if waiting := [line for line, answer in answers.items() if answer.decision]:
        raise InputError(
            f"That would overwrite answers in {path} that were never imported: "
            f"{len(waiting):,}, the first in row {waiting[0]}. {advice}"
        )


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
