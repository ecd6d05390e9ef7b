"""Training the decision model. Its thresholds come from what rankers made of folds that they never saw."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from linkage.engine import Engine
from linkage.evidence.close_reading import contradictions
from linkage.evidence.kind import Kind
from linkage.evidence.table import CLOSE_FOR_PAPERS, LEARNT_CLOSE, QUICK, QUICK_FOR_PAPERS
from linkage.ranking import id_check
from linkage.ranking.cascade import IS_DECLARED
from linkage.ranking.model import TARGET_PRECISIONS, DecisionModel
from linkage.ranking.ranker import Ranker
from linkage.training.examples import Example, search_and_weigh
from linkage.training.fitting import EVERY_FOLD, as_ranked, by_fold, fit_ranker, guesses
from linkage.training.masking import masked_copies

_SCREEN_ROUNDS = 250
_FINAL_ROUNDS = 700
_LOWEST_LINK, _HIGHEST_LINK = 0.5, 0.9995


class Recipe(NamedTuple):
    """`answers_given_up` is the share of rows with an answer that may be called no_match.

    IDs are checked as if the share `wrong_ids` of them named another study.
    """

    quick: list[Kind]
    close: list[Kind]
    answers_given_up: float
    wrong_ids: float


# A third is far worse than most lists. A paper's one number is mostly its own, though it may be a cited trial's.
FOR_TRIALS = Recipe(QUICK, LEARNT_CLOSE, 0.04, 1 / 3)
FOR_PAPERS = Recipe(QUICK + QUICK_FOR_PAPERS, LEARNT_CLOSE + CLOSE_FOR_PAPERS, 0.07, 0.12)


@dataclass(frozen=True)
class Training:
    """Rankers learn from `copies`, whose fields are hidden at random. `typical` and `with_ids` set the thresholds."""

    screens: dict[int, Ranker]
    copies: pl.DataFrame
    typical: pl.DataFrame
    answered_rows: list[int]
    with_ids: pl.DataFrame
    registry_size: int
    recipe: Recipe

    @classmethod
    def on(cls, examples: Sequence[Example], with_ids: Sequence[Example], engine: Engine, recipe: Recipe) -> Self:
        """Examples of full weight are the typical ones. `with_ids` declare right IDs and look-alikes' IDs."""
        plain = search_and_weigh(examples, engine)
        copies = masked_copies(plain, engine.registry)
        screens = by_fold(copies.table, lambda some: fit_ranker(some, _names(recipe.quick), _SCREEN_ROUNDS))
        tables = copies, replace(plain, table=plain.table.filter(weight=1)), search_and_weigh(with_ids, engine)
        read = [table.read_closely(screens.__getitem__, engine.readers) for table in tables]
        answered = [row for row, one in enumerate(examples) if one.answer]
        return cls(screens, read[0], read[1], answered, read[2], engine.registry.snapshot.studies, recipe)

    def final(self, without: Collection[Kind] = ()) -> Ranker:
        return fit_ranker(self.copies, _names(self.recipe.quick + self.recipe.close, without), _FINAL_ROUNDS)

    def model(self) -> DecisionModel:
        features = _names(self.recipe.quick + self.recipe.close)
        finals = by_fold(self.copies, lambda some: fit_ranker(some, features, _FINAL_ROUNDS))
        guessed = guesses(self.typical, finals.__getitem__)
        answered = guessed.filter(pl.col("row").is_in(self.answered_rows))
        return DecisionModel(
            self.screens[EVERY_FOLD],
            finals[EVERY_FOLD],
            link_from=link_thresholds(guessed.filter(~pl.col("differs"))),
            no_match_below=float(np.quantile(answered["any_chance"], self.recipe.answers_given_up)),
            id_check=fit_id_check(as_ranked(self.with_ids, finals.__getitem__), self.recipe.wrong_ids),
            registry_size=self.registry_size,
        )


def fit_id_check(ranked: pl.DataFrame, wrong_ids: float) -> id_check.IdCheck:
    is_answer = pl.col("is_answer")
    declared = ranked.with_columns(**id_check.FEATURES).filter(IS_DECLARED)
    weight = pl.when(is_answer).then((1 - wrong_ids) / is_answer.mean()).otherwise(wrong_ids / (1 - is_answer.mean()))
    declared = declared.with_columns(weight=weight)
    features = declared.select(list(id_check.FEATURES)).to_numpy()
    fitted = LogisticRegression(max_iter=1_000).fit(features, declared["is_answer"], declared["weight"])
    unrefuted = declared.with_columns(chance=fitted.predict_proba(features)[:, 1]).filter(
        pl.col(contradictions.name) == 0
    )
    weights = dict(zip(id_check.FEATURES, fitted.coef_[0].tolist(), strict=True))
    return id_check.IdCheck(weights, float(fitted.intercept_[0]), link_thresholds(unrefuted))


def link_thresholds(guessed: pl.DataFrame) -> list[float]:
    """For each target, the lowest probability above which links reach it.

    Precision is the mean of what was observed and what the probabilities promise. At 98% the first
    rests on a handful of mistakes, and alone it would make the threshold jump from one sample to the next.
    """
    ranked = guessed.sort("chance", descending=True)
    chances, weights = ranked["chance"].to_numpy(), ranked["weight"].to_numpy()
    precision = np.cumsum(weights * (chances + ranked["is_answer"].to_numpy()) / 2) / np.cumsum(weights)
    lowest = [chances[precision >= target].min(initial=1) for target in TARGET_PRECISIONS]
    return [float(np.clip(chance, _LOWEST_LINK, _HIGHEST_LINK)) for chance in lowest]


def _names(kinds: Sequence[Kind], without: Collection[Kind] = ()) -> list[str]:
    return [kind.name for kind in kinds if kind not in without]
