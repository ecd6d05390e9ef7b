"""What keeps rows apart, in words."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import product

from linkage.differences.finding import Difference, contrast
from linkage.differences.statement import Statement
from linkage.grouping.group import Group
from linkage.grouping.member import Member, telling_terms
from linkage.institution.people import people_in
from linkage.profiles.lexicon import Lexicon
from linkage.records.record import Trial
from linkage.records.titles import is_foreign
from linkage.text.words import stems

_RELATED = 0.2
_SERIAL = 2
_SHORT_TITLE = 6
_SINGLING_OUT = frozenset(("sponsor", "acronym", "protocol number"))
_OFFSHOOTS = ("offshoot=extension", "offshoot=substudy")


def clashing_numbers(first: Group, second: Group) -> str:
    """A trial has one number in a registry."""
    mine, theirs = first.numbers, second.numbers
    for registry in sorted(mine.keys() & theirs.keys()):
        if mine[registry].keys().isdisjoint(theirs[registry]):
            return f"{min(mine[registry].values())} and {min(theirs[registry].values())} are two registrations."
    return ""


def signs_of_siblings(one: Member, other: Member, agreements: Collection[str]) -> str:
    """Sibling trials may have one title, so these outweigh a likeness, though not a shared registry number."""
    for mine, theirs in product(*(sorted(a.protocols - b.protocols) for a, b in ((one, other), (other, one)))):
        if len(mine) == len(theirs) and mine[:-_SERIAL] == theirs[:-_SERIAL]:
            return f"their protocol numbers are {mine} and {theirs}."
    for row, linked in ((one, other), (other, one)):
        if linked.nct_id and row.leans_to not in (None, linked.nct_id) and not row.differs:
            return f"{row.name} is likelier to be {row.leans_to} than {linked.nct_id}."
    trials = one.record.trial, other.record.trial
    is_short = min(len(telling_terms(stems(trial.title))) for trial in trials) <= _SHORT_TITLE
    if is_short and all(trial.sponsor for trial in trials) and _SINGLING_OUT.isdisjoint(agreements):
        return "their sponsors differ, and many trials could have so short a title."
    first, second = ({name for person in people_in(t.investigator) for name in person.surnames} for t in trials)
    are_by_others = all(trial.is_paper for trial in trials) and first and second and first.isdisjoint(second)
    return "they have no author in common." if are_by_others else ""


class Wordings:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._statements: dict[Trial, Statement] = {}
        self._found: dict[tuple[Trial, Trial, bool], Difference | None] = {}

    def contradiction(self, first: Group, second: Group, *, is_strict: bool = False) -> str:
        """Between any two. Unless `is_strict`, a paper may word its title anew."""
        for side, others in ((first, second), (second, first)):
            for row in (side.differing[study] for study in sorted(others.links) if study in side.differing):
                return f"{row.name} differs from {row.leans_to}, as its own reason says."
        for one, other in product(first.wordings, second.wordings):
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

    def unrelated(self, one: Member, other: Member) -> str:
        """Next to nothing of either title is anywhere in the other row."""
        trials = one.record.trial, other.record.trial
        if trials[0].title == trials[1].title or not all(
            trial.title and not is_foreign(trial.title) for trial in trials
        ):
            return ""
        mine, theirs = map(self._statement, trials)
        are_related = _is_partly_in(mine, theirs) or _is_partly_in(theirs, mine)
        return "" if are_related else "their titles have next to nothing in common."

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


def _is_partly_in(mine: Statement, theirs: Statement) -> bool:
    telling = telling_terms(mine.title_terms)
    enough = _RELATED * len(telling)
    return len(telling & theirs.terms) >= enough or len(telling & {*theirs.terms, *theirs.prose}) >= enough
