"""The file results.duckdb. It is replaced whole, so that readers never block a job or see half of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linkage.workspace.damage import noticing_damage
from linkage.workspace.database import Connection, literal, new_database, read_only, rows, sql
from linkage.workspace.migrations import FORMAT_VERSION


@contextmanager
def opened(path: Path) -> Iterator[Connection]:
    with noticing_damage(path), read_only(path) as connection:
        yield connection


@contextmanager
def redrafted(path: Path) -> Iterator[Connection]:
    """Yield a copy in the present schema, which takes the file's place if the block ends well.

    Columns are copied by name, so a new table, column or view needs no migration of its own.
    """
    with noticing_damage(path), new_database(path, for_any_client=True) as (draft, _):
        draft.execute(sql("results/schema"))
        draft.execute(sql("results/views"))
        if path.exists():
            draft.execute(f"ATTACH {literal(path)} AS previous (READ_ONLY)")
            for table in rows(draft, "FROM duckdb_tables() WHERE database_name = 'previous' AND schema_name = 'store'"):
                draft.execute("INSERT INTO store.{0} BY NAME FROM previous.store.{0}".format(table["table_name"]))
            draft.execute("DETACH previous")
        draft.execute(f"DELETE FROM store.format; INSERT INTO store.format VALUES ({FORMAT_VERSION})")
        yield draft
