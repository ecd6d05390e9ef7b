"""Joining the copies of each publication or registration."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from linkage.groups.grouping import Doubt, Grouping
from linkage.groups.member import Member, in_order
from linkage.groups.partition import Partition
from linkage.groups.rulings import Ruling
from linkage.judge.citations import Cited, compare_citations, contradict
from linkage.links.reasons import in_series
from linkage.text.identifiers import squeeze

_ENDS_OF_A_TITLE = 24
# Among more citations than this with one key, each meets only its neighbours in the order of their content.
_WINDOW = 12


def find_copies(members: Sequence[Member], rulings: Sequence[Ruling]) -> Grouping:
    """`rulings` are the latest first. Each group's fullest copy comes first."""
    members, joiner = in_order(members), _Joiner(members)
    for ruling in rulings:
        joiner.obey(ruling)
    joiner.by_registration([one for one in members if one.record.registration])
    cited = [one for one in members if not one.record.registration and (one.record.citation or one.is_paper)]
    joiner.by_citation(cited)
    return joiner.result()


def one_of_each(copies: Grouping) -> list[Member]:
    """What is compared with other rows. A registration's copies may be in several languages, so all those count."""
    return [one for group in copies.groups for one in (group if group[0].record.registration else group[:1])]


class _Joiner:
    def __init__(self, members: Sequence[Member]) -> None:
        self._partition = Partition(members)
        self._reasons: dict[Member, str] = {}
        self._doubts: list[Doubt] = []

    def obey(self, ruling: Ruling) -> None:
        """Two trials cannot share a publication, but one trial may have several."""
        if ruling.has_lapsed:
            return
        if not ruling.is_same:
            self._partition.keep_apart(ruling.first, ruling.second)
        elif ruling.is_on_publications:
            self._join(ruling.first, ruling.second, f"{ruling.by} called it a copy of {{}}.")

    def by_registration(self, members: Sequence[Member]) -> None:
        firsts: dict[str, Member] = {}
        for one in members:
            first = firsts.setdefault(squeeze(one.record.registration), one)
            self._join(one, first, f"Shares the registration {one.record.registration} with {{}}.")

    def by_citation(self, members: Sequence[Member]) -> None:
        """Identical citations are compared once. The pairs with most in common are joined first."""
        distinct: dict[tuple[object, ...], tuple[Cited, Member]] = {}
        rows: dict[Cited, Member] = {}
        for one in members:
            cited = Cited(one.record)
            first = distinct.setdefault(cited.signature, (cited, one))[1]
            if first is one or not (cited.title and self._join(one, first, "Has the same citation as {}.")):
                rows[cited] = one
        judged = [(copy, *two) for two in _likely_pairs(list(rows)) if (copy := compare_citations(*two))]
        copies = {cited: [cited] for cited in rows}
        for copy, mine, theirs in sorted(judged, key=lambda pair: -len(pair[0].agreements)):
            agreed = in_series(copy.agreements)
            if copy.doubt:
                self._doubts.append(Doubt(rows[mine], rows[theirs], None, f"They agree in {agreed}, but {copy.doubt}"))
            elif (
                copies[mine] is not copies[theirs]
                and not any(contradict(*two) for two in product(copies[mine][:_WINDOW], copies[theirs][:_WINDOW]))
                and self._join(rows[mine], rows[theirs], f"Is a copy of {{}}: they agree in {agreed}.")
            ):
                few, many = sorted((copies[mine], copies[theirs]), key=len)
                many += few
                copies |= dict.fromkeys(few, many)

    def result(self) -> Grouping:
        """One doubt for each two publications."""
        partition = self._partition
        doubts = {partition.between(*one[:2]): one for one in reversed(self._doubts) if partition.is_open(*one[:2])}
        groups = [sorted(group, key=lambda one: one.record.fullness, reverse=True) for group in partition.groups()]
        return Grouping(groups, self._reasons, list(doubts.values())[::-1])

    def _join(self, one: Member, other: Member, reason: str) -> bool:
        """The other row's name takes the place of the braces."""
        if is_joined := self._partition.put_together(one, other):
            for row, partner in ((one, other), (other, one)):
                self._reasons.setdefault(row, partner.name.join(reason.rsplit("{}", 1)))
        return is_joined


def _likely_pairs(citations: Sequence[Cited]) -> list[tuple[Cited, Cited]]:
    blocks = defaultdict(list)
    for at, cited in enumerate(citations):
        for key in _keys(cited):
            blocks[key].append(at)
    pairs = set()
    for block in (block for block in blocks.values() if len(block) > 1):
        block.sort(key=lambda at: citations[at].signature)
        pairs |= {(one, other) for at, one in enumerate(block) for other in block[at + 1 : at + _WINDOW]}
    return [(citations[one], citations[other]) for one, other in sorted(pairs)]


def _keys(cited: Cited) -> Iterator[object]:
    """Copies share at least one."""
    yield from (key for keys in cited.numbers.values() for key in keys)
    yield from filter(None, {cited.title[:_ENDS_OF_A_TITLE], cited.title[-_ENDS_OF_A_TITLE:]})
    if cited.pages and cited.volume:
        yield cited.volume, cited.pages[1]
    if cited.names:
        yield cited.names[0], cited.record.citation.year, cited.pages[1] if cited.pages else cited.title[:4]
