"""Making the registry snapshot. A new file is built beside the old one, which stays until it is whole."""

import logging
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from datetime import date
from pathlib import Path

import pyarrow
import pyarrow.parquet

from linkage.errors import StorageError, SuspiciousDataError
from linkage.progress import progress
from linkage.registry import entries
from linkage.registry.dump import Dump
from linkage.registry.reader import Registry, Snapshot
from linkage.registry.study import Study
from linkage.workspace.database import Connection, literal, new_database, sql, value
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

# Few studies ever leave the registry, so a dump that has lost more than this is probably cut short.
_MOST_SHRINKAGE = 0.05
_STUDIES_PER_BUCKET = 60_000
_ENTRIES_PER_BATCH = 10_000


def ingest(workspace: Workspace, source: Path, *, allow_shrink: bool = False) -> Snapshot:
    """Replace the registry with a dump's studies, unless that dump is already in."""
    dump = Dump(source)
    previous = _previous_snapshot(workspace)
    if previous and (previous.dump_key, previous.recipe) == (dump.key, entries.RECIPE):
        log.info("This dump is already in the registry.")
        return previous
    log.info("Reading the dump %s.", source)
    with drafting(workspace, previous) as (connection, folder):
        dump.stage(connection, folder)
        snapshot_date = dump.snapshot_date(connection)
        if previous and snapshot_date < previous.snapshot_date:
            log.warning(
                "The dump (%s) is older than the registry it replaces (%s).", snapshot_date, previous.snapshot_date
            )
        add_staged_studies(connection)
        if previous and not allow_shrink:
            refuse_shrinkage(connection, str(source))
        return finish(connection, folder, previous, snapshot_date=snapshot_date, source=source.name, dump_key=dump.key)


def _previous_snapshot(workspace: Workspace) -> Snapshot | None:
    if not workspace.registry.exists():
        return None
    try:
        with Registry(workspace) as registry:
            return registry.snapshot
    except StorageError:
        log.warning("%s is damaged. Making it again from the dump.", workspace.registry)
        return None


@contextmanager
def drafting(workspace: Workspace, previous: Snapshot | None) -> Iterator[tuple[Connection, Path]]:
    """Yield an empty registry, with the present one attached as `previous`."""
    with new_database(workspace.registry) as (connection, folder):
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
    connection: Connection, folder: Path, previous: Snapshot | None, *, snapshot_date: date, source: str, dump_key: str
) -> Snapshot:
    """Index the draft's `studies`, reading only those whose content is new."""
    if previous and previous.recipe == entries.RECIPE:
        connection.execute("INSERT INTO entries FROM previous.entries SEMI JOIN studies USING (nct_id, content_hash)")
    _add_missing_entries(connection, folder / "entries.parquet")
    connection.execute(sql("registry/search_tables"))
    before = "previous.studies" if previous else "(FROM studies LIMIT 0)"
    counts = connection.execute(
        f"""SELECT count(now.nct_id), count(*) FILTER (old.nct_id IS NULL),
            count(*) FILTER (old.content_hash <> now.content_hash), count(*) FILTER (now.nct_id IS NULL)
        FROM studies now FULL JOIN {before} old ON now.nct_id = old.nct_id"""
    ).fetchall()[0]
    fingerprint = value(connection, "SELECT bit_xor(md5_number(content_hash))::VARCHAR FROM studies")
    snapshot = Snapshot(snapshot_date, source, dump_key, entries.RECIPE, fingerprint, *counts)
    connection.execute("INSERT INTO snapshot SELECT unnest(?)", [asdict(snapshot)])
    log.info("Registry of %s: %s studies (%s new, %s changed, %s removed).", snapshot_date, *(f"{n:,}" for n in counts))
    return snapshot


def _add_missing_entries(connection: Connection, spill: Path) -> None:
    unread = "FROM studies ANTI JOIN entries USING (nct_id)"
    total = value(connection, f"SELECT count(*) {unread}")
    schema = connection.sql("FROM entries LIMIT 0").to_arrow_table().schema
    batches = connection.sql(f"SELECT {', '.join(entries.COLUMNS)} {unread}").to_arrow_reader(_ENTRIES_PER_BATCH)
    with pyarrow.parquet.ParquetWriter(spill, schema) as writer, progress("Indexing words", total) as advance:
        for batch in batches:
            writer.write(pyarrow.Table.from_pylist([entries.entry(Study(**row)) for row in batch.to_pylist()], schema))
            advance(len(batch))
    connection.execute("INSERT INTO entries FROM read_parquet(?)", [str(spill)])
