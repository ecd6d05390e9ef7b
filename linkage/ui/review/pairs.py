"""Pairs of rows on the review page: showing one, and taking a reviewer's word on it."""

from collections import defaultdict
from typing import Any, NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from linkage.decisions.following import RowFinder
from linkage.decisions.history import owners, row_finder
from linkage.decisions.making import ListRow, make_ruling
from linkage.decisions.store import ON_PUBLICATIONS, Action, Decision
from linkage.errors import InputError
from linkage.groups.grouping import Level
from linkage.results.store import reading
from linkage.storage.database import sql
from linkage.text.normalise import digest, fold
from linkage.ui.fields import citations_beside
from linkage.ui.review.comparison import as_typed, marked_fields
from linkage.ui.review.desk import Desk, StaleError
from linkage.ui.review.opinions import opinion_on

_SETTLED_SHOWN, _MOST_IN_A_GROUP = 50, 30
_SAID = {
    Action.SAME: "one trial",
    Action.DIFFERENT: "two trials",
    Action.DUPLICATE: "one publication",
    Action.NOT_DUPLICATE: "two publications",
}
# The levels at which each answer settles a pair.
_JOINS = {Action.SAME: [Level.TRIAL], Action.DUPLICATE: list(Level)}
_PARTS = {Action.DIFFERENT: list(Level), Action.NOT_DUPLICATE: [Level.PUBLICATION]}
Place = tuple[str, str]  # a list's name, and a record's key


class Pair(NamedTuple):
    question: Level
    reason: str
    rows: list[ListRow]

    @property
    def name(self) -> str:
        rows = sorted((row.list_name, row.record.key, row.record.cells_digest) for row in self.rows)
        return digest(self.question, rows)


