"""Making the registry snapshot. A new file is built beside the old one, which stays until it is whole."""

import logging
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path

import msgspec

from linkage.documents.document import Document
from linkage.errors import SuspiciousDataError
from linkage.progress import progress
from linkage.registries import profiling
from linkage.registries.assembling import assemble_due, set_aside_due
from linkage.registries.dump import Dump
from linkage.registries.reader import Registry, Snapshot
from linkage.storage.code_version import code_version
from linkage.storage.damage import DamagedFileError, check_whole, noticing_damage
from linkage.storage.database import Connection, literal, new_database, rows, sql, value
from linkage.storage.files import check_free_space
from linkage.storage.workspace import Workspace

log = logging.getLogger(__name__)

# Few studies ever leave the registry, so a dump that has lost more than this is probably cut short.
_MOST_SHRINKAGE = 0.05
# Beyond this share of the studies, words' rarity may have moved enough to matter, and every row is scored again.
_MOST_EDITS_LOGGED = 0.03
_PROFILES_PER_BATCH = 30_000
FROM_API = "API"


def open_registry(workspace: Workspace) -> Registry:
    """If another release made it, what can be remade from its studies is remade first."""
    registry = Registry(workspace)
    if registry.snapshot.recipe == code_version():
        return registry
    registry.close()
    if not registry.snapshot.studies:
        start_empty(workspace)
    with workspace.lock("registry", wait=True):
        previous = _previous_snapshot(workspace)
        if previous and previous.recipe != code_version():
            log.info("Another release indexed the registry. Indexing its studies again, which takes a few minutes.")
            with drafting(workspace, previous) as (connection, folder):
                finish(connection, folder, previous, previous.snapshot_date, previous.source, previous.dump_key)
    return Registry(workspace)


def start_empty(workspace: Workspace) -> None:
    """A registry of no studies, so that rows can be grouped and reviewed. The first real one simply replaces it."""
    with workspace.lock("registry", wait=True), drafting(workspace, None) as (connection, folder):
        finish(connection, folder, None, date.today(), "none", "")


def ingest(workspace: Workspace, source: Path, *, allow_shrink: bool = False, verify: bool = False) -> Snapshot:
    """Replace the registry with a dump's studies, unless that dump is already in.

    A registry that proves damaged is made again. `verify` reads all of it to find out.
    """
    with Dump(source) as dump:
        try:
            if verify and workspace.registry.exists():
                check_whole(workspace.registry)
            return _ingest(workspace, dump, _previous_snapshot(workspace), allow_shrink)
        except DamagedFileError:
            log.warning("%s is damaged. Making it again from the dump.", workspace.registry)
            return _ingest(workspace, dump, None, allow_shrink)


def _ingest(workspace: Workspace, dump: Dump, previous: Snapshot | None, allow_shrink: bool) -> Snapshot:
    source = dump.path
    if previous and previous.dump_key == dump.key and (_is_current(previous) or previous.source == FROM_API):
        log.info("This dump is already in the registry.")
        return previous
    if previous and previous.source == FROM_API and dump.saved_on < previous.snapshot_date:
        log.info("The registry has been synced since this dump was made, so it stays as it is.")
        return previous
    check_free_space(workspace.folder, dump.disk_needed)
    log.info("Reading the dump %s.", source)
    with workspace.lock("registry", wait=True), drafting(workspace, previous) as (connection, folder):
        with dump.staged(connection, folder):
            snapshot_date = dump.snapshot_date(connection)
            connection.execute(sql("registry/drop_absent"))
            set_aside_due(connection, folder)
        if previous and snapshot_date < previous.snapshot_date:
            log.warning(
                "The dump (%s) is older than the registry it replaces (%s).", snapshot_date, previous.snapshot_date
            )
        add_due_studies(connection, folder)
        if previous and not allow_shrink:
            refuse_shrinkage(connection, str(source))
        return finish(connection, folder, previous, snapshot_date, source.name, dump.key)


def studies_in_dump(source: Path, nct_ids: Collection[str], folder: Path) -> tuple[list[Document], date]:
    """Some of a dump's studies, and its date. No registry is touched, and `folder` takes the temporary files."""
    with Dump(source) as dump, new_database(folder / "some.duckdb") as (connection, draft):
        check_free_space(folder, dump.disk_needed)
        connection.execute(sql("registry/macros") + sql("registry/schema"))
        with dump.staged(connection, draft):
            dumped_on = dump.snapshot_date(connection)
            set_aside_due(connection, draft, only=nct_ids)
        for _ in assemble_due(connection, draft):
            pass
        return msgspec.convert(rows(connection, sql("registry/documents")), list[Document]), dumped_on


