"""Checks that stop an unattended run from replacing good results with bad ones."""

import logging
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from linkage.documents.document import Kind
from linkage.documents.record import Record
from linkage.errors import InputError, SuspiciousDataError
from linkage.readers.lists import RecordList
from linkage.readers.tables.cut_short import may_be_cut_short
from linkage.registries.reader import Snapshot
from linkage.results.store import Results, reading
from linkage.settings import command_hint
from linkage.storage.database import sql
from linkage.storage.list_sources import file_of, place_of
from linkage.storage.workspace import Workspace
from linkage.text.normalise import fold

log = logging.getLogger(__name__)

_PLAINLY_MOST = 0.8


def check_registry(workspace: Workspace, snapshot: Snapshot, most_days: int | None, *, may_be_empty: bool) -> None:
    if not (snapshot.studies or may_be_empty):
        raise InputError(f"The workspace {workspace.folder} has no registry yet. {workspace.how_to_start()}")
    if not snapshot.studies:
        log.warning(
            "There is no registry, so the rows are grouped but not linked. Grouping does better with one: it joins "
            "rows that link to one study, checks their NCT IDs, and knows drugs' other names. `%s` fetches it.",
            command_hint("sync", workspace.folder),
        )
        return
    age = (date.today() - snapshot.snapshot_date).days
    if most_days is not None and age > most_days:
        raise SuspiciousDataError(
            f"The registry dates from {snapshot.snapshot_date}, {age} days ago, and --max-registry-age is {most_days}. "
            "Run `trial-link sync`, or pass a newer dump with --aact. The results are unchanged."
        )


def check_list(
    workspace: Workspace, name: str, listing: RecordList, source: Path | None, *, allow_shrink: bool, advice: str | None
) -> None:
    """A list's name may be only its file's stem, which other files have too. `advice` is None if the user named it."""
    if not workspace.results.exists():
        return
    with reading(workspace) as results:
        if (run := results.latest_run(name)) and advice and not _is_same_file(run, source, workspace):
            _refuse_another_list(results, run, listing, advice)
        if not allow_shrink:
            _refuse_shrunken_list(results, name, len(listing.records))
        _warn_of_misnamed_list(results, name, listing.records)


def _is_same_file(run: Mapping[str, Any], source: Path | None, workspace: Workspace) -> bool:
    if source and source.is_dir():
        return bool(run["input_path"] == place_of(source, workspace.folder)["input_path"])
    earlier = file_of(run, workspace.folder)
    return source.samefile(earlier) if source and earlier else not (source or run["input_file"])


def _refuse_another_list(results: Results, run: Mapping[str, Any], listing: RecordList, advice: str) -> None:
    """Two databases' exports of one search share many titles, so papers must come again cell for cell."""

    name, before = run["list_name"], results.records(run["list_name"])
    have_ids = all(any(one.key.startswith("id:") for one in side) for side in (before, listing.records))

    def known_by(record: Record) -> frozenset[str]:
        if record.document.kind == Kind.PAPER:
            return frozenset(filter(None, record.cells.values()))
        return frozenset([fold(record.title), record.record_id * have_ids])

    now = set(map(known_by, listing.records))
    if (kept := sum(known_by(record) in now for record in before)) < _PLAINLY_MOST * len(before):
        raise InputError(
            f"The list '{name}' came from {run['input_path'] or run['input_file'] or 'a data frame'}, and this one has "
            f"{kept:,} of its {len(before):,} rows. Nothing was changed. {advice}"
        )


def _refuse_shrunken_list(results: Results, list_name: str, rows: int) -> None:
    before = (results.latest_run(list_name) or {}).get("records", 0)
    if may_be_cut_short(rows, before):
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