class PairDesk:
    """A pair is known by its rows as they were shown, so an answer about rows that have since changed is refused."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._runs: object = None
        self._rows: dict[Place, ListRow] = {}
        self._finders: dict[str, RowFinder] = {}
        self._owners: dict[Decision, ListRow | None] = {}
        # Those that are in no doubt but were offered, by name, and what had been said of each one's rows when shown.
        self._offered: dict[str, Pair] = {}
        self._shown_with: dict[str, list[Decision]] = {}

    def show(self, after: str, by: str, name: str = "") -> dict[str, Any]:
        """The pair with that `name`, or the one that follows the one called `after`, or else the first."""
        waiting = self._waiting()
        names = list(waiting)
        if name and not (name in waiting or name in self._offered):
            raise InputError("Those rows have changed. Open them again from the list.")
        at = (names.index(after) + 1) % len(names) if after in waiting else 0
        return self._shown((self._offered | waiting).get(name or (names[at] if names else "")), names, by)

    def settled(self, words: str) -> list[dict[str, Any]]:
        """The latest first."""
        self._read_lists()
        found = []
        for halves in reversed(self._rulings().values()):
            said, rows = halves[0], self._rows_of(halves)
            titles = [f"{row.record.record_id} {row.record.title}" for row in rows]
            text = fold(" ".join((*titles, said.decided_by, said.decided_at[:10], said.note)))
            if len(rows) == 2 and all(word in text for word in fold(words).split()):
                name = self._offer(Pair(_level_of(said), "", rows))
                found.append({"pair": name, "titles": titles, **_told(said)})
        return found[:_SETTLED_SHOWN]

    def companions(self, list_name: str, key: str) -> dict[str, Any]:
        """A row's trial group, and each other row in it as a pair to look at."""
        self._read_lists()
        with reading(self._desk.workspace) as results:
            rows = results.rows(sql("results/companions"), list_name, key)
        if not rows:
            return {}
        own, *others = rows

        def companion(other: dict[str, Any]) -> dict[str, Any]:
            is_copy = other["publication_group"] == own["publication_group"]
            two = [self._rows[one["list_name"], one["record_key"]] for one in (own, other)]
            pair = Pair(Level.PUBLICATION if is_copy else Level.TRIAL, f"They are joined. {other['reason']}", two)
            facts = {name: other[name] for name in ("list_name", "record_id", "title", "reason")}
            return facts | {"is_copy": is_copy, "pair": self._offer(pair)}

        shown = list(map(companion, others[:_MOST_IN_A_GROUP]))
        return {"name": own["trial_group"], "rows": shown, "more": len(others) - len(shown)}

    def decide(self, name: str, by: str, note: str, *, is_same: bool) -> str:
        """Returns what was said, in words."""
        pair = self._waiting().get(name)
        if (offered := self._offered.get(name)) and self._shown_with.get(name) == self._said_of(offered):
            pair = offered
        if not pair:
            raise StaleError("That pair has been settled, or its rows have changed, since it was shown.")
        action = pair.question.action(is_same=is_same)
        self._desk.board.store.add(make_ruling(pair.rows, action, by=by, note=note))
        self._desk.publish_soon()
        return _SAID[action]

    def undo(self, pair: str, by: str) -> dict[str, Any]:
        """Shows those two rows again, even if other rows now stand for their groups, or they were never in doubt."""
        latest = self._latest(by)
        if not latest or latest[0].pair != pair:
            raise InputError("That is no longer your last decision on a pair.")
        self._desk.board.store.add([], undoing=latest)
        self._desk.publish_now()
        waiting = self._waiting()
        undone = Pair(_level_of(latest[0]), f"You had called these {_SAID[latest[0].action]}.", self._rows_of(latest))
        if len(undone.rows) < 2:
            return self._shown(None, list(waiting), by) | {"reason": "Those rows have left their lists."}
        return self._shown(waiting.get(self._offer(undone), undone), list(waiting), by)

    def _offer(self, pair: Pair) -> str:
        self._offered[pair.name] = pair
        return pair.name

    def _shown(self, pair: Pair | None, waiting: list[str], by: str) -> dict[str, Any]:
        latest = self._latest(by)
        status = {"waiting": len(waiting), "latest": latest[0].pair if latest else None}
        if not pair:
            return status | {"pair": None}
        self._shown_with[pair.name] = self._said_of(pair)
        at, records = waiting.index(pair.name) if pair.name in waiting else 0, [row.record for row in pair.rows]
        other = Level.TRIAL if pair.question == Level.PUBLICATION else Level.PUBLICATION
        fields = marked_fields(as_typed(records[0]), as_typed(records[1]), self._desk.board.registry.lexicon)
        cited = [(name, [(a, False)], [(b, False)]) for name, a, b in citations_beside(*records)]
        return status | {
            "pair": pair.name,
            "question": pair.question,
            "other_question": self._offer(pair._replace(question=other)),
            "before": waiting[at - 1] if at else "",
            "reason": pair.reason,
            "opinion": opinion_on(self._desk.workspace, pair.question, list(_places(pair.rows))),
            "history": list(map(_told, reversed(self._shown_with[pair.name]))),
            "rows": [{"list": row.list_name, "record_id": row.record.record_id} for row in pair.rows],
            "fields": fields[:1] + cited + fields[1:],
        }

    def _latest(self, by: str) -> list[Decision]:
        own = (
            both
            for both in reversed(self._rulings().values())
            if both[0].decided_by.casefold() == by.strip().casefold()
        )
        return next(own, [])

    def _rulings(self) -> dict[str, list[Decision]]:
        """Each one's two halves, the oldest first."""
        rulings = defaultdict(list)
        for half in (one for one in self._desk.board.store.in_force() if one.pair):
            rulings[half.pair].append(half)
        return rulings

    def _said_of(self, pair: Pair) -> list[Decision]:
        return [both[0] for both in self._rulings().values() if _places(self._rows_of(both)) == _places(pair.rows)]

    def _rows_of(self, halves: list[Decision]) -> list[ListRow]:
        for half in halves:
            if half not in self._owners and (finder := self._finders.get(half.list_name)):
                record = owners(finder.records, [half])[half]
                self._owners[half] = ListRow(half.list_name, record, finder) if record else None
        return list(filter(None, map(self._owners.get, halves)))

    def _read_lists(self) -> None:
        with reading(self._desk.workspace) as results:
            if self._runs == (runs := results.rows("SELECT max(run_id) FROM store.runs")):
                return
            self._runs, self._finders = runs, {n: row_finder(results.records(n)) for n in results.list_names()}
        self._owners, self._offered, self._shown_with = {}, {}, {}
        self._rows = {
            (name, record.key): ListRow(name, record, finder)
            for name, finder in self._finders.items()
            for record in finder.records
        }

    def _waiting(self) -> dict[str, Pair]:
        """Without those that the answers of a moment ago have settled, which are not in the results yet."""
        self._read_lists()
        with reading(self._desk.workspace) as results:
            doubts = results.rows(sql("results/pair_sheet"), "", self._desk.list_name)
            published = set(results.frame("SELECT pair FROM store.decisions")["pair"])
            grouped = results.frame("SELECT list_name, record_key, trial_group, publication_group FROM store.groups")
        places, rulings = grouped["list_name", "record_key"].rows(), self._rulings()
        groups = {level: _Groups(dict(zip(places, grouped[f"{level}_group"], strict=True))) for level in Level}
        for name in rulings.keys() - published:
            for level in _JOINS.get(rulings[name][0].action, ()):
                groups[level].join(self._rows_of(rulings[name]))
        settled = {
            (level, groups[level].between(self._rows_of(both)))
            for both in rulings.values()
            for level in _PARTS.get(both[0].action, ())
        }
        waiting = {}
        for doubt in doubts:
            rows = [self._rows[doubt[f"{side}list_name"], doubt[f"{side}record_key"]] for side in ("", "other_")]
            pair = Pair(Level(doubt["question"]), doubt["reason"], rows)
            if len(two := groups[pair.question].between(rows)) > 1 and (pair.question, two) not in settled:
                settled.add((pair.question, two))  # one question for each two groups
                waiting[pair.name] = pair
        return waiting


class _Groups:
    def __init__(self, group_of: dict[Place, str]) -> None:
        self._group_of, self._joined = group_of, DisjointSet(set(group_of.values()))

    def join(self, rows: list[ListRow]) -> None:
        if len(two := self.between(rows)) == 2:
            self._joined.merge(*two)

    def between(self, rows: list[ListRow]) -> frozenset[str]:
        return frozenset(self._joined[self._group_of[place]] for place in _places(rows))


def _places(rows: list[ListRow]) -> set[Place]:
    return {(row.list_name, row.record.key) for row in rows}


def _level_of(decision: Decision) -> Level:
    return Level.PUBLICATION if decision.action in ON_PUBLICATIONS else Level.TRIAL


def _told(decision: Decision) -> dict[str, str]:
    return {"said": _SAID[decision.action], "by": decision.decided_by, "at": decision.decided_at, "note": decision.note}
