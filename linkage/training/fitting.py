"""Fitting rankers, and reading off what they make of examples."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import lightgbm
import numpy as np
import polars as pl

from linkage.judge.candidate import OUTWEIGHS_OTHER_WORDS
from linkage.judge.cascade import SCORE, SCREENED, is_doubtful
from linkage.judge.evidence.close_reading import contradictions, words_swapped
from linkage.judge.evidence.table import FEATURES
from linkage.judge.ranker import Ranker, chance, matrix
from linkage.settings import cores
from linkage.training.examples import FOLDS, ROW, scored_by_fold

EVERY_FOLD = -1
_SETTINGS = {
    "num_leaves": 16,
    "learning_rate": 0.05,
    "min_data_in_leaf": 30,
    "min_sum_hessian_in_leaf": 0.5,
    "lambda_l2": 10,
    "feature_fraction": 0.3,
    "max_bin": 63,
    "monotone_constraints_method": "intermediate",
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbose": -1,
    "seed": 0,
}


def fit_ranker(
    table: pl.DataFrame, features: Sequence[str], rounds: int, start: Ranker | None = None, *, any_way: bool = False
) -> Ranker:
    """Each example chooses between its candidates and "none of them". With `start`, the trees correct that ranker's."""
    labels, weights = table["is_answer"].to_numpy().astype(float), table["weight"].to_numpy()
    rows = np.unique(table["row"].to_numpy(), return_inverse=True)[1]

    def softmax_loss(scores: np.ndarray, _: object) -> tuple[np.ndarray, np.ndarray]:
        odds = np.exp(scores.clip(-30, 30))
        chances = odds / (1 + np.bincount(rows, odds))[rows]
        return weights * (chances - labels), weights * np.maximum(chances * (1 - chances), 1e-6)

    directions = [0 if any_way else int(FEATURES[name].direction) for name in features]
    settings = _SETTINGS | {"objective": softmax_loss, "monotone_constraints": directions}
    dataset = lightgbm.Dataset(
        matrix(table, list(features)),
        labels,
        init_score=start and start.scores(table),
        params={"feature_pre_filter": False, "verbose": -1},
    )
    booster = lightgbm.train(settings, dataset, rounds)
    return Ranker(list(features), booster.model_to_string())


def by_fold(table: pl.DataFrame, fit: Callable[[pl.DataFrame], Ranker]) -> dict[int, Ranker]:
    """For each fold a ranker that never saw it, and one that saw them all."""
    folds = (*range(FOLDS), EVERY_FOLD)
    with ThreadPoolExecutor(cores()) as pool:
        return dict(zip(folds, pool.map(lambda fold: fit(table.filter(pl.col("fold") != fold)), folds), strict=True))


def as_ranked(shortlists: pl.DataFrame, *steps: Callable[[int], Ranker]) -> pl.DataFrame:
    """With the `score` that `match` would give, but for hints, which link nothing. Each step gives a fold's ranker."""
    final = pl.Series(np.sum([scored_by_fold(shortlists, step, "score")["score"] for step in steps], 0))
    return shortlists.with_columns(score=pl.when(is_doubtful()).then(final).otherwise(SCREENED))


def guesses(shortlists: pl.DataFrame, *steps: Callable[[int], Ranker]) -> pl.DataFrame:
    """A row for each example: its best candidate and that one's chance, and the chances of any and of the truth."""
    chances, is_answer = pl.col("chance"), pl.col("is_answer")
    return (
        as_ranked(shortlists, *steps)
        .with_columns(chance=chance(SCORE))
        .sort(ROW, -chances, "nct_id")
        .group_by(ROW, maintain_order=True)
        .agg(
            pl.first("nct_id", "chance", "is_answer", "weight"),
            differs=pl.first(contradictions.name)
            > pl.first(words_swapped.name) * (SCORE.first() >= OUTWEIGHS_OTHER_WORDS),
            any_chance=chances.sum(),
            truth_chance=pl.when(is_answer.any()).then(chances.dot(is_answer)).otherwise(1 - chances.sum()),
        )
    )
