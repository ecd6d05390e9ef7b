"""Doubtful pairs on the review page: showing one, and taking a reviewer's word on it."""

from typing import Any

from linkage.errors import InputError
from linkage.results.deciding import ListRow, make_ruling
from linkage.results.store import reading
from linkage.review.comparison import rows_side_by_side
from linkage.review.desk import Desk, StaleError
from linkage.text.normalise import digest
from linkage.verdicts.following import RowFinder
from linkage.verdicts.history import owners, row_finder
from linkage.workspace.database import sql
from linkage.workspace.decisions import Action, Decision


class PairDesk:
    """A pair is known by its rows as they were shown, so an answer about rows that have since changed is refused."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._runs: object = None
        self._finders: dict[str, RowFinder] = {}

    def show(self, after: str, by: str) -> dict[str, Any]:
        """The pair that follows the one called `after`, or else the first."""
        waiting, latest = self._waiting(), self._latest(by)
        names = list(waiting)
        status = {"waiting": len(names), "latest": latest[0].pair if latest else None}
        if not names:
            return status | {"pair": None}
        at = (names.index(after) + 1) % len(names) if after in waiting else 0
        reason, rows = waiting[names[at]]
        return status | {
            "pair": names[at],
            "before": names[at - 1] if at else "",
            "reason": reason,
            "rows": [{"list": row.list_name, "record_id": row.record.record_id} for row in rows],
            "fields": rows_side_by_side(rows[0].record, rows[1].record, self._desk.board.registry.lexicon),
        }

    def decide(self, name: str, action: Action, by: str, note: str) -> None:
        if not (found := self._waiting().get(name)):
            raise StaleError("That pair has been settled, or its rows have changed, since it was shown.")
        self._desk.board.store.add(make_ruling(found[1], action, by=by, note=note))
        self._desk.publish_soon()

    def undo(self, pair: str, by: str) -> None:
        latest = self._latest(by)
        if not latest or latest[0].pair != pair:
            raise InputError("That is no longer your last decision on a pair.")
        self._desk.board.store.add([], undoing=latest)
        self._desk.publish_now()

    def _latest(self, by: str) -> list[Decision]:
        own = [one for one in self._halves() if one.decided_by.casefold() == by.strip().casefold()]
        return [one for one in own if one.pair == own[-1].pair]

    def _halves(self) -> list[Decision]:
        return [one for one in self._desk.board.store.in_force() if one.pair]

    def _waiting(self) -> dict[str, tuple[str, list[ListRow]]]:
        """Without those that were decided a moment ago, and are not in the results yet."""
        with reading(self._desk.workspace) as results:
            pairs = results.rows(sql("results/pair_sheet"), "", self._desk.list_name)
            if not pairs:
                return {}
            published = set(results.frame("SELECT pair FROM store.decisions")["pair"])
            if self._runs != (runs := results.rows("SELECT max(run_id) FROM store.runs")):
                self._runs, self._finders = runs, {n: row_finder(results.records(n)) for n in results.list_names()}
        fresh: dict[str, set[tuple[str, str]]] = {}
        for half in (one for one in self._halves() if one.pair not in published and one.list_name in self._finders):
            if row := owners(self._finders[half.list_name].records, [half])[half]:
                fresh.setdefault(half.pair, set()).add((half.list_name, row.key))
        by_key = {(name, record.key): record for name, finder in self._finders.items() for record in finder.records}
        waiting = {}
        for pair in pairs:
            places = [(pair[f"{side}list_name"], pair[f"{side}record_key"]) for side in ("", "other_")]
            if set(places) not in fresh.values():
                rows = [ListRow(place[0], by_key[place], self._finders[place[0]]) for place in places]
                waiting[digest(places, [row.record.cells_digest for row in rows])] = pair["reason"], rows
        return waiting
