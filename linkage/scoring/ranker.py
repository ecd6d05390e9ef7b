"""Boosted trees that choose between a record's candidates and "none of them"."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from linkage.scoring.evidence import KINDS, Evidence

_SETTINGS = {
    "num_leaves": 16, "learning_rate": 0.06, "min_data_in_leaf": 30, "min_sum_hessian_in_leaf": 0.5, "lambda_l2": 10,
    "feature_fraction": 0.3, "extra_trees": True, "max_bin": 63, "monotone_constraints_method": "intermediate",
    "deterministic": True, "force_col_wise": True, "num_threads": 1, "verbose": -1, "seed": 0,
}  # fmt: skip


@dataclass(frozen=True)
class Choice:
    """One training row: its candidates' evidence, and which is right, if any."""

    evidence: Sequence[Evidence]
    answer: int | None
    weight: float = 1.0


@dataclass(frozen=True)
class Ranker:
    """A candidate's score is its log-odds against "none of them", whose score is 0."""

    features: list[str]
    trees: str

    def scores(self, evidence: Sequence[Evidence]) -> np.ndarray:
        return self._predict(evidence, raw_score=True) if evidence else np.empty(0)

    def contributions(self, evidence: Sequence[Evidence]) -> list[Evidence]:
        """What each piece of evidence added to each score. The rest, absent fields' share too, is the `baseline`."""
        rows = self._predict(evidence, pred_contrib=True).tolist() if evidence else []
        found = []
        for each, row in zip(evidence, rows, strict=True):
            present = {name: added for name, added in zip(self.features, row, strict=False) if name in each}
            found.append(present | {"baseline": sum(row) - sum(present.values())})
        return found

    def _predict(self, evidence: Sequence[Evidence], **options: bool) -> np.ndarray:
        return np.asarray(self._booster.predict(_matrix(evidence, self.features), **options))

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.trees)


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Each candidate's chance of being the trial, rather than another or none."""
    top = scores.max(initial=0)
    odds = np.exp(scores - top)
    return odds / (odds.sum() + np.exp(-top))


def fit_ranker(choices: Sequence[Choice], features: Sequence[str], rounds: int, start: Ranker | None = None) -> Ranker:
    """With `start`, the new trees correct that ranker's."""
    import lightgbm

    choices = [choice for choice in choices if choice.evidence]
    sizes = np.array([len(choice.evidence) for choice in choices])
    starts, row_of = np.cumsum(sizes) - sizes, np.repeat(np.arange(len(choices)), sizes)
    labels = np.array([at == choice.answer for choice in choices for at in range(len(choice.evidence))], float)
    weights = np.array([choice.weight for choice in choices])[row_of]

    def softmax_loss(scores: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        odds = np.exp(scores.clip(-30, 30))
        chances = odds / (1 + np.add.reduceat(odds, starts))[row_of]
        return weights * (chances - labels), weights * np.maximum(chances * (1 - chances), 1e-6)

    settings = _SETTINGS | {"objective": softmax_loss, "monotone_constraints": [KINDS[f].direction for f in features]}
    matrix = _matrix([each for choice in choices for each in choice.evidence], features)
    dataset = lightgbm.Dataset(matrix, labels, params={"feature_pre_filter": False, "verbose": -1})
    booster = lightgbm.train(settings, dataset, rounds, init_model=start._booster if start else None)
    return Ranker(list(features), booster.model_to_string())


def _matrix(evidence: Sequence[Evidence], features: Sequence[str]) -> np.ndarray:
    neutral = [KINDS[name].neutral for name in features]
    return np.array([list(map(each.get, features, neutral)) for each in evidence], float)
