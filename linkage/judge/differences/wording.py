"""Differences between two titles, found with no list of subjects: other words stand in the same place."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, groupby, pairwise, product

from rapidfuzz.distance import OSA, LCSseq

from linkage.documents.lexicon import Lexicon
from linkage.judge.differences.statement import Statement
from linkage.judge.differences.swaps import Gap, Swap, gaps, unshared
from linkage.judge.differences.title import NOT, Title, Word
from linkage.judge.differences.usage import WordUsage
from linkage.text.vocabulary import are_opposites
from linkage.text.words import stems

Quotes = tuple[str, str]

_NEGATING = (NOT, "un", "in")
_SIGNS = set(stems("positive negative"))
_LONGEST, _LONGEST_NAME, _QUOTED_AROUND = 3, 7, 2
# Titles that differ in many other words were worded apart, and then any word may stand for any other.
_FEW_OTHER_WORDS, _SOME_OTHER_WORDS = 1, 4
_FEWEST_STUDIES_OF_A_REAL_WORD = 3
_SURELY_NAMES_ONE, _SURELY_A_DRUG = 0.7, 0.8
_NEARLY_ALL = 0.75
_TELLING, _RARE = 0.25, 0.6
_AMOUNT = re.compile(r"\d[\d.,]*[a-z]{0,3}|mg|w")


@dataclass(frozen=True)
class Wording:
    """`first` is one of my titles, and `second` one of theirs."""

    mine: Statement
    theirs: Statement
    first: Title
    second: Title
    usage: WordUsage

    def opposites(self) -> Iterator[Quotes]:
        """A word against its negation, another number, or another word of its scale, beside the same word."""
        my_pairs, their_pairs = self.mine.neighbours, self.theirs.neighbours
        unmatched = (
            [
                (title, *two)
                for title in titles
                for two in pairwise(title.words)
                if (two[0].term, two[1].term) not in pairs
            ]
            for titles, pairs in (([self.first], their_pairs), (self.theirs.titles, my_pairs))
        )
        for (first, a, b), (second, c, d) in product(*unmatched):
            if (a.term == c.term) == (b.term == d.term):
                continue
            x, y = (b.term, d.term) if a.term == c.term else (a.term, c.term)
            # "Mild to moderate" takes in "moderate".
            is_range = any(two in pairs for two in ((x, y), (y, x)) for pairs in (my_pairs, their_pairs))
            # In "HR-positive, HER2-negative advanced cancer", each sign belongs to the word before it.
            has_both_signs = {x, y} == _SIGNS and any(side.title_terms >= _SIGNS for side in (self.mine, self.theirs))
            if has_both_signs and b.term == d.term:
                continue
            if not is_range and (self._negates(x, y) or self._are_on_one_scale(x, y) or _are_labels(x, y)):
                yield first.quote(a.start, b.end), second.quote(c.start, d.end)

    def replacements(self) -> Iterator[Quotes]:
        """One treatment or disease for another; or any telling word, where the titles are otherwise the same."""
        my_gaps, their_gaps = self._telling_gaps
        for swap in map(Swap._make, product(my_gaps, their_gaps)):
            others = sum(len(gap.words) for gap in (*my_gaps, *their_gaps) if gap not in swap)
            is_alone = sum(swap.shared_edges) == 2 and others <= _FEW_OTHER_WORDS
            is_of_one_kind = others <= _SOME_OTHER_WORDS and self._is_of_one_kind(swap)
            length = max(self.first.length_of(swap.mine.words), self.second.length_of(swap.theirs.words))
            is_short = length <= (_LONGEST_NAME if is_alone and is_of_one_kind else _LONGEST)
            if is_short and (is_alone or is_of_one_kind) and not self._may_be_one_thing(swap):
                before, after = swap.shared_edges
                yield _quote(self.first, swap.mine, before, after), _quote(self.second, swap.theirs, before, after)

    def additions(self) -> Iterator[Quotes]:
        """A drug that one side never names, though the titles are otherwise the same."""
        my_gaps, their_gaps = self._telling_gaps
        if len(my_gaps) == 1 and not their_gaps:
            yield from ((quote, "") for quote in self._added_drugs(my_gaps[0], self.first, self.second, self.theirs))
        # A study often gives a drug's second name, so there it counts only as one of a combination.
        if len(their_gaps) == 1 and not my_gaps and _is_combined(their_gaps[0], self.second):
            yield from (("", quote) for quote in self._added_drugs(their_gaps[0], self.second, self.first, self.mine))

    def leftovers(self) -> Iterator[list[str]]:
        """For each side, the two phrases with the rarest words, of those that it typed and the other lacks."""
        rarity = self.mine.lexicon.rarity
        sides = (self.first, self.mine, self.theirs), (self.second, self.theirs, self.mine)
        for (title, own, other), found in zip(sides, self._telling_gaps, strict=True):
            runs = (groupby(gap.words, partial(_is_left_over, title, own, other)) for gap in found)
            left = [Gap(None, list(words), None) for is_left, words in chain.from_iterable(runs) if is_left]
            telling = (gap for gap in left if max(map(rarity, gap.terms)) >= _TELLING)
            rarest = sorted(telling, key=lambda gap: -max(map(rarity, gap.terms)))[:2]
            shortened = [_around(max(gap.words, key=lambda word: rarity(word.term)), gap, title) for gap in rarest]
            yield list(dict.fromkeys(_quote(title, gap, before=False, after=False) for gap in shortened))

    @cached_property
    def _telling_gaps(self) -> tuple[list[Gap], list[Gap]]:
        mine, theirs = unshared(self.first, self.theirs), unshared(self.second, self.mine)
        alike = [two for two in product(mine, theirs) if self._are_alike(*two)]

        def telling(title: Title, lacking: set[Word], paired: set[Word]) -> list[Gap]:
            return gaps(title, lacking, paired | {word for word in lacking if word.term in self.usage.loose})

        return telling(self.first, mine, {a for a, _ in alike}), telling(self.second, theirs, {b for _, b in alike})

    def _are_alike(self, mine: Word, theirs: Word) -> bool:
        """Synonyms; a word and its beginning; or a word that next to no study uses, and one that it misspells."""
        a, b = mine.term, theirs.term
        if b in self.usage.synonyms.get(a, ()):
            return not are_opposites(a, b)
        is_odd = min(self.mine.lexicon.studies_with.get(term, 0) for term in (a, b)) < _FEWEST_STUDIES_OF_A_REAL_WORD
        spelt = self.first.folded[mine.start : mine.end], self.second.folded[theirs.start : theirs.end]
        is_slip = min(len(a), len(b)) >= 5 and 1 in (OSA.distance(a, b), OSA.distance(*spelt))
        is_cut_short = min(len(a), len(b)) >= (4 if is_odd else 6) and (a.startswith(b) or b.startswith(a))
        return (a + b).isalpha() and (is_cut_short or (is_odd and is_slip))

    def _are_on_one_scale(self, a: str, b: str) -> bool:
        return are_opposites(a, b) or any(
            x.startswith("pre") and y == "post" + x.removeprefix("pre") for x, y in ((a, b), (b, a))
        )

    def _negates(self, a: str, b: str) -> bool:
        plain, negated = sorted((a, b), key=len)
        says_plain = self.mine if plain == a else self.theirs
        is_negation = len(plain) >= 3 and any(negated == prefix + plain for prefix in _NEGATING)
        return is_negation and negated not in says_plain.title_terms

    def _is_of_one_kind(self, swap: Swap) -> bool:
        lexicon = self.mine.lexicon
        return any(swap.shared_edges) and any(
            all(any(shares.get(term, 0) >= _SURELY_NAMES_ONE for term in gap.terms) for gap in swap)
            for shares in (lexicon.treatment_share, lexicon.disease_share)
        )

    def _may_be_one_thing(self, swap: Swap) -> bool:
        """A drug gets its name after its code. And a side's long text may give the other's words."""
        is_code = [any(not (term.isalpha() or term.isdigit()) for term in gap.terms) for gap in swap]
        return is_code[0] != is_code[1] or _is_told(swap.mine, self.theirs) or _is_told(swap.theirs, self.mine)

    def _added_drugs(self, gap: Gap, title: Title, other_title: Title, other: Statement) -> Iterator[str]:
        """Drugs by the registry's use of the word, or rare words after a plus, as in "+ dara". No part of a code."""
        if len(gap.words) > _LONGEST or len(other_title.words) < _NEARLY_ALL * len(title.words):
            return
        lexicon = other.lexicon
        for word in gap.words:
            quote, is_after_plus = (
                title.quote(word.start, word.end),
                title.folded.endswith(("+ ", "plus "), 0, word.start),
            )
            is_drug = lexicon.treatment_share.get(word.term, 0) >= _SURELY_A_DRUG and word.term != "placebo"
            is_nickname = is_after_plus and lexicon.rarity(word.term) >= _RARE
            if (is_drug or is_nickname) and not any(map(str.isdigit, quote)) and word.term not in other.prose:
                yield quote


