"""Evidence from a paper's abstract beside a study's long text, for the few candidates that could win."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from linkage.evidence.close_reading import ReadPairs
from linkage.evidence.full_text import FullText
from linkage.evidence.kind import AGAINST, FOR, kind
from linkage.profiles.items import Items
from linkage.profiles.term_sets import TermSets
from linkage.registry.study import Study
from linkage.text.normalise import fold

_RANDOMISED = re.compile(r"(?i)(?<!non-)(?<!non)random(?:i[sz]|ly)|placebo")
_OBSERVED = re.compile(r"(?i)observational|retrospective|cohort study|cross-sectional|case-control|registry|survey")
_LONGEST = 3_000


def _terms(pairs: ReadPairs, side: int, text_of: Callable[[FullText], str], *, in_twos: bool = False) -> TermSets:
    if not pairs.texts:
        return pairs.record.title_terms
    lexicon = pairs.texts[0][0].lexicon
    texts = pl.Series([text_of(both[side]) for both in pairs.texts], dtype=pl.String)
    terms = Items.of(texts).map(fold).stems().map(lexicon.term_of_stem)
    return TermSets.of(terms.neighbours(2)) if in_twos else TermSets.by_repeats(terms, lexicon.rarity)


def _abstract(paper: FullText) -> str:
    return " ; ".join((*paper.source.titles, paper.prose))


def _study_field(name: str) -> Callable[[FullText], str]:
    return lambda study: (getattr(study.source, name) or "")[:_LONGEST]


def _places(study: FullText) -> str:
    source = study.source
    return " ; ".join((source.sponsor or "", *(source.sites[:30] if isinstance(source, Study) else ())))


def _cosine(pairs: ReadPairs, text_of: Callable[[FullText], str]) -> np.ndarray:
    theirs = _terms(pairs, 1, text_of)
    return np.where(theirs.any, _terms(pairs, 0, _abstract).cosine(theirs), np.nan)


@kind("abstract", FOR, "Words shared with the study's summary", neutral=0.3)
def summary_cosine(pairs: ReadPairs) -> np.ndarray:
    return _cosine(pairs, _study_field("summary"))


@kind("abstract", FOR, "Words shared with the study's criteria", neutral=0.13)
def criteria_cosine(pairs: ReadPairs) -> np.ndarray:
    return _cosine(pairs, _study_field("criteria"))


@kind("outcomes", FOR, "Share of the words of the study's primary outcomes that the paper has", neutral=0.5)
def outcomes_in_abstract(pairs: ReadPairs) -> np.ndarray:
    return _terms(pairs, 1, _study_field("primary_outcomes")).share_in(_terms(pairs, 0, _abstract))


@kind(
    "abstract", FOR, "Share of the pairs of words in the study's summary and outcomes that the paper has", neutral=0.1
)
def text_phrases_in_abstract(pairs: ReadPairs) -> np.ndarray:
    def text_of(study: FullText) -> str:
        return f"{_study_field('summary')(study)} ; {_study_field('primary_outcomes')(study)}"

    return _terms(pairs, 1, text_of, in_twos=True).share_in(_terms(pairs, 0, _abstract, in_twos=True))


@kind("sponsor", FOR, "Rarity of the rarest word of the study's sponsor and sites that the paper has")
def place_in_abstract(pairs: ReadPairs) -> np.ndarray:
    named = _terms(pairs, 1, _places) & _terms(pairs, 0, _abstract)
    return (named - pairs.study.in_titles).heaviest.clip(0, 1)


@kind("contrast", AGAINST, "One is an experiment and the other only observes")
def study_type_differs(pairs: ReadPairs) -> np.ndarray:
    def differs(paper: FullText, study: FullText) -> bool:
        text, study_type = _abstract(paper), (getattr(study.source, "study_type", "") or "").upper()
        if study_type.startswith("OBSERVATIONAL"):
            return bool(_RANDOMISED.search(text)) and not _OBSERVED.search(text)
        return study_type == "INTERVENTIONAL" and bool(_OBSERVED.search(text)) and not _RANDOMISED.search(text)

    return np.array([differs(*both) for both in pairs.texts])
