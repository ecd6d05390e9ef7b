"""The workspace's small SQLite files, which are written at once and in place."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from linkage.errors import StorageError
from linkage.storage.audience import limit
from linkage.storage.files import audience_in, cannot_write


@contextmanager
def transaction(path: Path, remedy: str) -> Iterator[sqlite3.Connection]:
    """`remedy` says what to do if the file is damaged."""
    if not path.exists():
        path.touch()
        limit(path, audience_in(path.parent))
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection, connection:
            yield connection
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise cannot_write(path, str(error)) from error
        raise StorageError(f"{path} is damaged: {error}. {remedy}") from error
