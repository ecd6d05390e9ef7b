"""The file results.duckdb. It is replaced whole, so that readers never block a job or see half of one."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from linkage.storage.damage import noticing_damage
from linkage.storage.database import Connection, literal, new_database, read_only, rows, sql
from linkage.storage.workspace import FORMAT_VERSION


@contextmanager
def opened(path: Path) -> Iterator[Connection]:
    with noticing_damage(path), read_only(path) as connection:
        yield connection


@contextmanager
def redrafted(path: Path) -> Iterator[Connection]:
    """Yield a copy in the present schema, which takes the file's place if the block ends well.

    Columns are copied by name, so a new table, column or view needs no migration of its own.
    The file itself is attached as `previous`.
    """
    with noticing_damage(path), new_database(path, for_any_client=True) as (draft, _):
        draft.execute(sql("results/schema"))
        draft.execute(sql("results/views"))
        if path.exists():
            draft.execute(f"ATTACH {literal(path)} AS previous (READ_ONLY)")
            for table in rows(draft, sql("results/common_columns")):
                draft.execute(
                    "INSERT INTO store.{name} BY NAME SELECT {columns} FROM previous.store.{name}".format(**table)
                )
        draft.execute(f"DELETE FROM store.format; INSERT INTO store.format VALUES ({FORMAT_VERSION})")
        yield draft


@contextmanager
def copied(path: Path) -> Iterator[Connection]:
    """The same for a file that is in the present schema already. It is copied as bytes, which is far quicker."""
    with noticing_damage(path), new_database(path, is_copy=True) as (draft, _):
        yield draft
