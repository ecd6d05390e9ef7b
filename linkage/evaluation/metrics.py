"""Accuracy figures, each with its 95% interval."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkage.links.verdict import LinkDecision

_CALIBRATION_BINS = 10


class Scored(NamedTuple):
    """One row's result beside its true answer."""

    answer: str | None
    decision: str
    best: str | None
    probability: float
    answer_was_candidate: bool

    @property
    def is_right(self) -> bool:
        return self.answer is not None and self.best == self.answer


class Share(NamedTuple):
    hits: int
    total: int

    @property
    def value(self) -> float | None:
        return self.hits / self.total if self.total else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which holds near 0 and 1."""
        from scipy.stats import binomtest

        return tuple(binomtest(self.hits, self.total).proportion_ci(method="wilson"))

    def __str__(self) -> str:
        return "-" if self.value is None else "{:.3f} ({:.3f}-{:.3f})".format(self.value, *self.interval)


def share(flags: Sequence[bool]) -> Share:
    return Share(sum(flags), len(flags))


def figures(rows: Sequence[Scored]) -> dict[str, Share]:
    answered = [row for row in rows if row.answer]
    return {
        "candidate_recall": share([row.answer_was_candidate for row in answered]),
        "top_1": share([row.is_right for row in answered]),
        "precision": share([row.is_right for row in rows if row.decision == LinkDecision.LINKED]),
        "recall": share([row.is_right and row.decision == LinkDecision.LINKED for row in answered]),
        "linked_share": share([row.decision == LinkDecision.LINKED for row in rows]),
        "review_share": share([row.decision == LinkDecision.REVIEW for row in rows]),
        "answers_called_no_match": share([row.decision == LinkDecision.NO_MATCH for row in answered]),
    }


def calibration_error(rows: Sequence[Scored]) -> float:
    """The mean gap between the top candidate's probability and how often it is right, over ten equal bins."""
    chances = np.array([row.probability for row in rows])
    bins = np.minimum((chances * _CALIBRATION_BINS).astype(int), _CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, chances - [row.is_right for row in rows])).sum() / len(rows))


def recall_at_precision(rows: Sequence[Scored], precision: float) -> float:
    """At the best threshold for these very rows, so it describes the ranking and flatters any method."""
    ranked = sorted(rows, key=lambda row: -row.probability)
    chances = np.array([row.probability for row in ranked])
    right = np.cumsum([row.is_right for row in ranked])
    can_cut = np.append(chances[1:] < chances[:-1], True)
    reached = right[can_cut & (right / np.arange(1, len(ranked) + 1) >= precision)]
    return float(reached.max(initial=0) / max(1, sum(bool(row.answer) for row in rows)))
