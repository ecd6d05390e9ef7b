"""Telling a damaged DuckDB file from any other failure. DuckDB checks a block only when it reads it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb

from linkage.errors import BusyError, StorageError
from linkage.storage.database import OutOfMemoryError, identifier, noticing_memory, read_only, rows

# Damage can come out as any of DuckDB's errors, and through Arrow as an OSError. These ones are the query's own fault.
_QUERY_FAULTS = (duckdb.ParserException, duckdb.BinderException, duckdb.CatalogException, duckdb.DataError)
_ADVICE = {
    "registry": "Pass a dump with --aact to make it again, or delete it and run `trial-link sync`.",
    "results": "Restore it from a backup, or delete it and run `trial-link match` again. "
    "People's decisions are kept elsewhere, and are safe.",
}


class DamagedFileError(StorageError):
    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(f"{path} is damaged ({cause}). {_ADVICE[path.stem]}")
        self.path = path


@contextmanager
def noticing_damage(*paths: Path) -> Iterator[None]:
    """The files are read through only after something has failed, so this costs a good run nothing."""
    try:
        with noticing_memory():
            yield
    except (DamagedFileError, OutOfMemoryError, *_QUERY_FAULTS):
        raise
    except (duckdb.Error, OSError, StorageError):
        for path in filter(Path.exists, paths):
            check_whole(path)
        raise


def check_whole(path: Path) -> None:
    path.open("rb").close()  # a file that may not be read is not damaged
    try:
        with noticing_memory(), read_only(path) as connection:
            for table in rows(connection, "FROM duckdb_tables() WHERE database_name = current_database()"):
                name = f"{identifier(table['schema_name'])}.{identifier(table['table_name'])}"
                connection.execute(f"SELECT max(hash(COLUMNS(*))) FROM {name}").fetchall()
    except duckdb.Error as error:
        if "Could not set lock" in str(error):
            raise BusyError(f"Another program has {path} open for writing. Close it, then run again.") from error
        raise DamagedFileError(path, str(error).splitlines()[0]) from error
