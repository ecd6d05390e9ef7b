"""Joining rows into trials, the surest grounds first. A wrong merge hides a trial, so a doubt goes to a person."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from scipy.cluster.hierarchy import DisjointSet

from linkage.grouping.likeness import Likeness
from linkage.grouping.member import Member
from linkage.grouping.obstacles import Wordings, clashing_numbers, is_ruled_out
from linkage.grouping.rulings import Ruling
from linkage.profiles.lexicon import Lexicon
from linkage.verdicts.reasons import in_series

CONFIDENT = 0.8
# What one pair needs, to join two groups that each have several rows.
_SURE = 0.97
# A number that more trials than this all give is a placeholder.
_MOST_TRIALS_WITH_A_NUMBER = 5


class Doubt(NamedTuple):
    first: Member
    second: Member
    chance: float | None
    reason: str


class Grouping(NamedTuple):
    """`reasons` say what first joined each row to another."""

    groups: list[list[Member]]
    reasons: dict[Member, str]
    doubts: list[Doubt]


def group_rows(
    members: Sequence[Member], likenesses: Sequence[Likeness], rulings: Sequence[Ruling], lexicon: Lexicon
) -> Grouping:
    """`rulings` are the latest first, and an earlier one that disagrees gives way."""
    members = sorted(members, key=lambda one: one.order)
    joiner = _Joiner(members, Wordings(lexicon))
    for ruling in rulings:
        joiner.obey(ruling)
    joiner.by_keys(lambda one: filter(None, [one.nct_id]), joiner.same_link)
    joiner.by_keys(lambda one: one.own_numbers, joiner.same_registration)
    joiner.by_keys(lambda one: one.publications, joiner.same_paper)
    joiner.by_keys(lambda one: one.numbers, joiner.same_number)
    joiner.by_likeness(likenesses)
    return joiner.result()


class _Joiner:
    def __init__(self, members: Sequence[Member], wordings: Wordings) -> None:
        self._members, self._wordings, self._sets = members, wordings, DisjointSet(members)
        self._apart: defaultdict[Member, list[Member]] = defaultdict(list)
        self._reasons: dict[Member, str] = {}
        self._doubts: list[Doubt] = []

    def obey(self, ruling: Ruling) -> None:
        one, other = ruling.first, ruling.second
        if not ruling.is_same and not self._sets.connected(one, other):
            self._apart[one].append(other)
            self._apart[other].append(one)
        elif ruling.is_same and not self._are_parted(one, other):
            self._join(one, other, f"Called the same as {{}} by {_literal(ruling.by)}.")

    def by_keys(
        self, keys_of: Callable[[Member], Iterable[str]], judge: Callable[[Member, Member, str], tuple[str, str]]
    ) -> None:
        """`judge` gives the grounds for joining two rows that share a key, and any obstacle."""
        holders = defaultdict(list)
        for one in self._members:
            for key in keys_of(one):
                holders[key].append(one)
        for key in sorted(holders):
            firsts: list[Member] = []
            doubts = []
            for one in sorted(holders[key], key=lambda one: (one.record.trial.is_paper, key not in one.own_numbers)):
                for first in firsts[:_MOST_TRIALS_WITH_A_NUMBER]:
                    if self._is_open(one, first):
                        grounds, obstacle = judge(one, first, key)
                        if obstacle:
                            doubts.append(Doubt(first, one, None, f"{grounds.format(first.name)} But {obstacle}"))
                        else:
                            self._join(one, first, grounds)
                    if self._sets.connected(one, first):
                        break
                else:
                    firsts.append(one)
            self._doubts += (
                [doubt for doubt in doubts if doubt.first is firsts[0]]
                if len(firsts) > _MOST_TRIALS_WITH_A_NUMBER
                else doubts
            )

    def same_link(self, one: Member, other: Member, nct_id: str) -> tuple[str, str]:
        return f"Links to {nct_id}, as {{}} does.", ""

    def same_registration(self, one: Member, other: Member, key: str) -> tuple[str, str]:
        return f"Is a copy of {one.numbers[key]}, as {{}} is.", clashing_numbers(*self._groups(one, other))

    def same_paper(self, one: Member, other: Member, key: str) -> tuple[str, str]:
        """All the abstracts of a conference may have one DOI."""
        pmids = [{key for key in row.publications if key.startswith("PMID:")} for row in (one, other)]
        are_papers = one.record.trial.is_paper and other.record.trial.is_paper
        is_doubtful = not pmids[0] & pmids[1] and (
            all(pmids) or (are_papers and self._wordings.are_unrelated(one, other))
        )
        obstacle = "they seem to be two papers." if is_doubtful else clashing_numbers(*self._groups(one, other))
        return f"Shares {_literal(key)} with {{}}.", obstacle

    def same_number(self, one: Member, other: Member, key: str) -> tuple[str, str]:
        groups = self._groups(one, other)
        obstacle = clashing_numbers(*groups) or self._wordings.contradiction(*groups)
        if not obstacle and self._wordings.are_unrelated(one, other):
            obstacle = "their titles have next to nothing in common."
        return f"Shares {one.numbers[key]} with {{}}.", obstacle

    def by_likeness(self, likenesses: Sequence[Likeness]) -> None:
        at = {one.place: one for one in self._members}
        pairs = [(at[one.first], at[one.second], one) for one in likenesses if one.first in at and one.second in at]
        pairs.sort(key=lambda pair: (-pair[2].chance, pair[0].order, pair[1].order))
        confident = Counter(self._between(a, b) for a, b, likeness in pairs if likeness.chance >= CONFIDENT)
        support = {likeness.first + likeness.second: confident[self._between(a, b)] for a, b, likeness in pairs}
        for one, other, likeness in pairs:
            if not self._is_open(one, other):
                continue
            groups = self._groups(one, other)
            agreed = f"in {in_series(likeness.agreements)}" if likeness.agreements else "in some words"
            differs = self._wordings.contradiction([one], [other], is_strict=True)
            obstacle = differs or clashing_numbers(*groups) or self._wordings.contradiction(*groups)
            is_lone = min(map(len, groups)) > 1 and support[likeness.first + likeness.second] == 1
            is_confident = likeness.chance >= (_SURE if is_lone else CONFIDENT)
            if is_confident and not obstacle:
                self._join(one, other, f"Agrees with {{}} {agreed}.")
            elif likeness.chance >= CONFIDENT or not (differs or obstacle):
                doubt = f". But {obstacle}" if obstacle else ", which is not enough to be sure."
                self._doubts.append(Doubt(one, other, likeness.chance, f"They agree {agreed}{doubt}"))

    def result(self) -> Grouping:
        groups = [sorted(group, key=lambda one: one.order) for group in self._sets.subsets()]
        return Grouping(groups, self._reasons, list(self._open_doubts()))

    def _open_doubts(self) -> Iterator[Doubt]:
        """One for each two groups. The registry has settled those that link to two of its studies."""
        seen = set()
        for doubt in self._doubts:
            two = doubt.first, doubt.second
            are_linked = all(any(one.nct_id for one in group) for group in self._groups(*two))
            if self._is_open(*two) and self._between(*two) not in seen and not (are_linked and doubt.chance):
                seen.add(self._between(*two))
                yield doubt

    def _is_open(self, one: Member, other: Member) -> bool:
        """Neither joined yet, nor kept apart by a person."""
        if self._sets.connected(one, other) or self._are_parted(one, other):
            return False
        return not is_ruled_out(*self._groups(one, other))

    def _are_parted(self, one: Member, other: Member) -> bool:
        smaller, larger = sorted((one, other), key=self._sets.subset_size)
        parted = (apart for row in self._sets.subset(smaller) for apart in self._apart.get(row, ()))
        return any(self._sets.connected(apart, larger) for apart in parted)

    def _between(self, one: Member, other: Member) -> frozenset[Member]:
        return frozenset((self._sets[one], self._sets[other]))

    def _groups(self, one: Member, other: Member) -> tuple[set[Member], set[Member]]:
        return self._sets.subset(one), self._sets.subset(other)

    def _join(self, one: Member, other: Member, grounds: str) -> None:
        self._sets.merge(one, other)
        self._reasons.setdefault(one, grounds.format(other.name))
        self._reasons.setdefault(other, grounds.format(one.name))


def _literal(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
