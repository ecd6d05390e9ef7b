"""Every row as it stands now. Runs, syncs and other people change it while the page is open."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from pathlib import Path

from linkage.decisions.history import DecisionHistory, histories
from linkage.decisions.safekeeping import restored_store
from linkage.decisions.store import Decision
from linkage.documents.record import WHOLE_TEXT, Record
from linkage.errors import InputError
from linkage.judge.candidate import Candidate
from linkage.judge.model import Thresholds
from linkage.links.settling import settle
from linkage.links.verdict import IdStatus, Verdict, decide
from linkage.registries.build import open_registry
from linkage.results.store import Results, reading
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest, fold

_DIGITS = 8


@dataclass(eq=False)
class Row:
    """`by_model` is the verdict before any person's decision, and `verdict` the one after.

    `identity` is its list, its title and its place among the rows of that title. Renumbering leaves it as it was.
    """

    identity: str
    list_name: str
    record: Record
    candidates: list[Candidate]
    thresholds: Thresholds
    by_model: Verdict
    verdict: Verdict
    history: DecisionHistory = field(default_factory=DecisionHistory)
    number: int = 0

    @cached_property
    def text(self) -> str:
        record = self.record
        return fold(
            " ".join(
                (
                    record.record_id,
                    record.title,
                    *(cell for header, cell in record.cells.items() if header != WHOLE_TEXT),
                )
            )
        )

    @cached_property
    def draw(self) -> str:
        """Its place in a random order that is the same for everyone, every day."""
        return digest("spot check", self.list_name, self.record.key)

    @property
    def id_status(self) -> IdStatus:
        """An ID with a digit too few names another trial only once it is padded with a zero."""
        is_mistyped = not any(len(one.digits) == _DIGITS for one in self.record.declared)
        status = self.verdict.id_status
        return IdStatus.UNKNOWN if status == IdStatus.CONFLICT and is_mistyped else status

    @property
    def urgency(self) -> tuple[bool, float]:
        return self.by_model.id_status != IdStatus.CONFLICT, -(self.by_model.probability or 0)


class Board:
    """A row keeps its `number` while the server runs, whatever happens to its list."""

    def __init__(self, workspace: Workspace, list_name: str | None) -> None:
        self._workspace, self._only = workspace, list_name
        self.store = restored_store(workspace)
        self._marks = {workspace.registry: _mark(workspace.registry)}
        self.registry = open_registry(workspace)
        self.lists: dict[str, list[Row]] = {}
        self.decisions: dict[str, list[Decision]] = {}
        self._runs: dict[str, object] = {}
        self._new_numbers = count()
        self.rows: dict[int, Row] = {}
        self.refresh()

    def refresh(self) -> None:
        """Reads only what has changed."""
        if self._has_changed(self._workspace.registry):
            registry = open_registry(self._workspace)
            self.registry.close()
            self.registry, self.decisions = registry, {}
        if self._has_changed(self._workspace.results):
            with reading(self._workspace) as results:
                self._read_new_runs(results)
        in_force = defaultdict(list)
        for decision in self.store.in_force(self._only):
            in_force[decision.list_name].append(decision)
        for name in self.lists:
            if in_force[name] != self.decisions.get(name):
                self._apply(name, in_force[name])

    def row(self, number: int) -> Row:
        if number not in self.rows:
            raise InputError("That row is not on the list any more.")
        return self.rows[number]

    def records(self, list_name: str) -> list[Record]:
        return [row.record for row in self.lists[list_name]]

    def others_linked_to(self, nct_id: str, row: Row) -> list[str]:
        linked = (one for one in self.lists[row.list_name] if one.verdict.nct_id == nct_id and one is not row)
        return [one.record.record_id for one in linked]

    def _has_changed(self, path: Path) -> bool:
        before, self._marks[path] = self._marks.get(path), _mark(path)
        return before != self._marks[path]

    def _read_new_runs(self, results: Results) -> None:
        runs = {name: results.latest_run(name) for name in results.list_names() if self._only in (None, name)}
        new = [name for name, run in runs.items() if run != self._runs.get(name)]
        self.lists = {name: _rows_of(results, name) if name in new else self.lists[name] for name in runs}
        self.decisions = {name: applied for name, applied in self.decisions.items() if name not in new}
        self._runs = dict(runs)
        rows = [row for rows in self.lists.values() for row in rows]
        rows.sort(key=lambda row: (row.by_model.decision != "review", row.urgency))
        identities, known = {row.identity for row in rows}, {row.identity: n for n, row in self.rows.items()}
        retitled = {
            (row.list_name, row.record.key): n for n, row in self.rows.items() if row.identity not in identities
        }
        for row in rows:
            number = known.get(row.identity, retitled.get((row.list_name, row.record.key)))
            row.number = next(self._new_numbers) if number is None else number
        self.rows = {row.number: row for row in rows}

    def _apply(self, name: str, decisions: list[Decision]) -> None:
        decided = histories(self.records(name), decisions)
        known = self.registry.current_ids({nct_id for history in decided.values() for nct_id in history.nct_ids})
        for row in self.lists[name]:
            history = decided.get(row.record.key, DecisionHistory())
            if history != row.history or name not in self.decisions:
                facts = row.record, row.candidates, row.thresholds, history, known
                is_decided = history.decisions or history.by_language_model
                row.history, row.verdict = history, settle(*facts) if is_decided else row.by_model
        self.decisions[name] = decisions


def _rows_of(results: Results, name: str) -> list[Row]:
    records, thresholds = results.records(name), results.thresholds(name)
    candidates = results.candidates(name, [record.key for record in records])
    rows, titles = [], Counter[str]()
    for record in records:
        titles[record.title] += 1
        facts = record, candidates[record.key], thresholds[record.document.kind]
        verdict = decide(*facts)
        rows.append(Row(digest(name, record.title, titles[record.title]), name, *facts, verdict, verdict))
    return rows


def _mark(path: Path) -> tuple[int, int] | None:
    """These files are replaced, never edited."""
    return ((stat := path.stat()).st_ino, stat.st_mtime_ns) if path.exists() else None
