"""Joining rows into trials, the surest grounds first. A wrong merge hides a trial, so a doubt goes to a person."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from scipy.cluster.hierarchy import DisjointSet

from linkage.groups.group import Group
from linkage.groups.grouping import Doubt, Grouping
from linkage.groups.likeness import Likenesses
from linkage.groups.member import Member, in_order
from linkage.groups.obstacles import (
    clashing_numbers,
    contradiction,
    likelier_elsewhere,
    other_wording,
    unrelated_titles,
)
from linkage.groups.partition import TrialPartition
from linkage.groups.rulings import Ruling
from linkage.judge.judge import Judge
from linkage.judge.siblings import sign_of_siblings
from linkage.links.reasons import in_series

CONFIDENT = 0.8
# What one pair needs, to join two groups that each have several rows.
_SURE = 0.97
# One team often runs several trials of one thing, so two papers need more.
_SURE_OF_REPORTS = 0.9
# A number that more trials than this all give is a placeholder.
_MOST_TRIALS_WITH_A_NUMBER = 5
_MOST_RIVALS = 20


def cluster(copies: Grouping, likenesses: Likenesses, rulings: Sequence[Ruling], judge: Judge) -> Grouping:
    """`copies` are the publications. `rulings` are the latest first, and an earlier one that disagrees gives way."""
    joiner = _Joiner(in_order(one for group in copies.groups for one in group), judge)
    for ruling in (one for one in rulings if not one.is_by_language_model):
        joiner.obey(ruling)
    joiner.keep_together(copies)
    joiner.by_keys(lambda one: filter(None, [one.nct_id]), joiner.same_link)
    joiner.by_keys(lambda one: one.own_numbers, joiner.same_registration)
    for ruling in (one for one in rulings if one.is_by_language_model and not one.is_on_publications):
        joiner.heed(ruling)
    joiner.by_keys(lambda one: one.publications, joiner.same_paper, most_groups=_MOST_TRIALS_WITH_A_NUMBER)
    joiner.by_keys(lambda one: one.numbers, joiner.same_number)
    joiner.by_likeness(likenesses)
    return joiner.result(copies.doubts)


class _Joiner:
    def __init__(self, members: Sequence[Member], judge: Judge) -> None:
        self._members, self._judge, self._partition = members, judge, TrialPartition(members)
        self._reasons: dict[Member, str] = {}
        self._doubts: list[Doubt] = []

    def obey(self, ruling: Ruling) -> None:
        one, other = ruling.first, ruling.second
        if ruling.is_on_publications:
            return
        if ruling.has_lapsed:
            reason = f"{ruling.by} called them the same, but a title has become another trial's since."
            self._doubts += [Doubt(one, other, None, reason)] * ruling.is_same
        elif not ruling.is_same:
            self._partition.keep_apart(one, other)
        elif self._partition.put_together(one, other):
            self._explain(one, other, f"{ruling.by} called it the same as", "")

    def heed(self, ruling: Ruling) -> None:
        """A language model's word gives way to people's, to links and to registrations."""
        one, other = ruling.first, ruling.second
        if not ruling.is_same:
            self._partition.keep_apart(one, other)
        elif self._partition.is_open(one, other) and not clashing_numbers(*self._partition.by_evidence(one, other)):
            self._join(one, other, f"The {ruling.by} called it the same as", "")

    def keep_together(self, copies: Grouping) -> None:
        for first, *others in copies.groups:
            for one in (one for one in others if not self._partition.are_parted(one, first)):
                self._partition.join(one, first)
                self._reasons |= {row: copies.reasons[row] for row in (one, first)}

    def by_keys(
        self,
        keys_of: Callable[[Member], Iterable[str]],
        shared_by: Callable[[Member, Member, str], tuple[str, str]],
        most_groups: int = 1,
    ) -> None:
        """`shared_by` names what two rows share, and any obstacle. A key is the row's with the best claim to it."""
        holders = defaultdict(list)
        for one in self._members:
            for key in keys_of(one):
                holders[key].append(one)
        for key in sorted(key for key, rows in holders.items() if len(rows) > 1):
            firsts, doubts = list[Member](), []
            for one in sorted(holders[key], key=lambda one: one.claim_to(key), reverse=True):
                for first in firsts[:most_groups]:
                    if self._partition.is_open(one, first):
                        shared, obstacle = shared_by(one, first, key)
                        if obstacle:
                            doubts.append(Doubt(first, one, None, f"They share {shared}, but {obstacle}"))
                        elif shared:
                            self._join(one, first, f"Shares {shared} with", "")
                    if len(self._partition.between(one, first)) == 1:
                        break
                else:
                    firsts.append(one)
            self._doubts += doubts * (len(firsts) <= _MOST_TRIALS_WITH_A_NUMBER)

    def same_link(self, one: Member, other: Member, nct_id: str) -> tuple[str, str]:
        return f"its link to {nct_id}", ""

    def same_registration(self, one: Member, other: Member, key: str) -> tuple[str, str]:
        return f"the registration {one.numbers[key]}", clashing_numbers(*self._partition.by_evidence(one, other))

    def same_paper(self, one: Member, other: Member, key: str) -> tuple[str, str]:
        """A trial's record may give the number of its paper. Two papers that share one are judged as citations."""
        if one.is_paper and other.is_paper:
            return "", ""
        mine, theirs = ({key for key in row.publications if key.startswith("PMID:")} for row in (one, other))
        if mine and theirs and mine.isdisjoint(theirs):
            return key, "they have two PMIDs."
        return key, clashing_numbers(*self._partition.by_evidence(one, other)) or unrelated_titles(
            self._judge, one, other
        )

    def same_number(self, one: Member, other: Member, key: str) -> tuple[str, str]:
        return f"the number {one.numbers[key]}", self._obstacle(one, other) or unrelated_titles(self._judge, one, other)

    def by_likeness(self, likenesses: Likenesses) -> None:
        at, partition = {one.key: one for one in self._members}, self._partition
        pairs = [(at[a], at[b], likeness) for (a, b), likeness in likenesses.items() if a in at and b in at]
        pairs.sort(key=lambda pair: (-pair[2].chance, pair[0].order, pair[1].order))
        confident = [(one, other) for one, other, likeness in pairs if likeness.chance >= CONFIDENT]
        counts, partners = Counter(partition.between(*two) for two in confident), self._rivals(confident)
        lone = {two for two in confident if counts[partition.between(*two)] == 1}
        for one, other, likeness in pairs:
            if not partition.is_open(one, other) or self._is_by_proxy(one, other):
                continue
            agreed = f"in {in_series(likeness.agreements or ['some words'])}"
            are_reports = one.has_byline and other.has_byline
            enough = _SURE_OF_REPORTS if are_reports else CONFIDENT
            if (one, other) in lone and not are_reports and all(g.size > 1 for g in partition.by_evidence(one, other)):
                enough = _SURE
            if are_reports and likeness.chance < enough:
                obstacle = clashing_numbers(*partition.by_evidence(one, other))
            else:
                obstacle = self._against_likeness(one, other, likeness.agreements) or self._fits_two(
                    one, other, partners
                )
            if likeness.chance >= enough and not obstacle:
                self._join(one, other, "Agrees with", f" {agreed}")
            elif likeness.chance >= CONFIDENT or not obstacle:
                doubt = f"but {obstacle}" if obstacle else "which is not enough to be sure."
                self._doubts.append(Doubt(one, other, likeness.chance, f"They agree {agreed}, {doubt}"))

    def result(self, asked: Sequence[Doubt]) -> Grouping:
        """Rows that are `asked` about as publications wait for that answer first."""
        return Grouping(self._partition.groups(), self._reasons, list(self._open_doubts(asked)))

    def _against_likeness(self, one: Member, other: Member, agreements: Sequence[str]) -> str:
        """Two reports of one trial have other words in the same place, since each is about another finding."""
        return (
            ("" if one.has_byline and other.has_byline else other_wording(self._judge, one, other))
            or self._obstacle(one, other)
            or sign_of_siblings(one.wording, other.wording, agreements)
            or likelier_elsewhere(one, other)
        )

    def _obstacle(self, one: Member, other: Member) -> str:
        groups = self._partition.by_evidence(one, other)
        return clashing_numbers(*groups) or contradiction(self._judge, *groups)

    def _is_by_proxy(self, one: Member, other: Member) -> bool:
        """A row that says less than another of its group cannot stand in for that one beside a fuller row."""
        thin, full = sorted((one, other), key=lambda row: row.fullness)
        return thin.fullness < min(full.fullness, self._partition.by_evidence(thin, full)[0].fullness)

    def _rivals(self, confident: Sequence[tuple[Member, Member]]) -> dict[Member, list[Member]]:
        """Each row's likeliest few partners, those with a registry number first, and one for each group."""
        partners, partition = defaultdict[Member, dict[Group, Member]](dict), self._partition
        for row, rival in (way for two in confident for way in (two, two[::-1])):
            partners[row].setdefault(partition.by_evidence(rival, row)[0], rival)
        return {
            row: [found[group] for group in sorted(found, key=lambda group: not group.numbers)[:_MOST_RIVALS]]
            for row, found in partners.items()
        }

    def _fits_two(self, one: Member, other: Member, partners: dict[Member, list[Member]]) -> str:
        """A row that is like two registrations cannot be given to either."""
        for row, chosen in ((one, other), (other, one)):
            for rival in partners.get(row, ()):
                is_another = clashing_numbers(*self._partition.by_evidence(chosen, rival))
                if is_another and self._partition.is_open(row, rival) and not self._obstacle(row, rival):
                    return f"{row.name} fits {rival.name} too, which is another registration."
        return ""

    def _open_doubts(self, asked: Sequence[Doubt]) -> Iterator[Doubt]:
        """One for each two groups. The registry has settled a likeness between two of its studies.

        A team's papers are all alike, so two are not asked about while other questions could still join them.
        """
        partition, chained = self._partition, DisjointSet()
        seen = {partition.between(one.first, one.second) for one in asked}
        for doubt in self._doubts:
            two = doubt.first, doubt.second
            are_linked, groups = all(group.links for group in partition.by_evidence(*two)), partition.between(*two)
            if partition.is_open(*two) and groups not in seen and not (are_linked and doubt.chance):
                seen.add(groups)
                for group in groups:
                    chained.add(group)
                if not (doubt.chance and all(row.has_byline for row in two)) or chained.merge(*groups):
                    yield doubt

    def _join(self, one: Member, other: Member, before: str, after: str) -> None:
        self._partition.join(one, other)
        self._explain(one, other, before, after)

    def _explain(self, one: Member, other: Member, before: str, after: str) -> None:
        self._reasons.setdefault(one, f"{before} {other.name}{after}.")
        self._reasons.setdefault(other, f"{before} {one.name}{after}.")
