"""Boosted trees that choose between a record's candidates and "none of them"."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from linkage.judge.evidence.feature import Evidence
from linkage.judge.evidence.table import FEATURES


@dataclass(frozen=True)
class Ranker:
    """A candidate's score is its log-odds against "none of them", whose score is 0."""

    features: list[str]
    trees: str

    def scores(self, table: pl.DataFrame) -> np.ndarray:
        return (
            np.asarray(self.booster.predict(matrix(table, self.features), raw_score=True, num_threads=1))
            if len(table)
            else np.empty(0)
        )

    def contributions(self, table: pl.DataFrame) -> list[Evidence]:
        """What each feature that is present added to each score."""
        if table.is_empty():
            return []
        added = self.booster.predict(matrix(table, self.features), pred_contrib=True, num_threads=1)
        found: list[Evidence] = [{} for _ in added]
        for name, column in zip(self.features, added.T, strict=False):
            for row in table[name].is_not_null().arg_true():
                found[row][FEATURES[name]] = found[row].get(FEATURES[name], 0) + float(column[row])
        return found

    @cached_property
    def booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.trees)


def matrix(table: pl.DataFrame, features: list[str]) -> np.ndarray:
    return table.select(
        pl.col(name).fill_null(FEATURES[name].neutral).alias(str(at)) for at, name in enumerate(features)
    ).to_numpy(order="c")


def probabilities(scores: np.ndarray) -> np.ndarray:
    """Each of one record's candidates' chance of being the trial, rather than another or none."""
    top = scores.max(initial=0)
    odds = np.exp(scores - top)
    return odds / (odds.sum() + np.exp(-top))


def chance(score: pl.Expr) -> pl.Expr:
    """The same for a table of many records' candidates."""
    return score.exp() / (1 + score.exp().sum().over("row"))
