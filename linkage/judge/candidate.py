"""A study that was judged for a record, with all that is needed to explain or decide again without a model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import expit

from linkage.judge.differences.finding import Contrast, Sort
from linkage.judge.evidence import close_reading, titles
from linkage.judge.evidence.close_reading import READS_DIFFERENTLY
from linkage.judge.evidence.feature import Evidence
from linkage.judge.evidence.table import LOCAL
from linkage.judge.ranker import probabilities

_MOST_WORDS = 0.75
_OFTEN_MISSED = 0.3
# In log-odds. The score has the other words in it, and one that is still this high shows a slip or a rewording.
OUTWEIGHS_OTHER_WORDS = 2.2
# A wrong ID is often that of another of the institution's trials, so for an ID a gain counts only this much.
_SHARE_OF_GAIN_FOR_IDS = 0.5


@dataclass(frozen=True)
class Candidate:
    """Only the shortlist has a `text_score`, the log-odds against no match, and `contributions` to the score.

    `declared_as` is the record's own NCT ID, if that leads to this study, and `id_score` its log-odds of being right.
    Neither score has the institution's worth in it, which is among the contributions.
    `missed_chance` is the same for all of a shortlist: that the trial is registered, if it is none of them.
    """

    nct_id: str
    sources: list[str]
    evidence: Evidence
    text_score: float | None = None
    contributions: Evidence = field(default_factory=dict)
    declared_as: str | None = None
    title: str | None = None
    id_score: float | None = None
    contrast: Contrast = field(default_factory=Contrast)
    missed_chance: float | None = None

    @cached_property
    def institution_worth(self) -> float:
        return sum(self.contributions.get(feature, 0) for feature in LOCAL)

    @property
    def score(self) -> float | None:
        return None if self.text_score is None else self.text_score + self.institution_worth

    @property
    def id_chance(self) -> float | None:
        worth = min(self.institution_worth, _SHARE_OF_GAIN_FOR_IDS * self.institution_worth)
        return None if self.id_score is None else float(expit(self.id_score + worth))

    @property
    def differs(self) -> bool:
        """Whether a difference counts against it. Where titles share most words, the reranker can sense one too."""
        if self.contrast.differences and set(self.contrast.sorts) != {Sort.SWAP}:
            return True
        is_near = self.evidence.get(titles.title_cosine, 0) > _MOST_WORDS
        reads_differently = is_near and self.evidence.get(close_reading.title_score, 1) < READS_DIFFERENTLY
        return (reads_differently or bool(self.contrast.differences)) and (self.text_score or 0) < OUTWEIGHS_OTHER_WORDS

    @property
    def may_hide_the_answer(self) -> bool:
        """The row is so vague that its trial could well be missing from the shortlist."""
        return (self.missed_chance or 0) >= _OFTEN_MISSED

    @property
    def baseline(self) -> float:
        """The part of the score that no present evidence accounts for."""
        return (self.score or 0) - sum(self.contributions.values())

    def with_institution(self, evidence: Evidence, worth: Evidence) -> Self:
        """In the place of whatever the institution counted for before."""
        own, weights = ({f: v for f, v in one.items() if f not in LOCAL} for one in (self.evidence, self.contributions))
        return (
            self if self.text_score is None else replace(self, evidence=own | evidence, contributions=weights | worth)
        )


def best_first(candidates: Sequence[Candidate]) -> list[Candidate]:
    shortlist = sorted((one for one in candidates if one.score is not None), key=lambda c: (-(c.score or 0), c.nct_id))
    return shortlist + [one for one in candidates if one.score is None]


def chances_of(candidates: Sequence[Candidate], rejected: Collection[str] = ()) -> dict[str, float]:
    """For the shortlist. A declared ID plays no part."""
    scored = {c.nct_id: c.score for c in candidates if c.score is not None and c.nct_id not in rejected}
    return dict(zip(scored, probabilities(np.array(list(scored.values()))).tolist(), strict=True))
