"""The abstracts of a batch of documents. Each part is read only when it is asked for."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from linkage.documents.lexicon import Lexicon
from linkage.profiles.items import Items
from linkage.profiles.term_sets import TermSets
from linkage.profiles.trial_names import name_keys
from linkage.text.abstracts import people_counted
from linkage.text.normalise import fold

_CAPITALISED = re.compile(r"\b\w*[A-Z]\w*[A-Z]\w*(?:[ -](?:[A-Z]\w*[A-Z]\w*|\d+|I+\b)){0,2}")
_MOST_COUNTS = 20


@dataclass(frozen=True)
class Abstracts:
    texts: pl.Series
    title_terms: Items
    lexicon: Lexicon

    @cached_property
    def stressed(self) -> TermSets:
        """A term weighs more, the rarer it is and the more often the paper uses it. The title counts twice."""
        return TermSets.by_repeats(self.title_terms | self.title_terms | self._terms, self.lexicon.rarity)

    @cached_property
    def word_pairs(self) -> TermSets:
        return TermSets.of(self._terms.neighbours(2))

    @cached_property
    def names(self) -> TermSets:
        """Each run of words in capitals, and its beginnings."""
        return TermSets.of(Items.of(self.texts).matches(_CAPITALISED).flat_map(_beginnings).flat_map(name_keys))

    @cached_property
    def numbers(self) -> TermSets:
        ungrouped = Items.of(self.texts.str.replace_all(r"(\d)[, ](\d{3})\b", "$1$2"))
        return TermSets.of(ungrouped.matches(r"[\d.·]*\d%?"))

    @cached_property
    def counts(self) -> np.ndarray:
        """Of people, and of two arms together. Each row is padded with NaN."""
        padded = np.full((len(self.texts), 2 * _MOST_COUNTS), np.nan)
        for row, text in zip(padded, self.texts, strict=True):
            numbers = people_counted(text)[:_MOST_COUNTS]
            both = [number for number in (*numbers, *map(sum, pairwise(numbers))) if number]
            row[: len(both)] = both
        return padded

    @cached_property
    def _terms(self) -> Items:
        return Items.of(self.texts).map(fold).stems().map(self.lexicon.term_of_stem)


def _beginnings(run: str) -> list[str]:
    return [run[: found.end()] for found in re.finditer(r"\w+", run)]
