"""Evidence from a paper's abstract beside a study's long text, for the few candidates that could win."""

from collections.abc import Callable

import numpy as np
import polars as pl

from linkage.documents.document import Document
from linkage.judge.evidence.abstracts import with_abstract
from linkage.judge.evidence.close_reading import ReadPairs
from linkage.judge.evidence.feature import FOR, feature
from linkage.profiles.items import Items
from linkage.profiles.term_sets import TermSets
from linkage.text.abstracts import LONGEST_ABSTRACT
from linkage.text.normalise import fold

_LONGEST = 3_000


def _terms(pairs: ReadPairs, side: int, text_of: Callable[[Document], str], *, in_twos: bool = False) -> TermSets:
    lexicon, texts = pairs.abstracts.lexicon, [text_of(both[side].document) for both in pairs.texts]
    terms = Items.of(pl.Series(texts, dtype=pl.String)).map(fold).stems().map(lexicon.term_of_stem)
    return TermSets.of(terms.neighbours(2)) if in_twos else TermSets.by_repeats(terms, lexicon.rarity)


def _abstract(paper: Document) -> str:
    return " ; ".join((*paper.titles, paper.abstract[:LONGEST_ABSTRACT]))


@feature("abstract", FOR, "Words shared with the study's summary", neutral=0.3, agrees_from=0.35)
@with_abstract
def summary_cosine(pairs: ReadPairs) -> np.ndarray:
    theirs = _terms(pairs, 1, lambda study: study.summary[:_LONGEST])
    return np.where(theirs.any, _terms(pairs, 0, _abstract).cosine(theirs), np.nan)


@feature("outcomes", FOR, "Share of the words of the study's primary outcomes that the paper has", neutral=0.5)
@with_abstract
def outcomes_in_abstract(pairs: ReadPairs) -> np.ndarray:
    return _terms(pairs, 1, lambda study: study.primary_outcomes[:_LONGEST]).share_in(_terms(pairs, 0, _abstract))


@feature(
    "abstract", FOR, "Share of the pairs of words in the study's summary and outcomes that the paper has", neutral=0.1
)
@with_abstract
def text_phrases_in_abstract(pairs: ReadPairs) -> np.ndarray:
    def text_of(study: Document) -> str:
        return f"{study.summary[:_LONGEST]} ; {study.primary_outcomes[:_LONGEST]}"

    return _terms(pairs, 1, text_of, in_twos=True).share_in(_terms(pairs, 0, _abstract, in_twos=True))


@feature("sponsor", FOR, "Rarity of the rarest word of the study's sponsor and sites that the paper has")
@with_abstract
def place_in_abstract(pairs: ReadPairs) -> np.ndarray:
    named = _terms(pairs, 1, lambda study: " ; ".join((study.sponsor, *study.sites[:30]))) & _terms(pairs, 0, _abstract)
    return (named - pairs.study.in_titles).heaviest.clip(0, 1)
