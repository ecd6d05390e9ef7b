"""The chance that a list's own NCT ID is right. It is a question of its own, since a wrong ID often names a sibling."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from linkage.judge.evidence import titles
from linkage.judge.ranker import chance

_SCORE = pl.col("score")
_LOWEST = -8.0
_OTHER_ODDS = (_SCORE.exp().sum().over("row") - _SCORE.exp()).clip(0)
# For a table of scored shortlists. The first two are log-odds: against no match, and of all the other studies.
INPUTS = {
    "own_score": _SCORE.clip(_LOWEST, -_LOWEST),
    "log_chance": chance(_SCORE).log().clip(_LOWEST),
    "other_score": _OTHER_ODDS.log1p().clip(0, -_LOWEST),
    "title_cosine": pl.col(titles.title_cosine.name).fill_null(0),
    "cosine_lead": pl.col(titles.cosine_lead.name).fill_null(0),
}


@dataclass(frozen=True)
class IdCheck:
    """A logistic model of the judge's scores, which gives log-odds."""

    weights: dict[str, float]
    intercept: float

    def scores(self, table: pl.DataFrame) -> np.ndarray:
        features = table.select(INPUTS[name].alias(name) for name in self.weights).to_numpy()
        return np.asarray(features @ list(self.weights.values()) + self.intercept)
