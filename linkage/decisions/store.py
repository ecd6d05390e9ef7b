"""People's decisions. They cannot be remade, so they have a small SQLite file of their own, written at once."""

import getpass
import shutil
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, fields
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, Self

from linkage.storage.database import sql, sql_names
from linkage.storage.files import replacing
from linkage.storage.sqlite import transaction


class Action(StrEnum):
    ACCEPT = "accept"
    REJECT = "reject"
    NO_MATCH = "no_match"
    SAME = "same"
    DIFFERENT = "different"
    DUPLICATE = "duplicate"
    NOT_DUPLICATE = "not_duplicate"
    ACCEPT_DISCREPANCY = "accept_discrepancy"
    RATE = "rate"


ON_A_LINK = (Action.ACCEPT, Action.REJECT, Action.NO_MATCH)
ON_PUBLICATIONS = (Action.DUPLICATE, Action.NOT_DUPLICATE)
ON_A_PAIR = (Action.SAME, Action.DIFFERENT, *ON_PUBLICATIONS)
# This and its name stand in `decided_by`, for a model that has passed its exam.
LANGUAGE_MODEL = "language model "


def is_a_person(decided_by: str) -> bool:
    return decided_by != "model" and not decided_by.startswith(LANGUAGE_MODEL)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@dataclass(frozen=True, kw_only=True)
class Decision:
    """`title` and `declared_nct_id` are the record's at the time, to notice if it becomes another trial.

    `last_seen` describes the row as of the latest run. `sheet` is shared by answers that came together: it is when
    their review sheet was exported, or when they were ticked on the page.
    `spot_check` is the study of the automatic link that was being checked, if the row was drawn at random.
    What is said of two rows is one decision on each, and those have one `pair`.
    `detail` is the mark of a discrepancy that was accepted, or a `Rating` as JSON, whose `nct_id` is any registration.
    For a language model's decision, it marks what was shown of the row. A spot check of its link has its name there.
    """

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
    last_seen: str = field(default="", compare=False)
    sheet: str = ""
    spot_check: str = ""
    pair: str = ""
    detail: str = ""

    @classmethod
    def of(cls, cells: Mapping[str, Any]) -> Self:
        return cls(**{name: cells[name] for name in COLUMNS if name in cells} | {"action": Action(cells["action"])})

    @property
    def is_by_language_model(self) -> bool:
        return self.decided_by.startswith(LANGUAGE_MODEL)

    @property
    def reference(self) -> str:
        """What a person calls the row by, once it cannot be found."""
        return self.cells_digest[:8]


COLUMNS = [column.name for column in fields(Decision)]
_INSERT = f"INSERT OR IGNORE INTO decisions ({', '.join(COLUMNS)}) VALUES ({', '.join('?' * len(COLUMNS))})"
_ONE = "list_name = ? AND record_key = ? AND decided_at = ? AND action = ? AND nct_id = ?"
_REMEDY = "Move it out of the workspace and run again: the decisions will be restored from the backups and the results."
_UNDO = f"UPDATE decisions SET undone_at = ? WHERE {_ONE} AND undone_at IS NULL"


class DecisionStore:
    """Nothing is ever deleted: a later decision overrides an earlier one, and an undone one is marked."""

    def __init__(self, path: Path) -> None:
        self._path = path

    def add(self, decisions: Sequence[Decision], *, undoing: Sequence[Decision] = ()) -> int:
        """All or none. Returns how many were not there already, where a pair's two halves count as one."""
        with self._transaction() as connection:
            added = [
                one for one in decisions if connection.execute(_INSERT, [getattr(one, n) for n in COLUMNS]).rowcount
            ]
            connection.executemany(_UNDO, [(now(), *_identity(one)) for one in undoing])
            return counted(added)

    def undo(self, decision: Decision) -> None:
        self.add([], undoing=[decision])

    def note_sightings(self, sightings: Mapping[Decision, str]) -> None:
        if changed := [(seen, *_identity(one)) for one, seen in sightings.items() if seen != one.last_seen]:
            with self._transaction() as connection:
                connection.executemany(f"UPDATE decisions SET last_seen = ? WHERE {_ONE}", changed)

    def undone(self) -> list[Decision]:
        return self._where("undone_at IS NOT NULL")

    def copy_to(self, target: Path) -> None:
        with replacing(target) as draft, self._transaction() as connection:
            connection.execute("VACUUM INTO ?", [str(draft)])
            shutil.copymode(self._path, draft)

    def in_force(self, list_name: str | None = None) -> list[Decision]:
        """Oldest first."""
        return self._where("undone_at IS NULL AND list_name = coalesce(?, list_name)", list_name)

    def history(self) -> list[Decision]:
        """Undone ones too."""
        return self._where("true")

    def by_people(self) -> list[Decision]:
        """Undone ones too."""
        return [one for one in self.history() if not one.is_by_language_model]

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
            return [Decision.of(dict(row)) for row in found]

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with transaction(self._path, _REMEDY) as connection:
            connection.row_factory = sqlite3.Row
            _bring_up_to_date(connection)
            yield connection


def counted(decisions: Sequence[Decision]) -> int:
    return len({one.pair or at for at, one in enumerate(decisions)})


def _identity(decision: Decision) -> tuple[str, ...]:
    return decision.list_name, decision.record_key, decision.decided_at, decision.action, decision.nct_id


def _bring_up_to_date(connection: sqlite3.Connection) -> None:
    """Each numbered script runs once, in one transaction with the note that it has."""
    (done,) = connection.execute("PRAGMA user_version").fetchone()
    for number, name in enumerate(sql_names("decisions"), 1):
        if number > done:
            connection.executescript(
                f"BEGIN IMMEDIATE; {sql(f'decisions/{name}')} PRAGMA user_version = {number}; COMMIT"
            )
