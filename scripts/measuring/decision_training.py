"""Training the decision model. Its thresholds come from what rankers made of folds that they never saw."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from linkage.engine import Engine
from linkage.evidence.kind import Kind
from linkage.evidence.table import CLOSE, QUICK, SHOWN_ONLY
from linkage.ranking.model import TARGET_PRECISIONS, DecisionModel
from linkage.ranking.ranker import Ranker
from linkage.training.examples import Example, ExampleTable, search_and_weigh
from linkage.training.fitting import EVERY_FOLD, by_fold, fit_ranker, guesses
from linkage.training.masking import masked_copies

_SCREEN_ROUNDS = 250
_FINAL_ROUNDS = 700
# The share of rows with an answer that may be called no_match, and of right IDs that may fail to be confirmed.
_ANSWERS_GIVEN_UP = 0.04
_RIGHT_IDS_DOUBTED = 0.02
_LOWEST_LINK, _HIGHEST_LINK = 0.5, 0.9995


@dataclass(frozen=True)
class Training:
    """Rankers learn from `copies`, whose fields are hidden at random. Thresholds are set on rows of full weight."""

    screens: dict[int, Ranker]
    copies: pl.DataFrame
    plain: ExampleTable
    shortlists: pl.DataFrame
    with_right_id: pl.DataFrame
    registry_size: int

    @classmethod
    def on(cls, examples: Sequence[Example], engine: Engine) -> Self:
        plain = search_and_weigh(examples, engine)
        copies = masked_copies(plain, engine.registry)
        typical = [one for one in examples if one.weight == 1 and one.answer]
        declared = search_and_weigh(
            [replace(one, record=replace(one.record, nct_cell=one.answer or "")) for one in typical], engine
        )
        screens = by_fold(copies.table, lambda some: fit_ranker(some, _names(QUICK), _SCREEN_ROUNDS))
        read = [table.read_closely(screens.__getitem__, engine.readers) for table in (copies, plain, declared)]
        return cls(screens, read[0], plain, read[1], read[2], engine.registry.snapshot.studies)

    def final(self, without: Collection[Kind] = ()) -> Ranker:
        return fit_ranker(self.copies, _names(QUICK + CLOSE, without), _FINAL_ROUNDS)

    def model(self) -> DecisionModel:
        finals = by_fold(self.copies, lambda some: fit_ranker(some, _names(QUICK + CLOSE), _FINAL_ROUNDS))
        typical = guesses(self.shortlists, finals.__getitem__).filter(pl.col("weight") == 1)
        answered = typical.filter(pl.Series([bool(self.plain.examples[row].answer) for row in typical["row"]]))
        right_ids = guesses(self.with_right_id, finals.__getitem__)
        return DecisionModel(
            self.screens[EVERY_FOLD],
            finals[EVERY_FOLD],
            link_from=link_thresholds(typical),
            no_match_below=float(np.quantile(answered["any_chance"], _ANSWERS_GIVEN_UP)),
            confirm_from=float(np.quantile(right_ids["truth_chance"], _RIGHT_IDS_DOUBTED)),
            registry_size=self.registry_size,
        )


def link_thresholds(guessed: pl.DataFrame) -> list[float]:
    """For each target, the lowest probability above which links reach it.

    Precision is the mean of what was observed and what the probabilities promise. At 98% the first
    rests on a handful of mistakes, and alone it would make the threshold jump from one sample to the next.
    """
    ranked = guessed.sort("chance", descending=True)
    chances = ranked["chance"].to_numpy()
    precision = np.cumsum((chances + ranked["is_answer"].to_numpy()) / 2) / np.arange(1, len(ranked) + 1)
    lowest = [chances[precision >= target].min(initial=1) for target in TARGET_PRECISIONS]
    return [float(np.clip(chance, _LOWEST_LINK, _HIGHEST_LINK)) for chance in lowest]


def _names(kinds: Sequence[Kind], without: Collection[Kind] = ()) -> list[str]:
    return [kind.name for kind in kinds if kind not in SHOWN_ONLY and kind not in without]
