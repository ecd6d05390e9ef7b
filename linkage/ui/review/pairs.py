"""Doubtful pairs on the review page: showing one, and taking a reviewer's word on it."""

from collections import defaultdict
from typing import Any, NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from linkage.decisions.following import RowFinder
from linkage.decisions.history import owners, row_finder
from linkage.decisions.making import ListRow, make_ruling
from linkage.decisions.store import Action, Decision
from linkage.errors import InputError
from linkage.results.store import reading
from linkage.storage.database import sql
from linkage.text.normalise import digest
from linkage.ui.review.comparison import as_typed, marked_fields
from linkage.ui.review.desk import Desk, StaleError


class Pair(NamedTuple):
    reason: str
    rows: list[ListRow]

    @property
    def name(self) -> str:
        return digest(sorted((row.list_name, row.record.key, row.record.cells_digest) for row in self.rows))


class PairDesk:
    """A pair is known by its rows as they were shown, so an answer about rows that have since changed is refused."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._runs: object = None
        self._finders: dict[str, RowFinder] = {}
        self._owners: dict[Decision, ListRow | None] = {}
        # By name, each with the decisions as its undoing left them. It may be answered while they stay so.
        self._reopened: dict[str, tuple[Pair, list[Decision]]] = {}

    def show(self, after: str, by: str) -> dict[str, Any]:
        """The pair that follows the one called `after`, or else the first."""
        waiting = self._waiting()
        names = list(waiting)
        at = (names.index(after) + 1) % len(names) if after in waiting else 0
        return self._shown(waiting[names[at]] if names else None, names, by)

    def decide(self, name: str, action: Action, by: str, note: str) -> None:
        pair = self._waiting().get(name)
        if (reopened := self._reopened.get(name)) and reopened[1] == self._halves():
            pair = reopened[0]
        if not pair:
            raise StaleError("That pair has been settled, or its rows have changed, since it was shown.")
        self._desk.board.store.add(make_ruling(pair.rows, action, by=by, note=note))
        self._desk.publish_soon()

    def undo(self, pair: str, by: str) -> dict[str, Any]:
        """Shows those two rows again, even if other rows now stand for their groups, or they were never in doubt."""
        latest = self._latest(by)
        if not latest or latest[0].pair != pair:
            raise InputError("That is no longer your last decision on a pair.")
        self._desk.board.store.add([], undoing=latest)
        self._desk.publish_now()
        waiting = self._waiting()
        undone = Pair(f"You had called these {latest[0].action}.", self._rows_of(latest))
        if len(undone.rows) < 2:
            return self._shown(None, list(waiting), by) | {"reason": "Those rows have left their lists."}
        self._reopened[undone.name] = undone, self._halves()
        return self._shown(waiting.get(undone.name, undone), list(waiting), by)

    def _shown(self, pair: Pair | None, waiting: list[str], by: str) -> dict[str, Any]:
        latest = self._latest(by)
        status = {"waiting": len(waiting), "latest": latest[0].pair if latest else None}
        if not pair:
            return status | {"pair": None}
        at = waiting.index(pair.name) if pair.name in waiting else 0
        return status | {
            "pair": pair.name,
            "before": waiting[at - 1] if at else "",
            "reason": pair.reason,
            "rows": [{"list": row.list_name, "record_id": row.record.record_id} for row in pair.rows],
            "fields": marked_fields(
                as_typed(pair.rows[0].record), as_typed(pair.rows[1].record), self._desk.board.registry.lexicon
            ),
        }

    def _latest(self, by: str) -> list[Decision]:
        own = [one for one in self._halves() if one.decided_by.casefold() == by.strip().casefold()]
        return [one for one in own if one.pair == own[-1].pair]

    def _halves(self) -> list[Decision]:
        return [one for one in self._desk.board.store.in_force() if one.pair]

    def _rows_of(self, halves: list[Decision]) -> list[ListRow]:
        for half in halves:
            if half not in self._owners and (finder := self._finders.get(half.list_name)):
                record = owners(finder.records, [half])[half]
                self._owners[half] = ListRow(half.list_name, record, finder) if record else None
        return list(filter(None, map(self._owners.get, halves)))

    def _waiting(self) -> dict[str, Pair]:
        """Without those that the answers of a moment ago have settled, which are not in the results yet."""
        with reading(self._desk.workspace) as results:
            doubts = results.rows(sql("results/pair_sheet"), "", self._desk.list_name)
            published = set(results.frame("SELECT pair FROM store.decisions")["pair"])
            grouped = results.frame("SELECT list_name, record_key, trial_group FROM store.grouped").rows()
            if self._runs != (runs := results.rows("SELECT max(run_id) FROM store.runs")):
                self._runs, self._finders = runs, {n: row_finder(results.records(n)) for n in results.list_names()}
                self._owners, self._reopened = {}, {}
        by_key = {(name, record.key): record for name, finder in self._finders.items() for record in finder.records}
        groups, pairs = _Groups({(name, key): group for name, key, group in grouped}), []
        for doubt in doubts:
            places = [(doubt[f"{side}list_name"], doubt[f"{side}record_key"]) for side in ("", "other_")]
            pairs.append(Pair(doubt["reason"], [ListRow(p[0], by_key[p], self._finders[p[0]]) for p in places]))
        rulings = defaultdict(list)
        for half in self._halves():
            rulings[half.pair].append(half)
        apart = []
        for name, halves in rulings.items():
            if halves[0].action == Action.DIFFERENT:
                apart.append(self._rows_of(halves))
            elif name not in published:
                groups.join(self._rows_of(halves))
        settled, waiting = set(map(groups.between, apart)), {}
        for pair in pairs:
            if len(two := groups.between(pair.rows)) > 1 and two not in settled:
                settled.add(two)  # one question for each two groups
                waiting[pair.name] = pair
        return waiting


class _Groups:
    def __init__(self, group_of: dict[tuple[str, str], str]) -> None:
        self._group_of, self._joined = group_of, DisjointSet(set(group_of.values()))

    def join(self, rows: list[ListRow]) -> None:
        if len(two := self.between(rows)) == 2:
            self._joined.merge(*two)

    def between(self, rows: list[ListRow]) -> frozenset[str]:
        return frozenset(self._joined[self._group_of[row.list_name, row.record.key]] for row in rows)
