"""Fitting the decision model, and judging it on folds that it never saw."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from linkage.scoring.evidence import QUICK, READ
from linkage.scoring.lessons import FOLDS, Lesson
from linkage.scoring.model import TARGET_PRECISIONS, DecisionModel
from linkage.scoring.ranker import Ranker, fit_ranker, probabilities

_SCREEN_ROUNDS = 250
_FINAL_ROUNDS = 700
_ADAPTING_ROUNDS = 60
# The share of rows with an answer that may be called no_match, and of right IDs that may fail to be confirmed.
_ANSWERS_GIVEN_UP = 0.04
_RIGHT_IDS_DOUBTED = 0.02
_LOWEST_LINK, _HIGHEST_LINK = 0.5, 0.9995
EVERY_FOLD = -1


class Guess(NamedTuple):
    """A ranker's view of one labelled row."""

    lesson: Lesson
    best: str | None
    probability: float
    any_probability: float
    answer_probability: float

    @property
    def is_right(self) -> bool:
        return self.best is not None and self.best == self.lesson.label.answer


def by_fold(lessons: Sequence[Lesson], fit: Callable[[list[Lesson]], Ranker]) -> dict[int, Ranker]:
    """For each fold a ranker that never saw it, and one that saw them all."""
    return {fold: fit([one for one in lessons if one.label.fold != fold]) for fold in (*range(FOLDS), EVERY_FOLD)}


def fit_screen(lessons: Sequence[Lesson]) -> Ranker:
    return fit_ranker([one.choice(one.quick) for one in lessons], list(QUICK), _SCREEN_ROUNDS)


def fit_final(lessons: Sequence[Lesson], without: Collection[str] = ()) -> Ranker:
    features = [name for name in QUICK | READ if name not in without]
    return fit_ranker([one.choice(one.read) for one in lessons], features, _FINAL_ROUNDS)


def adapt_final(lessons: Sequence[Lesson], start: Ranker) -> Ranker:
    """A few hundred rows are too few to start again from, but enough to correct what was learnt elsewhere."""
    return fit_ranker([one.choice(one.read) for one in lessons], start.features, _ADAPTING_ROUNDS, start)


def guess(lesson: Lesson, final: Ranker) -> Guess:
    chances = dict(zip(lesson.read, probabilities(final.scores(list(lesson.read.values()))).tolist(), strict=True))
    best = max(chances, key=lambda nct_id: chances[nct_id], default=None)
    return Guess(
        lesson, best, chances.get(best or "", 0), sum(chances.values()), chances.get(lesson.label.answer or "", 0)
    )


@dataclass(frozen=True)
class Trained:
    """Rankers by fold, and their guesses at the rows that each never saw.

    `with_right_id` are guesses at rows that declare their answer, so that it is scored however poorly it fits.
    """

    screens: dict[int, Ranker]
    finals: dict[int, Ranker]
    guesses: list[Guess]
    with_right_id: list[Guess]
    registry_size: int

    def model(self, fold: int = EVERY_FOLD) -> DecisionModel:
        """Neither its rankers nor its thresholds are fitted to the rows of `fold`."""
        seen = [one for one in self.guesses if one.lesson.label.typical and one.lesson.label.fold != fold]
        answered = [one for one in seen if one.lesson.label.answer]
        right_ids = [one.answer_probability for one in self.with_right_id if one.lesson.label.fold != fold]
        return DecisionModel(
            self.screens[fold],
            self.finals[fold],
            link_from=link_thresholds(seen),
            no_match_below=float(np.quantile([one.any_probability for one in answered], _ANSWERS_GIVEN_UP)),
            confirm_from=float(np.quantile(right_ids, _RIGHT_IDS_DOUBTED)),
            registry_size=self.registry_size,
        )


def link_thresholds(guesses: Sequence[Guess]) -> list[float]:
    """For each target, the lowest probability above which links reach it.

    Precision is the mean of what was observed and what the probabilities promise. At 98% the first
    rests on a handful of mistakes, and alone it would make the threshold jump from one sample to the next.
    """
    ranked = sorted(guesses, key=lambda one: -one.probability)
    chances = np.array([one.probability for one in ranked])
    precision = np.cumsum((chances + [one.is_right for one in ranked]) / 2) / np.arange(1, len(ranked) + 1)
    lowest = [chances[precision >= target].min(initial=1) for target in TARGET_PRECISIONS]
    return [float(np.clip(chance, _LOWEST_LINK, _HIGHEST_LINK)) for chance in lowest]
