"""Making the registry snapshot. A new file is built beside the old one, which stays until it is whole."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path

import polars as pl

from linkage.errors import SuspiciousDataError
from linkage.progress import progress
from linkage.registry import profiling
from linkage.registry.dump import Dump
from linkage.registry.reader import Registry, Snapshot
from linkage.workspace.code_version import code_version
from linkage.workspace.damage import DamagedFileError, check_whole, noticing_damage
from linkage.workspace.database import Connection, literal, new_database, rows, sql, value
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

# Few studies ever leave the registry, so a dump that has lost more than this is probably cut short.
_MOST_SHRINKAGE = 0.05
_STUDIES_PER_BUCKET = 60_000
_PROFILES_PER_BATCH = 30_000


def recipe() -> str:
    """Profiles and search tables are used only by the code that made them."""
    return code_version("text", "profiles", "registry", "sql/registry", "weights/abbreviations.json")


def open_registry(workspace: Workspace) -> Registry:
    """If another release made it, what can be remade from its studies is remade first."""
    registry = Registry(workspace)
    if registry.snapshot.recipe == recipe():
        return registry
    registry.close()
    with workspace.lock("registry", wait=True):
        previous = _previous_snapshot(workspace)
        if previous and previous.recipe != recipe():
            log.info("Another release indexed the registry. Indexing its studies again, which takes a few minutes.")
            with drafting(workspace, previous) as (connection, folder):
                connection.execute("INSERT INTO studies BY NAME FROM previous.studies")
                finish(connection, folder, previous, previous.snapshot_date, previous.source, previous.dump_key)
    return Registry(workspace)


def ingest(workspace: Workspace, source: Path, *, allow_shrink: bool = False, verify: bool = False) -> Snapshot:
    """Replace the registry with a dump's studies, unless that dump is already in.

    A registry that proves damaged is made again. `verify` reads all of it to find out.
    """
    dump = Dump(source)
    try:
        if verify and workspace.registry.exists():
            check_whole(workspace.registry)
        return _ingest(workspace, dump, _previous_snapshot(workspace), allow_shrink)
    except DamagedFileError:
        log.warning("%s is damaged. Making it again from the dump.", workspace.registry)
        return _ingest(workspace, dump, None, allow_shrink)


def _ingest(workspace: Workspace, dump: Dump, previous: Snapshot | None, allow_shrink: bool) -> Snapshot:
    source = dump.path
    if previous and previous.dump_key == dump.key:
        log.info("This dump is already in the registry.")
        return previous
    log.info("Reading the dump %s.", source)
    with workspace.lock("registry", wait=True), drafting(workspace, previous) as (connection, folder):
        dump.stage(connection, folder)
        snapshot_date = dump.snapshot_date(connection)
        if previous and snapshot_date < previous.snapshot_date:
            log.warning(
                "The dump (%s) is older than the registry it replaces (%s).", snapshot_date, previous.snapshot_date
            )
        add_staged_studies(connection)
        if previous and not allow_shrink:
            refuse_shrinkage(connection, str(source))
        return finish(connection, folder, previous, snapshot_date, source.name, dump.key)


def _previous_snapshot(workspace: Workspace) -> Snapshot | None:
    if not workspace.registry.exists():
        return None
    with Registry(workspace) as registry:
        return registry.snapshot


@contextmanager
def drafting(workspace: Workspace, previous: Snapshot | None) -> Iterator[tuple[Connection, Path]]:
    """Yield an empty registry, with the present one attached as `previous`."""
    read = [workspace.registry] if previous else []
    with noticing_damage(*read), new_database(workspace.registry) as (connection, folder):
        connection.execute("SET preserve_insertion_order = false")
        connection.execute(sql("registry/schema"))
        if previous:
            connection.execute(f"ATTACH {literal(workspace.registry)} AS previous (READ_ONLY)")
        yield connection, folder


def add_staged_studies(connection: Connection) -> None:
    buckets = math.ceil(value(connection, "SELECT count(*) FROM staged_studies") / _STUDIES_PER_BUCKET)
    with progress("Assembling studies", buckets) as advance:
        for bucket in range(buckets):
            connection.execute(sql("registry/studies"), {"bucket": bucket, "buckets": buckets})
            advance(1)


def refuse_shrinkage(connection: Connection, source: str) -> None:
    """Counts a few parts as well as the whole, since one table of a dump can be cut short by itself."""
    parts = {"studies": "true", "studies with criteria": "criteria IS NOT NULL"}
    parts |= {f"studies with {name}": f"len({name}) > 0" for name in ("outcomes", "identifiers", "interventions")}
    for part, test in parts.items():
        before, now = (
            value(connection, f"SELECT count(*) FROM {t} WHERE {test}") for t in ("previous.studies", "studies")
        )
        if now < (1 - _MOST_SHRINKAGE) * before:
            raise SuspiciousDataError(
                f"{source} has {now:,} {part}, and the registry has {before:,}. It may be cut short, "
                "so the registry is unchanged. If it is meant to be smaller, pass --allow-shrink."
            )


def finish(
    connection: Connection, folder: Path, previous: Snapshot | None, snapshot_date: date, source: str, dump_key: str
) -> Snapshot:
    """Index the draft's `studies`, reading only those whose content is new."""
    reusable = previous and previous.recipe == recipe()
    kept = "previous.profiles SEMI JOIN studies USING (nct_id, content_hash)" if reusable else None
    _add_profiles(connection, folder, kept)
    connection.execute(sql("registry/search_tables"))
    before = "previous.studies" if previous else "(FROM studies LIMIT 0)"
    (counts,) = rows(connection, sql("registry/count_changes").format(before=before))
    snapshot = Snapshot(snapshot_date, source, dump_key, recipe(), **counts)
    connection.execute("INSERT INTO snapshot SELECT unnest(?)", [asdict(snapshot)])
    figures = (f"{counts[name]:,}" for name in ("studies", "added", "changed", "removed"))
    log.info("Registry of %s: %s studies (%s new, %s changed, %s removed).", snapshot_date, *figures)
    return snapshot


def _add_profiles(connection: Connection, folder: Path, kept: str | None) -> None:
    """New profiles go through files, since a connection cannot write while it streams a result."""
    unread = f"FROM studies ANTI JOIN (FROM {kept}) USING (nct_id)" if kept else "FROM studies"
    total = value(connection, f"SELECT count(*) {unread}")
    batches = connection.sql(f"SELECT {', '.join(profiling.COLUMNS)} {unread}").to_arrow_reader(_PROFILES_PER_BATCH)
    files: list[str] = []
    with progress("Reading studies", total) as advance:
        for batch in batches:
            files.append(str(folder / f"profiles-{len(files)}.parquet"))
            profiling.stored_profiles(pl.DataFrame(batch)).write_parquet(files[-1], compression="lz4")
            advance(len(batch))
    sources = [*([f"FROM {kept}"] if kept else []), *(f"FROM read_parquet({literal(file)})" for file in files)]
    connection.execute(f"CREATE TABLE profiles AS {' UNION ALL '.join(sources)}")
