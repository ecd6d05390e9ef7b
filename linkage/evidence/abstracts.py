"""Evidence from a paper's abstract and year, beside a study's profile."""

import re
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
import polars as pl

from linkage.evidence import titles
from linkage.evidence.kind import AGAINST, EITHER, FOR, kind
from linkage.evidence.pairs import Pairs
from linkage.profiles.items import ITEM, Items
from linkage.profiles.lexicon import Lexicon
from linkage.profiles.term_sets import TermSets, hashed
from linkage.profiles.trial_names import name_keys
from linkage.records.papers import LONGEST_ABSTRACT, people_counted
from linkage.records.record import Trial
from linkage.text.normalise import fold

_CAPITALISED = re.compile(r"\b\w*[A-Z]\w*[A-Z]\w*(?:[ -](?:[A-Z]\w*[A-Z]\w*|\d+|I+\b)){0,2}")
_TITLE_REPEATS = 2


class PaperPairs(Pairs):
    def __init__(self, pairs: Pairs, papers: Sequence[Trial], lexicon: Lexicon) -> None:
        super().__init__(*pairs.batches, pairs.rows, pairs.others)
        self._values, self._papers, self._lexicon = pairs._values, papers, lexicon
        self._abstracts = Items.of(pl.Series([one.summary[:LONGEST_ABSTRACT] for one in papers], dtype=pl.String))
        self.has_abstract = np.array([bool(one.summary) for one in papers])[self.rows]
        self.published = np.array([one.published or np.nan for one in papers])[self.rows]

    @cached_property
    def stressed(self) -> TermSets:
        """A term weighs more, the rarer it is and the more often the paper uses it."""
        texts = [" ; ".join([*one.titles * _TITLE_REPEATS, one.summary[:LONGEST_ABSTRACT]]) for one in self._papers]
        terms = Items.of(pl.Series(texts, dtype=pl.String)).map(fold).stems().map(self._lexicon.term_of_stem)
        return TermSets.by_repeats(terms, self._lexicon.rarity)[self.rows]

    @cached_property
    def study_terms(self) -> TermSets:
        return self.study.title_terms | self.study.listed_treatments | self.study.listed_diseases

    @cached_property
    def names(self) -> TermSets:
        """Each run of words in capitals, and its beginnings."""
        runs = self._abstracts.matches(_CAPITALISED).flat_map(_beginnings)
        return TermSets.of(runs.flat_map(name_keys))[self.rows]

    @cached_property
    def word_pairs(self) -> TermSets:
        return TermSets.of(self._abstracts.map(fold).stems().map(self._lexicon.term_of_stem).neighbours(2))[self.rows]

    @cached_property
    def counts(self) -> np.ndarray:
        """Of people, and of two arms together. Each row is padded with NaN."""
        counted = [people_counted(one.summary[:LONGEST_ABSTRACT])[:20] for one in self._papers]
        padded = np.full((len(counted), 40), np.nan)
        for row, numbers in zip(padded, counted, strict=True):
            both = [number for number in (*numbers, *map(sum, pairwise(numbers))) if number]
            row[: len(both)] = both
        return padded[self.rows]

    def quotes_enrollment(self) -> np.ndarray:
        numbers = self._abstracts.select(ITEM.str.replace_all(r"(\d)[, ](\d{3})\b", "$1$2")).matches(r"[\d.·]*\d%?")
        enrolled = pl.Series(self.study.enrollment, nan_to_null=True).cast(pl.Int64).cast(pl.String).fill_null("")
        return TermSets.of(numbers).has(self.rows, hashed(enrolled))

    def with_abstract(self, values: np.ndarray) -> np.ndarray:
        return np.where(self.has_abstract, values, np.nan)


def _beginnings(run: str) -> list[str]:
    return [run[: found.end()] for found in re.finditer(r"\w+", run)]


@kind("abstract", FOR, "Words that the paper stresses, in the study's titles and lists")
def paper_cosine(pairs: PaperPairs) -> np.ndarray:
    return pairs.stressed.cosine(pairs.study_terms)


@kind("abstract", FOR, "Share of the words that the paper stresses, found anywhere in the study")
def stressed_words_found(pairs: PaperPairs) -> np.ndarray:
    return (pairs.stressed & pairs.study.anywhere).squared_weight / np.maximum(pairs.stressed.squared_weight, 1e-6)


@kind("abstract", FOR, "The weightiest word of the paper that the study has")
def most_stressed_shared(pairs: PaperPairs) -> np.ndarray:
    return (pairs.stressed & pairs.study.anywhere).heaviest / np.maximum(pairs.stressed.heaviest, 1e-6)


@kind("abstract", FOR, "The paper's words that this study has and few similar ones do")
def paper_rare_among_rivals(pairs: PaperPairs) -> np.ndarray:
    return pairs.shared_out(pairs.stressed & pairs.study.in_titles)


@kind("abstract", FOR, "Share of the pairs of words in the study's title that the abstract has", neutral=0.2)
def phrases_in_abstract(pairs: PaperPairs) -> np.ndarray:
    shares = pairs.titles.theirs.word_pairs.share_in(pairs.word_pairs[pairs.titles.pair])
    return pairs.with_abstract(pairs.titles.best(shares))


@kind("acronym", FOR, "Rarity of the study's acronym, where the abstract has it")
def name_in_abstract(pairs: PaperPairs) -> np.ndarray:
    return (pairs.study.names & pairs.names).heaviest


@kind("enrolment", FOR, "The abstract has the study's enrolment; less, if the number is small or round")
def enrollment_quoted(pairs: PaperPairs) -> np.ndarray:
    enrolled = np.nan_to_num(pairs.study.enrollment, nan=1)
    is_quoted = pairs.quotes_enrollment() | (pairs.counts == enrolled[:, None]).any(1)
    return np.asarray(is_quoted * np.log10(enrolled) * np.where(enrolled % 10 == 0, 0.6, 1))


@kind("enrolment", AGAINST, "Logarithm of the ratio of the enrolment to the nearest count of people", neutral=0.3)
def nearest_count_apart(pairs: PaperPairs) -> np.ndarray:
    return np.asarray(np.fmin.reduce(np.abs(np.log(pairs.counts / pairs.study.enrollment[:, None])), axis=1))


@kind("start date", EITHER, "Years from the study's start to the paper", neutral=2.5)
def years_to_paper(pairs: PaperPairs) -> np.ndarray:
    return np.asarray(pairs.published + 0.5 - (1970 + pairs.study.start_day / 365.25))


@kind("lead", FOR, "Lead over the next best study in the words that the paper stresses")
def paper_cosine_lead(pairs: PaperPairs) -> np.ndarray:
    return pairs.lead(paper_cosine)


@kind("lead", FOR, "Lead over the fifth best study in the words that the paper stresses")
def paper_lead_over_fifth(pairs: PaperPairs) -> np.ndarray:
    return np.asarray(pairs[paper_cosine] - np.nan_to_num(pairs.nth_among_rivals(pairs[paper_cosine], 4)))


@kind("lead", FOR, "Lead over the next best study in the share of its titles that the paper has")
def study_found_lead(pairs: PaperPairs) -> np.ndarray:
    return pairs.lead(titles.all_study_words_found)


@kind("lead", FOR, "Lead over the next best study in words that few similar ones have")
def paper_rare_lead(pairs: PaperPairs) -> np.ndarray:
    return pairs.lead(paper_rare_among_rivals)
