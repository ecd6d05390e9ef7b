"""From the staged rows of new and changed studies to one row for each, a bucket at a time to bound memory."""

import math
from collections.abc import Collection, Iterator
from pathlib import Path

from linkage.progress import progress
from linkage.registries.tables import TABLES, row_hashes
from linkage.storage.database import Connection, from_parquet, literal, sql, value

_STUDIES_PER_BUCKET = 30_000


def set_aside_due(connection: Connection, folder: Path, only: Collection[str] | None = None) -> None:
    """Sort the rows of the studies that are new or changed into buckets, and take those studies out of the draft."""
    # One file at a time, since each one that is open holds large buffers.
    connection.execute("CREATE TEMP TABLE staged_rows (nct_id VARCHAR, row_hash UBIGINT)")
    for name in TABLES:
        connection.execute(sql("registry/hash_table").format(rows=row_hashes(name)))
    # DuckDB takes a text file for a small table, and would hold all of it in memory to join it.
    connection.execute("SET disabled_optimizers = 'join_order,build_side_probe_side'")
    connection.execute(sql("registry/due"))
    if only is not None:
        connection.execute("DELETE FROM due WHERE nct_id NOT IN (SELECT unnest(?::VARCHAR[]))", [list(only)])
    connection.execute("SET partitioned_write_flush_threshold = 50000")
    buckets = _buckets(connection)
    for name in TABLES if buckets else ():
        due = f"SELECT *, hash(nct_id) % {buckets} AS bucket FROM staged_{name} SEMI JOIN due USING (nct_id)"
        target = literal(folder.absolute() / f"due-{name}")
        connection.execute(f"COPY ({due}) TO {target} (FORMAT parquet, PARTITION_BY bucket, ROW_GROUP_SIZE 4096)")
    connection.execute("RESET disabled_optimizers")


def assemble_due(connection: Connection, folder: Path) -> Iterator[None]:
    """Each step adds a bucket to `studies`, and has it in the table `assembled` too."""
    buckets = _buckets(connection)
    with progress("Reading studies", buckets) as advance:
        for bucket in range(buckets):
            for name, table in TABLES.items():
                files = sorted((folder / f"due-{name}" / f"bucket={bucket}").glob("*.parquet"))
                rows = from_parquet(*files) if files else table.no_rows
                connection.execute(f"CREATE OR REPLACE TEMP VIEW due_{name} AS {rows}")
            connection.execute(sql("registry/studies"))
            yield
            connection.execute("INSERT INTO studies BY NAME FROM assembled; DROP TABLE assembled")
            advance(1)


def _buckets(connection: Connection) -> int:
    return math.ceil(value(connection, "SELECT count(*) FROM due") / _STUDIES_PER_BUCKET)