def _is_left_over(title: Title, own: Statement, other: Statement, word: Word) -> bool:
    """Doses and durations are written in too many ways to be sure of, and shorthand may stand for the other's word."""
    typed, lexicon = title.folded[word.start : word.end], own.lexicon
    if word.term not in own.typed_terms or word.term in other.prose or _AMOUNT.fullmatch(typed):
        return False
    if any(other.terms.issuperset(long) for long in lexicon.meanings(word.term)):
        return False
    return not (
        any(_is_contraction(typed, long, lexicon) for long in other.title_words)
        or any(_is_contraction(short, typed, lexicon) for short in other.title_words)
    )


def _is_contraction(short: str, long: str, lexicon: Lexicon) -> bool:
    """As "wkly" is of "weekly"."""
    is_odd = lexicon.studies_with.get(lexicon.term(short), 0) < _FEWEST_STUDIES_OF_A_REAL_WORD
    return is_odd and len(short) > 2 and short[0] == long[0] and LCSseq.similarity(short, long) == len(short)


def _around(word: Word, gap: Gap, title: Title) -> Gap:
    """The part of the gap that lies near this word. A label such as "B" comes with the word before it."""
    at = title.words.index(word)
    if len(word.term) == 1:
        return gap._replace(words=title.words[max(0, at - 1) : at + 1])
    near = title.words[max(0, at - _QUOTED_AROUND) : at + _QUOTED_AROUND + 1]
    return gap._replace(words=[one for one in gap.words if one in near])


