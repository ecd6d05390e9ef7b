"""Every row as it stands now. Runs, syncs and other people change it while the page is open."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from linkage.decisions.history import DecisionHistory, histories
from linkage.decisions.safekeeping import restored_store
from linkage.decisions.store import Decision
from linkage.documents.record import Record
from linkage.errors import InputError
from linkage.judge.candidate import Candidate
from linkage.judge.model import Thresholds
from linkage.links.settling import settle
from linkage.links.verdict import IdStatus, Verdict, decide
from linkage.registries.build import open_registry
from linkage.results.store import Results, reading
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest, fold


@dataclass(eq=False)
class Row:
    """`by_model` is the verdict before any person's decision, and `verdict` the one after."""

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
        return fold(" ".join((record.record_id, record.title, *record.cells.values())))

    @cached_property
    def draw(self) -> str:
        """Its place in a random order that is the same for everyone, every day."""
        return digest("spot check", self.list_name, self.record.key)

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
        self._numbers: dict[tuple[str, str], int] = {}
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
        for row in rows:
            row.number = self._numbers.setdefault((row.list_name, row.record.key), len(self._numbers))
        self.rows = {row.number: row for row in rows}

    def _apply(self, name: str, decisions: list[Decision]) -> None:
        decided = histories(self.records(name), decisions)
        known = self.registry.current_ids({nct_id for history in decided.values() for nct_id in history.nct_ids})
        for row in self.lists[name]:
            history = decided.get(row.record.key, DecisionHistory())
            if history != row.history or name not in self.decisions:
                facts = row.record, row.candidates, row.thresholds, history, known
                row.history, row.verdict = history, settle(*facts) if history.decisions else row.by_model
        self.decisions[name] = decisions


def _rows_of(results: Results, name: str) -> list[Row]:
    records, thresholds = results.records(name), results.thresholds(name)
    candidates = results.candidates(name, [record.key for record in records])
    facts = [(record, candidates[record.key], thresholds[record.document.kind]) for record in records]
    return [Row(name, *one, verdict, verdict) for one in facts for verdict in [decide(*one)]]


def _mark(path: Path) -> tuple[int, int] | None:
    """These files are replaced, never edited."""
    return ((stat := path.stat()).st_ino, stat.st_mtime_ns) if path.exists() else None
