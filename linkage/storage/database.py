"""DuckDB connections, and the SQL files that they run."""

import glob
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any

import duckdb

from linkage.errors import InputError, StorageError
from linkage.settings import cores
from linkage.storage.files import cannot_write, replacing

Connection = duckdb.DuckDBPyConnection

# DuckDB's documented least is 125 MB a thread. Grouping a registry's long texts takes more.
_MEGABYTES_PER_THREAD = 300
_LEAST_MEGABYTES, _MOST_MEGABYTES = 1_500, 2_400
# DuckDB 2 writes files that 1.x clients cannot open, unless told otherwise.
_STORAGE_VERSION = "v1.0.0"
# A draft that fails is thrown away, so it needs no journal. A row group is written anew whenever it changes.
_DRAFT_OPTIONS = "RECOVERY_MODE no_wal_writes, ROW_GROUP_SIZE 4096"


class OutOfMemoryError(StorageError):
    pass


def sql(name: str) -> str:
    return resources.files("linkage.sql").joinpath(f"{name}.sql").read_text(encoding="utf-8")


def sql_names(folder: str) -> list[str]:
    return sorted(file.name.removesuffix(".sql") for file in resources.files("linkage.sql").joinpath(folder).iterdir())


def literal(text: object) -> str:
    """For the few places, such as ATTACH, where DuckDB takes no parameter."""
    return "'" + str(text).replace("'", "''") + "'"


def file_literal(path: Path) -> str:
    """For read_csv and read_parquet, which take a path for a pattern.

    Each call also needs `hive_partitioning = false`, or a folder called name=value fills the column of that name.
    """
    return literal(glob.escape(str(path.absolute())))


def from_parquet(*paths: Path) -> str:
    return f"FROM read_parquet([{', '.join(map(file_literal, paths))}], hive_partitioning = false)"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def megabytes_and_threads() -> tuple[int, int]:
    """They are sized together, since every thread needs memory of its own."""
    usual = min(max(_LEAST_MEGABYTES, _MEGABYTES_PER_THREAD * cores()), _MOST_MEGABYTES)
    chosen = os.environ.get("TRIAL_LINK_MEMORY_MB") or str(usual)
    if not chosen.isdecimal() or not int(chosen):
        raise InputError(f"TRIAL_LINK_MEMORY_MB should be a number of megabytes, such as 4000, and is '{chosen}'.")
    return int(chosen), max(1, min(cores(), int(chosen) // _MEGABYTES_PER_THREAD))


@contextmanager
def noticing_memory() -> Iterator[None]:
    """Through Arrow, DuckDB's error comes as an OSError."""
    try:
        yield
    except (duckdb.Error, OSError) as error:
        if not isinstance(error, duckdb.OutOfMemoryException) and "Out of Memory" not in str(error):
            raise
        megabytes = megabytes_and_threads()[0]
        raise OutOfMemoryError(
            f"The database ran out of memory, with a limit of {megabytes:,} MB. What was stored before is unchanged. "
            f"If the machine has it to spare, set TRIAL_LINK_MEMORY_MB={2 * megabytes} and run again."
        ) from error


def scratch() -> Connection:
    megabytes, threads = megabytes_and_threads()
    connection = duckdb.connect(
        config={"autoinstall_known_extensions": False, "memory_limit": f"{megabytes}MB", "threads": threads}
    )
    connection.execute("SET enable_progress_bar = false; SET TimeZone = 'UTC'")
    return connection


def read_only(path: Path) -> Connection:
    """Attach to a private instance: `duckdb.connect(path)` would reuse one that still holds a replaced file."""
    connection = scratch()
    connection.execute(f"ATTACH {literal(path)} AS {identifier(path.stem)} (READ_ONLY); USE {identifier(path.stem)}")
    return connection


def check_database_path(folder: Path) -> None:
    """DuckDB takes what follows a ? for a URL's query, and looks for its journal in the wrong place."""
    if "?" in str(folder.resolve()):
        raise InputError(f"A workspace's path cannot have a ? in it, as {folder.resolve()} has. Rename the folder.")


@contextmanager
def new_database(
    target: Path, *, for_any_client: bool = False, is_copy: bool = False
) -> Iterator[tuple[Connection, Path]]:
    """Yield an empty database, or a copy of `target`, that replaces it at the end; and a folder for temporary files."""
    check_database_path(target.parent)
    with replacing(target) as draft, scratch() as connection:
        options = _DRAFT_OPTIONS + f", STORAGE_VERSION {literal(_STORAGE_VERSION)}" * for_any_client
        if is_copy:
            shutil.copyfile(target, draft)
        try:
            connection.execute(f"SET temp_directory = {literal(draft.parent / 'spill')}")
            connection.execute(f"ATTACH {literal(draft)} AS draft ({options}); USE draft")
            with noticing_memory():
                yield connection, draft.parent
                connection.execute("CHECKPOINT draft")
        except (duckdb.IOException, duckdb.FatalException, duckdb.TransactionException) as error:
            raise cannot_write(target, str(error).splitlines()[0]) from error


def rows(connection: Connection, query: str, parameters: Sequence[Any] | dict[str, Any] = ()) -> list[dict[str, Any]]:
    result = connection.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def value(connection: Connection, query: str, parameters: Sequence[Any] = ()) -> Any:
    found = connection.execute(query, parameters).fetchall()
    return found[0][0] if found else None
