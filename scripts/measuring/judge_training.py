"""Trains the judge on the lists' tuning parts. Its thresholds come from what it made of folds that it never saw."""

import gc
import logging
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Self

import click
import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from linkage.documents.document import Kind
from linkage.evaluation.metrics import Scored
from linkage.judge import id_check
from linkage.judge.cascade import IS_DECLARED
from linkage.judge.evidence.close_reading import contradictions
from linkage.judge.evidence.feature import Feature
from linkage.judge.evidence.table import LEARNT_CLOSE, QUICK
from linkage.judge.judge import alone
from linkage.judge.model import TARGET_PRECISIONS, Calibration, JudgeModel
from linkage.judge.ranker import Ranker
from linkage.links.linker import Linker
from linkage.registries.build import open_registry
from linkage.registries.reader import Registry
from linkage.settings import Models
from linkage.storage.files import write_json
from linkage.storage.workspace import Workspace
from linkage.training.examples import Example, search_and_weigh, stacked
from linkage.training.fitting import EVERY_FOLD, as_ranked, by_fold, fit_ranker, guesses
from linkage.training.masking import masked_copies
from scripts.measuring.accuracy_tables import by_size, with_tables
from scripts.measuring.benchmark_lists import IDS, PAPERS, WEIGHTS, examples_of
from scripts.measuring.growth import growth_power, screened, thinned
from scripts.measuring.minimal_pairs import example_of, titles_of
from scripts.measuring.papers import with_own_ids, with_wrong_ids

_SCREEN_ROUNDS = 600
_FINAL_ROUNDS = 1_000
_LOWEST_LINK, _HIGHEST_LINK = 0.5, 0.9995
_COPIED_TITLES = 200
_SHARES_OF_THE_REGISTRY = (0.25, 0.5)
# The share of rows with an answer that may be called no_match.
_ANSWERS_GIVEN_UP = {Kind.TRIAL: 0.04, Kind.PAPER: 0.07}
# A study with a hint gets a chance just above this, and must reach a person.
_HIGHEST_NO_MATCH = 0.25
# IDs are checked as if this share named another study. A third is far worse than most lists are.
_WRONG_IDS = {Kind.TRIAL: 1 / 3, Kind.PAPER: 0.12}


@dataclass(frozen=True)
class Training:
    """Trees learn from `copies`, whose fields are hidden at random. `typical` and `with_ids` set the thresholds."""

    examples: list[Example]
    screens: dict[int, Ranker]
    copies: pl.DataFrame
    typical: pl.DataFrame
    with_ids: pl.DataFrame

    @classmethod
    def on(cls, folder: Path, linker: Linker) -> Self:
        """Examples of full weight are the typical ones."""
        registry = linker.registry
        *lists, papers, ids = (
            examples_of(folder, name, registry, for_testing=False) for name in (*WEIGHTS, PAPERS, IDS)
        )
        examples = [*chain(*lists), *papers, *_copied_titles(registry)]
        plain = search_and_weigh(examples, linker)
        copies = masked_copies(plain.with_strangers(), registry)
        # The screen also learns to judge a pair by itself, which is how two rows are compared.
        lone = alone(copies.table.filter(pl.col("has_abstract").is_null())).with_columns(row=pl.int_range(pl.len()))
        both = stacked([copies.table, lone])
        screens = by_fold(both, lambda some: fit_ranker(some, _names(QUICK), _SCREEN_ROUNDS))
        with_ids = search_and_weigh(ids + with_own_ids(papers) + with_wrong_ids(papers, registry), linker)
        tables = copies, replace(plain, table=plain.table.filter(weight=1)), with_ids
        return cls(
            examples, screens, *(table.read_closely(screens.__getitem__, linker.transformers) for table in tables)
        )

    def final(self, table: pl.DataFrame, without: Collection[Feature] = ()) -> Ranker:
        return fit_ranker(table, _names(QUICK + LEARNT_CLOSE, without), _FINAL_ROUNDS)

    def model(self, registry_size: int) -> JudgeModel:
        finals = by_fold(self.copies, self.final)
        calibrations = {kind: self._calibration(kind, finals) for kind in Kind}
        return JudgeModel(self.screens[EVERY_FOLD], finals[EVERY_FOLD], calibrations, registry_size)

    def _calibration(self, kind: Kind, finals: dict[int, Ranker]) -> Calibration:
        guessed = guesses(self.typical.filter(kind=kind), finals.__getitem__)
        answered = guessed.filter(pl.col("row").is_in([row for row, one in enumerate(self.examples) if one.answer]))
        return Calibration(
            link_thresholds(guessed.filter(~pl.col("differs"))),
            min(_HIGHEST_NO_MATCH, float(np.quantile(answered["any_chance"], _ANSWERS_GIVEN_UP[kind]))),
            *fit_id_check(as_ranked(self.with_ids.filter(kind=kind), finals.__getitem__), _WRONG_IDS[kind]),
        )


