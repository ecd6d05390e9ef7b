"""Checks that stop an unattended run from replacing good results with bad ones."""

import logging
from collections.abc import Sequence
from datetime import date
from pathlib import Path

from linkage.errors import InputError, SuspiciousDataError
from linkage.records.record import Record
from linkage.registry.reader import Snapshot
from linkage.results.store import Results, reading
from linkage.workspace.database import sql
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

_MOST_SHRINKAGE = 0.3
# People trim a short list by hand all the time.
_FEWEST_ROWS_LOST = 10


def refuse_old_registry(snapshot: Snapshot, most_days: int | None) -> None:
    age = (date.today() - snapshot.snapshot_date).days
    if most_days is not None and age > most_days:
        raise SuspiciousDataError(
            f"The registry dates from {snapshot.snapshot_date}, {age} days ago, and --max-registry-age is {most_days}. "
            "Run `trial-link sync`, or pass a newer dump with --aact. The results are unchanged."
        )


def refuse_overwriting_a_list(workspace: Workspace, output: Path) -> None:
    if not (output.exists() and workspace.results.exists()):
        return
    with reading(workspace) as results:
        runs = filter(None, map(results.latest_run, results.list_names()))
        if name := next((run["list_name"] for run in runs if run.get("input_path") == str(output.resolve())), None):
            raise InputError(f"That would overwrite {output}, which the list '{name}' came from. Choose another name.")


def check_list(workspace: Workspace, list_name: str, records: Sequence[Record], *, allow_shrink: bool) -> None:
    if workspace.results.exists():
        with reading(workspace) as results:
            _warn_of_misnamed_list(results, list_name, records)
            if not allow_shrink:
                _refuse_shrunken_list(results, list_name, len(records))


def _refuse_shrunken_list(results: Results, list_name: str, rows: int) -> None:
    before = (results.latest_run(list_name) or {}).get("records", 0)
    if before - rows > max(_FEWEST_ROWS_LOST, _MOST_SHRINKAGE * before):
        raise SuspiciousDataError(
            f"The list '{list_name}' has {rows:,} rows, and had {before:,}. The export may be cut short, so the "
            "results are unchanged. If it is meant to be smaller, pass --allow-shrink; "
            "if it is another list, --list NAME."
        )


def _warn_of_misnamed_list(results: Results, list_name: str, records: Sequence[Record]) -> None:
    if results.latest_run(list_name):
        before = set(results.frame("SELECT title FROM store.records WHERE list_name = ?", list_name)["title"])
        if before.isdisjoint(record.title for record in records):
            log.warning(
                "This replaces the list '%s', and has none of its titles. To keep both, pass --list.", list_name
            )
        return
    for other in results.rows(sql("results/most_alike_list"), [record.title for record in records]):
        if 2 * other["shared"] > len({record.title for record in records}):
            log.warning(
                "The new list '%s' shares most of its records with '%s'. If it is a later export of that list, pass "
                "--list '%s', so that its decisions and history carry over.",
                list_name,
                other["list_name"],
                other["list_name"],
            )
