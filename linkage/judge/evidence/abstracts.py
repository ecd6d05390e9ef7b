"""Evidence from a paper's abstract and year, beside a study's profile."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np
import polars as pl

from linkage.judge.evidence.feature import AGAINST, EITHER, FOR, feature
from linkage.judge.evidence.pairs import Pairs
from linkage.profiles.term_sets import hashed


def with_abstract(compute: Callable[[Any], np.ndarray]) -> Callable[[Pairs], np.ndarray]:
    """The feature is absent for a record that has none, and costs nothing in a batch of such records."""

    @wraps(compute)
    def where_present(pairs: Pairs) -> np.ndarray:
        has_one = pairs.record.has_abstract
        return np.where(has_one, compute(pairs) if has_one.any() else 0, np.nan)

    return where_present


@feature("abstract", EITHER, "The record has an abstract, and its title is written anew")
@with_abstract
def has_abstract(pairs: Pairs) -> np.ndarray:
    return np.ones(len(pairs))


@feature("abstract", FOR, "Words that the paper stresses, in the study's titles and lists")
@with_abstract
def paper_cosine(pairs: Pairs) -> np.ndarray:
    return pairs.stressed.cosine(pairs.study.title_terms | pairs.study.listed_treatments | pairs.study.listed_diseases)


@feature("abstract", FOR, "Share of the words that the paper stresses, found anywhere in the study")
@with_abstract
def stressed_words_found(pairs: Pairs) -> np.ndarray:
    return (pairs.stressed & pairs.study.anywhere).squared_weight / np.maximum(pairs.stressed.squared_weight, 1e-6)


@feature("abstract", FOR, "The paper's words that this study has and few similar ones do")
@with_abstract
def paper_rare_among_rivals(pairs: Pairs) -> np.ndarray:
    return pairs.shared_out(pairs.stressed & pairs.study.in_titles)


@feature("abstract", FOR, "Share of the pairs of words in the study's title that the abstract has", neutral=0.2)
@with_abstract
def phrases_in_abstract(pairs: Pairs) -> np.ndarray:
    shares = pairs.titles.theirs.word_pairs.share_in(pairs.abstracts.word_pairs[pairs.rows[pairs.titles.pair]])
    return pairs.titles.best(shares)


@feature("acronym", FOR, "Rarity of the study's acronym, where the abstract has it")
@with_abstract
def name_in_abstract(pairs: Pairs) -> np.ndarray:
    return (pairs.study.names & pairs.abstracts.names[pairs.rows]).heaviest


@feature(
    "enrolment", FOR, "The abstract has the study's enrolment; less, if the number is small or round", agrees_from=1.3
)
@with_abstract
def enrollment_quoted(pairs: Pairs) -> np.ndarray:
    enrolled = np.nan_to_num(pairs.study.enrollment, nan=1)
    written = hashed(pl.Series(enrolled.astype(int)).cast(pl.String))
    is_quoted = pairs.abstracts.numbers.has(pairs.rows, written) | (
        pairs.abstracts.counts[pairs.rows] == enrolled[:, None]
    ).any(1)
    return np.asarray(is_quoted * np.log10(enrolled) * np.where(enrolled % 10 == 0, 0.6, 1))


@feature("enrolment", AGAINST, "Logarithm of the ratio of the enrolment to the nearest count of people", neutral=0.3)
@with_abstract
def nearest_count_apart(pairs: Pairs) -> np.ndarray:
    return np.asarray(
        np.fmin.reduce(np.abs(np.log(pairs.abstracts.counts[pairs.rows] / pairs.study.enrollment[:, None])), axis=1)
    )


@feature("start date", EITHER, "Years from the study's start to the paper", neutral=2.5)
@with_abstract
def years_to_paper(pairs: Pairs) -> np.ndarray:
    return np.asarray(pairs.record.published + 0.5 - (1970 + pairs.study.start_day / 365.25))


@feature("lead", FOR, "Lead over the next best study in the words that the paper stresses")
@with_abstract
def paper_cosine_lead(pairs: Pairs) -> np.ndarray:
    return pairs.lead(paper_cosine)