def _copied_titles(registry: Registry) -> list[Example]:
    """Many lists copy the registry's brief or official titles, and none of the labelled ones does."""
    drawn = [nct_id for nct_id, _ in titles_of(registry, for_testing=False)[:_COPIED_TITLES]]
    studies = registry.studies(drawn)
    return [example_of(studies[n].titles[-(at % 2)], n, n, 0.5) for at, n in enumerate(drawn) if studies[n].titles]


def fit_id_check(ranked: pl.DataFrame, wrong_ids: float) -> tuple[id_check.IdCheck, list[float]]:
    is_answer = pl.col("is_answer")
    declared = ranked.with_columns(**id_check.INPUTS).filter(IS_DECLARED)
    weight = pl.when(is_answer).then((1 - wrong_ids) / is_answer.mean()).otherwise(wrong_ids / (1 - is_answer.mean()))
    declared = declared.with_columns(weight=weight)
    features = declared.select(list(id_check.INPUTS)).to_numpy()
    fitted = LogisticRegression(max_iter=1_000).fit(features, declared["is_answer"], declared["weight"])
    unrefuted = declared.with_columns(chance=fitted.predict_proba(features)[:, 1]).filter(
        pl.col(contradictions.name) == 0
    )
    weights = dict(zip(id_check.INPUTS, fitted.coef_[0].tolist(), strict=True))
    return id_check.IdCheck(weights, float(fitted.intercept_[0])), link_thresholds(unrefuted)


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


def _names(features: Sequence[Feature], without: Collection[Feature] = ()) -> list[str]:
    return [feature.name for feature in features if feature not in without]


def growth(training: Training, workspace: Workspace, registry: Registry) -> dict[int, list[Scored]]:
    """The lists' tuning rows against registries of three sizes, each row by a screen that never saw it."""
    rows = [one for one in training.examples if one.record.key and one.record.document.kind == Kind.TRIAL]
    runs, answers = {}, {one.answer for one in rows if one.answer}
    for part in _SHARES_OF_THE_REGISTRY:
        with (
            tempfile.TemporaryDirectory() as folder,
            open_registry(thinned(workspace, Path(folder), part, answers)) as small,
        ):
            runs[small.snapshot.studies] = screened(rows, small, training.screens)
    return runs | {registry.snapshot.studies: screened(rows, registry, training.screens)}


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--output", type=click.Path(path_type=Path), required=True)
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/accuracy.md", show_default=True)
def main(folder: Path, workspace: Path, output: Path, page: Path) -> None:
    """Fit it to the labelled lists in FOLDER, and write into the page how its odds fare as the registry grows."""
    gc.set_threshold(100_000)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)
    space = Workspace(workspace)
    with open_registry(space) as registry:
        training = Training.on(folder, Linker.of(space, registry, Models(), shipped_only=True))
        model, runs = training.model(registry.snapshot.studies), growth(training, space, registry)
    power = round(growth_power(runs), 2)
    write_json(output, replace(model, growth_power=power))
    table = f"{by_size(runs)}\n\nThe odds are overstated by the registry's growth to the power {power:.2f}."
    page.write_text(with_tables(page.read_text("utf-8"), {"growth": table}), "utf-8")


if __name__ == "__main__":
    main()
