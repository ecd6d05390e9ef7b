"""Every reply that a model has given, by the content of its request, so that nothing is asked twice."""

import logging
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from linkage.storage.sqlite import transaction
from linkage.storage.workspace import Workspace

log = logging.getLogger(__name__)

_TABLE = """CREATE TABLE IF NOT EXISTS replies (
    model TEXT, request TEXT, served_as TEXT, content TEXT, PRIMARY KEY (model, request)
)"""


class Reply(NamedTuple):
    """`served_as` is the name that the server gave for the model, which need not be the one that was asked for."""

    served_as: str
    content: str


class Replies:
    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.replies

    def of(self, model: str) -> dict[str, str]:
        with self._transaction() as connection:
            return dict(connection.execute("SELECT request, content FROM replies WHERE model = ?", [model]))

    def latest_model(self) -> str | None:
        with self._transaction() as connection:
            return next(
                iter(connection.execute("SELECT model FROM replies ORDER BY rowid DESC").fetchone() or ()), None
            )

    def add(self, model: str, replies: Mapping[str, Reply]) -> None:
        """Another model under the same name must not inherit the exam."""
        with self._transaction() as connection:
            for name in {one.served_as for one in replies.values()} - {""}:
                stale = "DELETE FROM replies WHERE model = ? AND served_as NOT IN (?, '')"
                if connection.execute(stale, [model, name]).rowcount:
                    log.warning("The model called %s is now %s, so its earlier replies are dropped.", model, name)
            rows = [(model, request, *reply) for request, reply in replies.items()]
            connection.executemany("INSERT OR REPLACE INTO replies VALUES (?, ?, ?, ?)", rows)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with transaction(self._path, "Delete it, and everything will be asked again.") as connection:
            connection.execute(_TABLE)
            yield connection
