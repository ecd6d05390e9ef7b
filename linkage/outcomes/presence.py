"""Is an outcome among the other side's? Whole outcomes are long and loosely worded, so several likenesses vote."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit

from linkage.documents.outcome_lists import Listed
from linkage.models.cache import CachedModel
from linkage.models.runtime import Transformer
from linkage.models.spec import ModelSpec
from linkage.outcomes.scorer import OPPOSED_AT_MOST, SAME_FROM, OutcomeScorer
from linkage.outcomes.wording import content, pair_of, share_found
from linkage.settings import Models
from linkage.storage.files import read_json
from linkage.text.normalise import fold
from linkage.weights import OUTCOME_PRESENCE

# Each outcome is read beside this many of the other side's, the nearest in meaning.
_RIVALS = 3
_MOST_PARTS = 4
# An outcome with no more than this of any likeness is absent, however many others it is looked for among.
_FAINT = {"score": 0.05, "meaning": 0.6, "own_words": 0.34}
FEATURES = ("score", "meaning", "own_words", "their_words", "own_words_in_all", "rivals", "likelier_elsewhere")


class Likeness(NamedTuple):
    """Matrices, with a row for each of one side's outcomes. `own_words` is the share of its words in the other."""

    score: np.ndarray
    meaning: np.ndarray
    own_words: np.ndarray
    their_words: np.ndarray
    are_rivals: np.ndarray

    def turned(self) -> "Likeness":
        return Likeness(self.score.T, self.meaning.T, self.their_words.T, self.own_words.T, self.are_rivals.T)

    @property
    def overall(self) -> np.ndarray:
        return np.asarray(np.mean(self[:4], axis=0))


@dataclass(frozen=True)
class Comparer:
    scorer: OutcomeScorer
    encoder: CachedModel

    @classmethod
    def of(cls, models: Models, cache: Path | None = None) -> Self:
        encoder = Transformer(ModelSpec(models.encoder, "encoder"), models.device)
        return cls(OutcomeScorer(models, cache), CachedModel(encoder, cache, "Encoding outcomes"))

    def likeness(self, mine: Sequence[Listed], theirs: Sequence[Listed], context: str = "") -> Likeness:
        """`context` is text that may define abbreviations."""
        if not (mine and theirs):
            return Likeness(*np.zeros((5, len(mine), len(theirs))))
        spelt = [pair_of(one.outcome.text, "", context).first.timeless for one in (*mine, *theirs)]
        vectors = self.encoder.run([fold(text) for text in spelt])
        meaning = vectors[: len(mine)] @ vectors[len(mine) :].T
        own, other = (
            np.array([[_words_in(a, [b]) for b in second] for a in first])
            for first, second in ((mine, theirs), (theirs, mine))
        )
        places = np.argwhere(_nearest(meaning + own + other.T))
        read = [(a, b, part) for a, b in places for part in _ways_to_read(mine[a])]
        scores = np.zeros(meaning.shape)
        pairs = [pair_of(part, theirs[b].outcome.text, context) for _, b, part in read]
        np.maximum.at(scores, ([a for a, _, _ in read], [b for _, b, _ in read]), self.scorer.score_pairs(pairs))
        # Short names are what the scorer is surest of, and there the words that they share would only mislead.
        are_rivals, are_opposed = np.zeros((2, *meaning.shape), bool)
        for (a, b, _), pair in zip(read, pairs, strict=True):
            are_rivals[a, b] |= scores[a, b] < SAME_FROM and (pair.swaps_a_word or pair.is_opposed)
            are_opposed[a, b] |= are_rivals[a, b] and (scores[a, b] <= OPPOSED_AT_MOST or pair.swaps_a_number)
        kept = ~are_rivals
        return Likeness(scores * ~are_opposed, meaning * kept, own * kept, other.T * kept, are_rivals)


def features(likeness: Likeness, mine: Sequence[Listed], theirs: Sequence[Listed], among: Sequence[int]) -> np.ndarray:
    """A row of FEATURES for each of `mine`, against those of `theirs` at the places `among`."""
    score, *rest = (matrix[:, among].max(1) for matrix in likeness[:4])
    in_all = [
        _words_in(one, [theirs[at] for at in among if not is_rival[at]])
        for one, is_rival in zip(mine, likeness.are_rivals, strict=True)
    ]
    elsewhere = likeness.overall.max(1) - likeness.overall[:, among].max(1)
    rivals = np.full(len(mine), np.log(len(among)))
    return np.column_stack([logit(score.clip(0.02, 0.98)) / 4, *rest, in_all, rivals, elsewhere])


@dataclass(frozen=True)
class Presence:
    """A logistic model of the chance that an outcome is absent, and the chance from which it is called so."""

    weights: list[float]
    intercept: float
    absent_from: float

    @classmethod
    @cache
    def shipped(cls) -> Self:
        return cls(**read_json(OUTCOME_PRESENCE))

    def absence(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(expit(rows @ self.weights + self.intercept))

    def is_present(
        self, likeness: Likeness, mine: Sequence[Listed], theirs: Sequence[Listed], among: list[int]
    ) -> np.ndarray:
        if not (among and mine):
            return np.zeros(len(mine), bool)
        is_like = np.any([getattr(likeness, name)[:, among].max(1) > faint for name, faint in _FAINT.items()], axis=0)
        return np.asarray(is_like & (self.absence(features(likeness, mine, theirs, among)) < self.absent_from))


def _ways_to_read(listed: Listed) -> list[str]:
    """ "DFS and OS" is two outcomes."""
    parts = listed.outcome.parts
    return [listed.outcome.text, *(parts if 1 < len(parts) <= _MOST_PARTS else [])]


def _words_in(listed: Listed, others: Sequence[Listed]) -> float:
    theirs = frozenset().union(*(content(f"{one.outcome.text} {one.description}") for one in others))
    return share_found(content(listed.outcome.measure), theirs)


def _nearest(near: np.ndarray) -> np.ndarray:
    ranks = [np.argsort(np.argsort(-near, axis, kind="stable"), axis) for axis in (0, 1)]
    return np.asarray((ranks[0] < _RIVALS) | (ranks[1] < _RIVALS))
