"""Finding what two documents say differently. One side saying more is usual, and is no difference."""

import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import chain, product
from typing import NamedTuple

from linkage.documents.document import Document, Kind
from linkage.documents.facets import FACETS, Facet
from linkage.judge.differences.statement import Statement
from linkage.judge.differences.title import Title
from linkage.judge.differences.usage import shipped_usage
from linkage.judge.differences.wording import Quotes, Wording
from linkage.text.normalise import fold

_ACCESS = "offshoot=access"
# A pilot is often called so on one side only.
_OFFSHOOTS = ("offshoot=extension", "offshoot=substudy", "offshoot=synthesis", _ACCESS)
# A paper on a sub-study is mostly a further analysis of the registered trial.
_OF_PAPERS = ("offshoot=extension", "offshoot=synthesis", _ACCESS)
_LIMITED = ("age", "sex")
_PROTOCOL = re.compile(r"\b(?:protocol|rationale|design)\b")
_YEARS_OF_PLANNING = 2


class Sort(StrEnum):
    """The judge learns what each sort of difference is worth."""

    SWAP = "swap"
    ADDED_DRUG = "added drug"
    OPPOSITE = "opposite"
    FACET = "facet"
    OFFSHOOT = "offshoot"
    IMPOSSIBLE = "impossible"


class Difference(NamedTuple):
    """Each side's own words. One is empty where the other has something that would not go unsaid."""

    mine: str
    theirs: str

    def in_words(self, nct_id: str) -> str:
        if self.mine and self.theirs:
            return f'The record says "{self.mine}" and {nct_id} says "{self.theirs}".'
        speaker, other = ("The record", nct_id) if self.mine else (nct_id, "the record")
        return f'{speaker} says "{self.mine or self.theirs}" and {other} does not.'


class Contrast(NamedTuple):
    """`only_mine` and `only_theirs` are telling words of one title that the other side lacks. They rule nothing out."""

    differences: Sequence[Difference] = ()
    only_mine: Sequence[str] = ()
    only_theirs: Sequence[str] = ()
    sorts: Sequence[Sort] = ()


def contrast(mine: Statement, theirs: Statement) -> Contrast:
    if not (mine.titles and theirs.titles):
        return Contrast()
    closest = max(product(mine.titles, theirs.titles), key=lambda two: _likeness(*two))
    wording = Wording(mine, theirs, *closest, shipped_usage())
    # A paper's title is written anew, about one of the trial's findings, so other words are no sign of another trial.
    is_reworded = Kind.PAPER in (mine.document.kind, theirs.document.kind)
    # A record that has a sub-study's own title is that sub-study. An access programme may borrow its trial's title.
    is_own_title = _likeness(*closest) == 1 and not mine.offshoots
    offshoots = (_ACCESS,) if is_own_title else _OF_PAPERS if is_reworded else _OFFSHOOTS
    limits = [quotes for name in _LIMITED for quotes in _outside_limits(FACETS[name], mine, theirs)]
    found = {
        Sort.SWAP: [] if is_reworded else list(wording.replacements()),
        Sort.ADDED_DRUG: [] if is_reworded else list(wording.additions()),
        Sort.OPPOSITE: list(wording.opposites()),
        Sort.FACET: [quotes for facet in FACETS.values() for quotes in _on_facet(facet, mine, theirs)] + limits,
        Sort.OFFSHOOT: list(_offshoots(mine, theirs, offshoots)),
        Sort.IMPOSSIBLE: list(_impossible(mine.document, theirs.document)),
    }
    distinct: list[Difference] = []
    for quotes in chain(*found.values()):
        if not any(all(map(_overlap, quotes, earlier)) for earlier in distinct):
            distinct.append(Difference(*quotes))
    only_mine, only_theirs = wording.leftovers()
    return Contrast(distinct, only_mine, only_theirs, [sort for sort, some in found.items() if some])


def _likeness(first: Title, second: Title) -> float:
    a, b = ({word.term for word in title.words} for title in (first, second))
    return len(a & b) / max(1, len(a | b))


def _offshoots(mine: Statement, theirs: Statement, tags: Sequence[str]) -> Iterator[Quotes]:
    a, b = mine.offshoots, theirs.offshoots
    for tag in tags:
        silent = theirs if tag in a else mine
        if (tag in a) != (tag in b) and tag not in FACETS["offshoot"].mentions(fold(silent.document.prose)):
            yield a.get(tag, ""), b.get(tag, "")


def _impossible(mine: Document, theirs: Document) -> Iterator[Quotes]:
    """Only a protocol comes out before its trial begins, and not long before."""
    if (mine.status, theirs.status) == ("COMPLETED", "WITHDRAWN"):
        yield "completed", "withdrawn"
    if mine.kind == Kind.PAPER and theirs.start_date:
        began, is_protocol = theirs.start_date.year, any(_PROTOCOL.search(fold(title)) for title in mine.titles)
        if mine.published and mine.published + _YEARS_OF_PLANNING * is_protocol < began:
            yield f"published in {mine.published}", f"began in {began}"
        elif mine.start_date and abs(mine.start_date.year - began) > _YEARS_OF_PLANNING:
            yield f"began in {mine.start_date.year}", f"began in {began}"


def _on_facet(facet: Facet, mine: Statement, theirs: Statement) -> Iterator[Quotes]:
    is_compared = not facet.is_loose and facet.group != "offshoot"
    if is_compared and (a := mine.mentions(facet)) and (b := theirs.mentions(facet)):
        all_mine, all_theirs = (side.mentions(facet, with_conditions=True) for side in (mine, theirs))
        if all_mine.keys().isdisjoint(all_theirs):
            yield next(iter(a.values())), next(iter(b.values()))


def _outside_limits(facet: Facet, mine: Statement, theirs: Statement) -> Iterator[Quotes]:
    """A study of adults may still be about children, as their parents' is, and then its own text says so."""
    named = mine.mentions(facet) if theirs.turns_away else {}
    if named and named.keys() <= theirs.turns_away.keys():
        said = {*theirs.mentions(facet, with_conditions=True), *facet.mentions(fold(theirs.document.prose))}
        if said.isdisjoint(named):
            tag, words = next(iter(named.items()))
            yield words, theirs.turns_away[tag]


def _overlap(first: str, second: str) -> bool:
    return first == second or not set(fold(first).split()).isdisjoint(fold(second).split())
