"""The file results.duckdb. It is replaced whole, so that readers never block a job or see half of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from linkage.errors import StorageError
from linkage.workspace.database import Connection, literal, new_database, read_only, rows, sql
from linkage.workspace.migrations import FORMAT_VERSION


@contextmanager
def opened(path: Path) -> Iterator[Connection]:
    try:
        connection = read_only(path)
    except duckdb.Error as error:
        raise unreadable(path, error) from error
    with connection, noticing_damage(path):
        yield connection


@contextmanager
def redrafted(path: Path) -> Iterator[Connection]:
    """Yield a copy in the present schema, which takes the file's place if the block ends well.

    Columns are copied by name, so a new table, column or view needs no migration of its own.
    """
    with new_database(path, for_any_client=True) as (draft, _):
        draft.execute(sql("results/schema"))
        draft.execute(sql("results/views"))
        if path.exists():
            try:
                draft.execute(f"ATTACH {literal(path)} AS previous (READ_ONLY)")
            except duckdb.Error as error:
                raise unreadable(path, error) from error
            for table in rows(draft, "FROM duckdb_tables() WHERE database_name = 'previous' AND schema_name = 'store'"):
                with noticing_damage(path):
                    draft.execute("INSERT INTO store.{0} BY NAME FROM previous.store.{0}".format(table["table_name"]))
            draft.execute("DETACH previous")
        draft.execute(f"DELETE FROM store.format; INSERT INTO store.format VALUES ({FORMAT_VERSION})")
        yield draft


@contextmanager
def noticing_damage(path: Path) -> Iterator[None]:
    """DuckDB checks a block only when it reads it, so a damaged file may open well."""
    try:
        yield
    except duckdb.Error as error:
        if "Corrupt database file" not in str(error):
            raise
        raise unreadable(path, error) from error


def unreadable(path: Path, error: duckdb.Error) -> StorageError:
    return StorageError(
        f"{path} is damaged ({str(error).splitlines()[0]}). Restore it from a backup, or delete it and "
        "run `trial-link match` again. People's decisions are kept elsewhere, and are safe."
    )
