"""People's decisions. They cannot be remade, so they have a small SQLite file of their own, written at once."""

import getpass
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field, fields
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from linkage.errors import StorageError
from linkage.workspace.database import sql, sql_names
from linkage.workspace.files import cannot_write


class Action(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    NO_MATCH = "no_match"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True, kw_only=True)
class Decision:
    """`title` and `declared_nct_id` are the record's at the time, to notice if it becomes another trial."""

    list_name: str
    record_id: str
    action: Action
    nct_id: str = ""
    decided_by: str = field(default_factory=getpass.getuser)
    decided_at: str = field(default_factory=now)
    note: str = ""
    title: str
    declared_nct_id: str = ""
    record_key: str
    fingerprint: str
    cells_digest: str

    @classmethod
    def of(cls, cells: Mapping[str, Any]) -> Self:
        return cls(**{name: cells[name] for name in COLUMNS} | {"action": Action(cells["action"])})


COLUMNS = [column.name for column in fields(Decision)]


class DecisionStore:
    """Nothing is ever deleted: a later decision overrides an earlier one, and an undone one is marked."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def add(self, decisions: Sequence[Decision]) -> int:
        """All or none. Returns how many were not there already."""
        statement = f"INSERT OR IGNORE INTO decisions ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))})"
        with self._transaction() as connection:
            return connection.executemany(statement, map(astuple, decisions)).rowcount if decisions else 0

    def undo(self, decision: Decision) -> None:
        with self._transaction() as connection:
            connection.execute(
                "UPDATE decisions SET undone_at = ? WHERE list_name = ? AND record_key = ? AND decided_at = ?",
                (now(), decision.list_name, decision.record_key, decision.decided_at),
            )

    def in_force(self, list_name: str | None = None) -> list[Decision]:
        """Oldest first."""
        return self._where("undone_at IS NULL AND list_name = coalesce(?, list_name)", list_name)

    def history(self) -> list[Decision]:
        """Undone ones too."""
        return self._where("true")

    def migrate(self) -> None:
        if self._path.exists():
            with self._transaction():
                pass

    def _where(self, condition: str, *parameters: str | None) -> list[Decision]:
        if not self._path.exists():
            return []
        with self._transaction() as connection:
            found = connection.execute(
                f"SELECT {', '.join(COLUMNS)} FROM decisions WHERE {condition} ORDER BY decided_at, id", parameters
            )
            return [Decision.of(row) for row in found]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as connection, connection:
                connection.row_factory = sqlite3.Row
                _bring_up_to_date(connection)
                yield connection
        except sqlite3.OperationalError as error:
            raise cannot_write(self._path, str(error)) from error
        except sqlite3.DatabaseError as error:
            raise StorageError(f"{self._path} is damaged: {error}. Restore it from a backup.") from error


def _bring_up_to_date(connection: sqlite3.Connection) -> None:
    """Each numbered script runs once, in one transaction with the note that it has."""
    (done,) = connection.execute("PRAGMA user_version").fetchone()
    for number, name in enumerate(sql_names("decisions"), 1):
        if number > done:
            connection.executescript(
                f"BEGIN IMMEDIATE; {sql(f'decisions/{name}')} PRAGMA user_version = {number}; COMMIT"
            )