def _is_current(snapshot: Snapshot | None) -> bool:
    return snapshot is not None and snapshot.recipe == code_version()


def _previous_snapshot(workspace: Workspace) -> Snapshot | None:
    if not workspace.registry.exists():
        return None
    with Registry(workspace) as registry:
        return registry.snapshot if registry.snapshot.studies else None


@contextmanager
def drafting(workspace: Workspace, previous: Snapshot | None) -> Iterator[tuple[Connection, Path]]:
    """Yield a registry with the present one's studies, which is attached as `previous`.

    If this release made that, the draft is a copy of its file, so that a night works only on what changed.
    """
    read = [workspace.registry] if previous else []
    is_copy = _is_current(previous)
    with noticing_damage(*read), new_database(workspace.registry, is_copy=is_copy) as (connection, folder):
        connection.execute("SET preserve_insertion_order = false")
        connection.execute(sql("registry/macros"))
        if previous:
            connection.execute(f"ATTACH {literal(workspace.registry)} AS previous (READ_ONLY)")
        if not is_copy:
            connection.execute(sql("registry/schema"))
            profiling.create_table(connection)
            if previous:
                connection.execute("INSERT INTO studies BY NAME FROM previous.studies")
        yield connection, folder


def add_due_studies(connection: Connection, folder: Path) -> None:
    connection.execute("DELETE FROM profiles WHERE nct_id IN (SELECT nct_id FROM due)")
    batches = (profiling.to_read(connection, "assembled").to_arrow_table() for _ in assemble_due(connection, folder))
    profiling.add_profiles(connection, folder, batches)


def refuse_shrinkage(connection: Connection, source: str) -> None:
    """Counts a few parts as well as the whole, since one table of a dump can be cut short by itself."""
    counting = sql("registry/count_parts")
    (before,), (now,) = (rows(connection, counting.format(studies=name)) for name in ("previous.studies", "studies"))
    for part, count in now.items():
        if count < (1 - _MOST_SHRINKAGE) * before[part]:
            raise SuspiciousDataError(
                f"{source} has {count:,} {part}, and the registry has {before[part]:,}. It may be cut short, "
                "so the registry is unchanged. If it is meant to be smaller, pass --allow-shrink."
            )


def finish(
    connection: Connection, folder: Path, previous: Snapshot | None, snapshot_date: date, source: str, dump_key: str
) -> Snapshot:
    """Index the draft's `studies`, reading only those whose content is new."""
    connection.execute("DELETE FROM snapshot; DELETE FROM sources WHERE nct_id NOT IN (SELECT nct_id FROM studies)")
    _update_profiles(connection, folder)
    connection.execute(sql("registry/search_tables"))
    before = "previous.studies" if previous else "(FROM studies LIMIT 0)"
    (counts,) = rows(connection, sql("registry/count_changes").format(before=before))
    if previous and _is_current(previous):
        _log_edits(connection, previous.fingerprint, counts["studies"])
    snapshot = Snapshot(snapshot_date, source, dump_key, code_version(), **counts)
    connection.execute("INSERT INTO snapshot SELECT unnest(?)", [asdict(snapshot)])
    figures = (f"{counts[name]:,}" for name in ("studies", "added", "changed", "removed"))
    if snapshot.studies:
        log.info("Registry of %s: %s studies (%s new, %s changed, %s removed).", snapshot_date, *figures)
    return snapshot


def _log_edits(connection: Connection, since: str, studies: int) -> None:
    connection.execute(sql("registry/log_edits"), [since])
    connection.execute(sql("registry/prune_edits"), [_MOST_EDITS_LOGGED * studies])


def _update_profiles(connection: Connection, folder: Path) -> None:
    """Studies that another release stored have none yet."""
    connection.execute("DELETE FROM profiles WHERE nct_id NOT IN (SELECT nct_id FROM studies)")
    unread = "(FROM studies ANTI JOIN profiles USING (nct_id))"
    if total := value(connection, f"SELECT count(*) FROM {unread}"):
        with progress("Reading studies", total) as advance:
            batches = profiling.to_read(connection, unread).to_arrow_reader(_PROFILES_PER_BATCH)
            profiling.add_profiles(connection, folder, batches, advance)
