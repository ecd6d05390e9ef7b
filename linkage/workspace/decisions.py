"""People's decisions. They cannot be remade, so they have a small SQLite file of their own, written at once."""

import getpass
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field, fields
from datetime import UTC, datetime
from pathlib import Path

from linkage.errors import StorageError
from linkage.workspace.database import sql
from linkage.workspace.files import cannot_write

ACCEPT, REJECT, NO_MATCH = ACTIONS = ("accept", "reject", "no_match")


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True, kw_only=True)
class Decision:
    """`title` and `declared_nct_id` are the record's at the time, to notice if it becomes another trial."""

    list_name: str
    record_id: str
    action: str
    nct_id: str = ""
    decided_by: str = field(default_factory=getpass.getuser)
    decided_at: str = field(default_factory=now)
    note: str = ""
    title: str
    declared_nct_id: str = ""
    record_key: str
    fingerprint: str
    cells_digest: str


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

    def standing(self, list_name: str | None = None) -> list[Decision]:
        """Oldest first."""
        return self._where("undone_at IS NULL AND list_name = coalesce(?, list_name)", list_name)

    def history(self) -> list[Decision]:
        """Undone ones too."""
        return self._where("true")

    def _where(self, condition: str, *parameters: str | None) -> list[Decision]:
        if not self._path.exists():
            return []
        with self._transaction() as connection:
            found = connection.execute(
                f"SELECT {', '.join(COLUMNS)} FROM decisions WHERE {condition} ORDER BY decided_at, id", parameters
            )
            return [Decision(**dict(zip(COLUMNS, row, strict=True))) for row in found]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as connection, connection:
                connection.execute(sql("decisions"))
                yield connection
        except sqlite3.OperationalError as error:
            raise cannot_write(self._path, str(error)) from error
        except sqlite3.DatabaseError as error:
            raise StorageError(f"{self._path} is damaged: {error}. Restore it from a backup.") from error
