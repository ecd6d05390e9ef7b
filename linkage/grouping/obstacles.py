"""What keeps rows apart, in words."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product

from linkage.differences.finding import Difference, contrast
from linkage.differences.statement import Statement
from linkage.grouping.member import Member
from linkage.profiles.lexicon import Lexicon
from linkage.records.numbers import registry_of
from linkage.records.record import Trial
from linkage.records.titles import is_foreign

# Larger groups are copies and papers of one trial, and more of them would say nothing new.
_MOST_WORDINGS = 12
_RELATED = 0.2
_OFFSHOOTS = ("offshoot=extension", "offshoot=substudy")


def clashing_numbers(first: Collection[Member], second: Collection[Member]) -> str:
    """A trial has one number in a registry."""
    mine, theirs = (_by_registry(side) for side in (first, second))
    for registry in sorted(mine.keys() & theirs.keys()):
        if mine[registry].keys().isdisjoint(theirs[registry]):
            return f"{min(mine[registry].values())} and {min(theirs[registry].values())} are two registrations."
    return ""


def is_ruled_out(first: Collection[Member], second: Collection[Member]) -> bool:
    """A person has said that one side's study is not a row of the other side."""
    return any(
        study in one.ruled_out or one.has_no_study
        for side, other in ((first, second), (second, first))
        for study in {linked.nct_id for linked in other if linked.nct_id} - {linked.nct_id for linked in side}
        for one in side
    )


class Wordings:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._statements: dict[Trial, Statement] = {}
        self._found: dict[tuple[Trial, Trial, bool], Difference | None] = {}

    def contradiction(self, first: Collection[Member], second: Collection[Member], *, is_strict: bool = False) -> str:
        """Between any two. Unless `is_strict`, a paper may word its title anew."""
        for one, other in product(_distinct(first), _distinct(second)):
            key = one.record.trial, other.record.trial, is_strict
            if key not in self._found:
                self._found[key] = next(self._differences(*key), None)
            if found := self._found[key]:
                said = [(one, found.mine), (other, found.theirs)][:: 1 if found.mine else -1]
                return (
                    " and ".join(
                        f'{row.name} says "{words}"' if words else f"{row.name} does not" for row, words in said
                    )
                    + "."
                )
        return ""

    def are_unrelated(self, one: Member, other: Member) -> bool:
        """Next to nothing of either title is anywhere in the other row."""
        if not all(row.record.trial.title and not is_foreign(row.record.trial.title) for row in (one, other)):
            return False
        mine, theirs = (self._statement(row.record.trial) for row in (one, other))
        return all(self._share_found(*two) < _RELATED for two in ((mine, theirs), (theirs, mine)))

    def _share_found(self, mine: Statement, theirs: Statement) -> float:
        found, rarity = mine.title_terms & theirs.terms, self._lexicon.rarity
        total = sum(map(rarity, sorted(mine.title_terms)))
        if sum(map(rarity, sorted(found))) < _RELATED * total:
            found |= mine.title_terms.intersection(theirs.prose)
        return sum(map(rarity, sorted(found))) / total if total else 1

    def _differences(self, one: Trial, other: Trial, is_strict: bool) -> Iterator[Difference]:
        if is_foreign(one.title) or is_foreign(other.title) or one.titles == other.titles:
            return
        mine, theirs = (self._statement(replace(t, is_paper=False) if is_strict else t) for t in (one, other))
        yield from contrast(mine, theirs).differences
        yield from (Difference(*found[::-1]) for found in contrast(theirs, mine).differences)
        if one.is_paper or other.is_paper:
            quotes = ((mine.offshoots.get(tag, ""), theirs.offshoots.get(tag, "")) for tag in _OFFSHOOTS)
            yield from (Difference(*two) for two in quotes if any(two) and not all(two))

    def _statement(self, trial: Trial) -> Statement:
        if trial not in self._statements:
            self._statements[trial] = Statement.of(trial, self._lexicon)
        return self._statements[trial]


def _by_registry(members: Collection[Member]) -> dict[str, dict[str, str]]:
    found: dict[str, dict[str, str]] = {}
    for key, number in (both for one in _in_order(members) for both in one.numbers.items()):
        found.setdefault(registry_of(key), {})[key] = number
    return found


def _distinct(members: Collection[Member]) -> list[Member]:
    """Registrations come before papers."""
    by_wording = {(one.record.trial.is_paper, *one.record.trial.titles): one for one in _in_order(members)}
    return [by_wording[wording] for wording in sorted(by_wording)[:_MOST_WORDINGS]]


def _in_order(members: Collection[Member]) -> list[Member]:
    return sorted(members, key=lambda one: one.order)
