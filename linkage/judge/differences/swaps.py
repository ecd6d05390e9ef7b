"""Places where each of two titles has words that the other side lacks."""

from collections.abc import Collection
from itertools import groupby, pairwise
from typing import NamedTuple

from linkage.documents.lexicon import Lexicon
from linkage.judge.differences.statement import Statement
from linkage.judge.differences.title import Title, Word
from linkage.profiles.profile import roots

_MOSTLY = 0.6
_SHORTEST_CLIPPED, _FEWEST_STUDIES_OF_A_WORD = 4, 10


class Gap(NamedTuple):
    """Unshared words, between two shared ones. At a title's end there is none."""

    before: Word | None
    words: list[Word]
    after: Word | None

    @property
    def terms(self) -> list[str]:
        return [word.term for word in self.words]


class Swap(NamedTuple):
    mine: Gap
    theirs: Gap

    @property
    def shared_edges(self) -> tuple[bool, bool]:
        """Whether the same word comes before both gaps, and after both. Two ends count only beside a shared word."""
        edges = (self.mine.before, self.theirs.before), (self.mine.after, self.theirs.after)
        before, after = ((a and a.term) == (b and b.term) for a, b in edges)
        has_word = (before and self.mine.before) or (after and self.mine.after)
        return (before, after) if has_word else (False, False)


def unshared(title: Title, other: Statement) -> set[Word]:
    """The title's words that the other side has in no form: spelt out, abbreviated, joined or with another ending."""
    lacking = {word for word in title.words if not _is_said(word.term, other)}
    for first, second in pairwise(title.words):
        if title.joined(first, second) in other.title_terms:
            lacking -= {first, second}
    for size in range(2, 7):
        for run in zip(*(title.words[at:] for at in range(size)), strict=False):
            if lacking.intersection(run) and "".join(word.term[0] for word in run) in other.short_forms:
                lacking -= set(run)
    return lacking


def gaps(title: Title, lacking: Collection[Word], ignored: Collection[Word] = ()) -> list[Gap]:
    kept = (word for word in title.words if word not in ignored)
    runs = [list(run) for _, run in groupby(kept, lacking.__contains__)]
    return [
        Gap(runs[at - 1][-1] if at else None, run, runs[at + 1][0] if at + 1 < len(runs) else None)
        for at, run in enumerate(runs)
        if run[0] in lacking
    ]


def _is_said(term: str, other: Statement) -> bool:
    if not other.terms.isdisjoint((term, *roots(term))):
        return True
    long = other.lexicon.spelt_out(term)
    if long and sum(part in other.terms for part in long) >= _MOSTLY * len(long):
        return True
    lexicon = other.lexicon
    return any(_is_clipped(term, one, lexicon) or _is_clipped(one, term, lexicon) for one in other.title_terms)


def _is_clipped(short: str, long: str, lexicon: Lexicon) -> bool:
    """A word that next to no study uses, and another that it begins: "Spiro" and "spironolactone"."""
    is_start = _SHORTEST_CLIPPED <= len(short) < len(long) and long.startswith(short) and long.isalpha()
    return is_start and lexicon.studies_with.get(short, 0) < _FEWEST_STUDIES_OF_A_WORD