def _is_combined(gap: Gap, title: Title) -> bool:
    before, after = title.folded[: gap.words[0].start], title.folded[gap.words[-1].end :]
    return before.endswith((" and ", " plus ", " with ", "+ ")) or after.startswith((" and ", " plus ", " +"))


def _are_labels(a: str, b: str) -> bool:
    """Two numbers, or two letters as in "cohort B"."""
    return all(term.replace(".", "").isdigit() for term in (a, b)) or (len(a) == len(b) == 1 and (a + b).isalpha())


def _is_told(gap: Gap, other: Statement) -> bool:
    """Whether the other side's long text has these words, beside one of their neighbours."""
    prose, phrases = f" {' '.join(other.prose)} ", ([gap.before, *gap.words], [*gap.words, gap.after])
    return any(f" {' '.join(word.term for word in words if word)} " in prose for words in phrases if all(words))


def _quote(title: Title, gap: Gap, before: bool, after: bool) -> str:
    """A word takes its meaning from the one that it touches, as "renal" does from "impairment"."""
    start, end = gap.words[0].start, gap.words[-1].end
    if after and gap.after and gap.after.start <= end + 1:
        end = gap.after.end
    elif before and gap.before and gap.before.end >= start - 1:
        start = gap.before.start
    return title.quote(start, end)
