"""Decisions as files: the whole history, for backup or another workspace, and the way in for a review sheet."""

import logging
import re
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path

import msgspec
import polars as pl

from linkage.decisions.making import person
from linkage.decisions.ratings import Rating
from linkage.decisions.safekeeping import restored_store
from linkage.decisions.store import COLUMNS, LANGUAGE_MODEL, ON_A_PAIR, Action, Decision, counted
from linkage.errors import InputError
from linkage.migrations.sightings import LATER_COLUMNS, with_sighting
from linkage.outputs.destinations import Destination
from linkage.outputs.tables import write_frame
from linkage.storage.workspace import Workspace
from linkage.text.identifiers import is_nct_id
from linkage.ui.sheets.answers import Cells, each_row, finders_of, read_rows, require_columns
from linkage.ui.sheets.pairs import PAIR_COLUMNS
from linkage.ui.sheets.queue import SHEET_COLUMNS, read_tab, tabs_of

log = logging.getLogger(__name__)

_DISCREPANCY = re.compile(r"[a-z_]+ [0-9a-f]+")
_NEEDED = [name for name in COLUMNS if name not in LATER_COLUMNS]


def export_decisions(workspace: Workspace, output: Destination) -> int:
    """An earlier export may be the only copy of a lost workspace's decisions."""
    store = restored_store(workspace)
    decisions = [one for one in store.in_force() if not one.is_by_language_model]  # its exam holds only here
    if unknown := _times_in(output.path) - {one.decided_at for one in store.history()}:
        raise InputError(
            f"That would overwrite {output}, which has decisions that this workspace lacks ({len(unknown):,}). "
            "Import it first, or choose another name."
        )
    write_frame(pl.DataFrame([asdict(one) for one in decisions], dict.fromkeys(COLUMNS, pl.String)), output)
    return counted(decisions)


def read_decisions(workspace: Workspace, path: Path, by: str, encoding: str) -> tuple[list[Decision], int]:
    """From either kind of file. Also counts the answers that were left out."""
    tables = [read_rows(path, (*COLUMNS, *SHEET_COLUMNS, *PAIR_COLUMNS), encoding, tab) for tab in tabs_of(path)]
    headers, rows = tables[0]
    if "action" in headers:
        require_columns(path, headers, _NEEDED)
        finders = finders_of(workspace)
        return each_row(path, rows, lambda cells: _from_history(with_sighting(cells, finders))), 0
    decisions, skipped = list[Decision](), 0
    for tab in [read_tab(workspace, path, *table, by) for table in tables]:
        for line, answer in tab.answers.items():
            decisions += answer.decisions
            skipped += not answer.decisions
            if answer.overtaken:
                names = " and ".join(filter(None, map(tab.rows[line].get, ("record_id", "other_record_id"))))
                log.warning("Row %d %s, so its answer for %s is skipped.", line, answer.overtaken, names or "it")
    return decisions, skipped


def _times_in(path: Path) -> set[str]:
    """When each decision of an earlier export was made. Any other file has none."""
    with suppress(InputError):
        headers, rows = read_rows(path, COLUMNS)
        if set(_NEEDED) <= set(headers):
            return {one.decided_at for one in each_row(path, rows, _from_history)}
    return set()


def _from_history(cells: Cells) -> Decision:
    if cells["action"] not in list(Action):
        raise InputError(f"the action '{cells['action']}' should be {', '.join(Action)}.")
    if (cells["action"] in ON_A_PAIR) != bool(cells.get("pair")):
        raise InputError("`pair` should be filled for a decision on two rows, and for no other.")
    if not _has_its_detail(Action(cells["action"]), cells.get("detail", "")):
        raise InputError("`detail` should be as it was exported.")
    needs_id = cells["action"] in (Action.ACCEPT, Action.REJECT, Action.ACCEPT_DISCREPANCY)
    if needs_id != is_nct_id(cells["nct_id"]) and cells["action"] != Action.RATE:
        raise InputError(f"'{cells['nct_id']}' is not the NCT ID that {cells['action']} needs.")
    try:
        at = datetime.fromisoformat(cells["decided_at"])
    except ValueError as error:
        raise InputError(f"'{cells['decided_at']}' is not a time such as 2026-01-31T09:30:00+00:00.") from error
    at = at.astimezone(UTC) if at.tzinfo else at.replace(tzinfo=UTC)
    settled = {"decided_at": at.isoformat(timespec="microseconds"), "decided_by": person(cells["decided_by"])}
    return Decision.of(cells | settled)


def _has_its_detail(action: Action, detail: str) -> bool:
    if action == Action.RATE:
        with suppress(msgspec.DecodeError):
            return bool(msgspec.json.decode(detail, type=Rating))
        return False
    if action == Action.ACCEPT_DISCREPANCY:
        return bool(_DISCREPANCY.fullmatch(detail))
    return not detail or detail.startswith(LANGUAGE_MODEL)
