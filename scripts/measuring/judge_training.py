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
from linkage.judge.cascade import IS_DECLARED, SCREENED
from linkage.judge.evidence import close_reading
from linkage.judge.evidence.close_reading import contradictions
from linkage.judge.evidence.feature import Feature
from linkage.judge.evidence.table import CLOSE, LEARNT_CLOSE, QUICK
from linkage.judge.judge import alone
from linkage.judge.model import TARGET_PRECISIONS, Calibration, JudgeModel
from linkage.judge.ranker import Ranker
from linkage.links.linker import Linker
from linkage.readers.lists import RecordList
from linkage.readers.spelling import correct_spelling
from linkage.registries.build import open_registry
from linkage.registries.reader import Registry
from linkage.settings import Models
from linkage.storage.files import write_json
from linkage.storage.workspace import Workspace
from linkage.training.examples import ROW, Example, search_and_weigh, stacked
from linkage.training.fitting import EVERY_FOLD, as_ranked, by_fold, fit_ranker, guesses
from linkage.training.masking import masked_copies
from scripts.measuring.accuracy_tables import as_rankings, by_size, with_tables
from scripts.measuring.baselines import baselines
from scripts.measuring.benchmark_lists import IDS, MAIN_LIST, PAPERS, WEIGHTS, examples_of
from scripts.measuring.growth import growth_power, screened, thinned
from scripts.measuring.linking import link
from scripts.measuring.minimal_pairs import example_of, minimal_pairs, titles_of
from scripts.measuring.papers import with_own_ids, with_wrong_ids
from scripts.measuring.roughening import roughened, under_local_names
from scripts.measuring.written_lists import Part, written_examples, written_rows

_STAGES = {
    "Without the reranker on titles": [close_reading.title_score, close_reading.title_score_lead],
    "Without any close reading": CLOSE,
}
_SCREEN_ROUNDS, _FINAL_ROUNDS, _MISSED_ROUNDS = 450, 600, 100
_LOWEST_LINK, _HIGHEST_LINK = 0.5, 0.9995
_COPIED_TITLES, _MINIMAL_PAIRS = 250, 700
# What a row weighs beside a real one, which is learnt from three times.
_MADE_UP, _WRITTEN = 0.9, 0.8
# Offshoots and local projects have a model of their own. At full weight they would make every short row doubtful.
_NO_TRIAL = 0.2
# The written rows together count for about half as much as the real ones, when the threshold for links is set.
_WRITTEN_IN_THRESHOLD = 0.08
_SHARES_OF_THE_REGISTRY = (0.25, 0.5)
# The share of rows with an answer that may be called no_match.
_ANSWERS_GIVEN_UP = {Kind.TRIAL: 0.04, Kind.PAPER: 0.07}
# A study with a hint gets a chance just above this, and must reach a person.
_HIGHEST_NO_MATCH = 0.25
# IDs are checked as if this share named another study. A third is far worse than most lists are.
_WRONG_IDS = {Kind.TRIAL: 1 / 3, Kind.PAPER: 0.12}


@dataclass(frozen=True)
class Training:
    """Trees learn from `copies`, whose fields are hidden at random. The other three tables set the thresholds."""

    examples: list[Example]
    screens: dict[int, Ranker]
    copies: pl.DataFrame
    typical: pl.DataFrame
    with_ids: pl.DataFrame
    written: pl.DataFrame

    @classmethod
    def on(cls, folder: Path, linker: Linker) -> Self:
        """Examples of full weight are the typical ones."""
        registry = linker.registry
        *lists, papers, ids = (
            examples_of(folder, name, registry, for_testing=False) for name in (*WEIGHTS, PAPERS, IDS)
        )
        examples = [*chain(*lists), *papers]
        plain, made, written = (
            search_and_weigh(some, linker)
            for some in (
                examples,
                _made_up(lists[0], registry),
                _written(registry),
            )
        )
        renamed = search_and_weigh(_renamed(written.examples, registry), linker)
        copies = [
            masked_copies(plain.with_strangers(), registry),
            masked_copies(made, registry, [0]),
            masked_copies(renamed, registry, [0], and_absent=True),
            masked_copies(written, registry, [0], and_absent=True),
        ]
        quick = stacked([one.table for one in copies])
        # The screen also learns to judge a pair by itself, which is how two rows are compared.
        lone = alone(copies[0].table.filter(pl.col("has_abstract").is_null())).with_columns(row=pl.int_range(pl.len()))
        screens = by_fold(stacked([quick, lone]), lambda some: fit_ranker(some, _names(QUICK), _SCREEN_ROUNDS))
        with_ids = search_and_weigh(ids + with_own_ids(papers) + with_wrong_ids(papers, registry), linker)
        *learnt, typical, declaring = (
            table.read_closely(screens.__getitem__, linker.transformers)
            for table in (*copies, replace(plain, table=plain.table.filter(weight=1)), with_ids)
        )
        return cls(
            examples, screens, stacked(learnt), typical, declaring, learnt[-1].filter(pl.col("weight") > _NO_TRIAL)
        )

    def final(self, table: pl.DataFrame, without: Collection[Feature] = ()) -> Ranker:
        return fit_ranker(table, _names(QUICK + LEARNT_CLOSE, without), _FINAL_ROUNDS)

    def model(self, registry_size: int) -> JudgeModel:
        finals = by_fold(self.copies, self.final)
        is_best = SCREENED.rank("ordinal", descending=True).over(ROW) == 1
        unlisted = self.copies.filter(is_best, ~pl.col("is_answer").any().over(ROW))
        unlisted = unlisted.with_columns(is_answer=pl.col("answer") != "none")
        missed = fit_ranker(unlisted, _names(QUICK), _MISSED_ROUNDS, any_way=True)
        calibrations = {kind: self._calibration(kind, finals) for kind in Kind}
        return JudgeModel(self.screens[EVERY_FOLD], finals[EVERY_FOLD], missed, calibrations, registry_size)

    def _calibration(self, kind: Kind, finals: dict[int, Ranker]) -> Calibration:
        guessed, written = (
            guesses(some.filter(kind=kind), finals.__getitem__) for some in (self.typical, self.written)
        )
        answered = guessed.filter(pl.col("row").is_in([row for row, one in enumerate(self.examples) if one.answer]))
        both = pl.concat([guessed, written.with_columns(pl.col("weight") * _WRITTEN_IN_THRESHOLD)])
        return Calibration(
            link_thresholds(both.filter(~pl.col("differs"))),
            min(_HIGHEST_NO_MATCH, float(np.quantile(answered["any_chance"], _ANSWERS_GIVEN_UP[kind]))),
            *fit_id_check(as_ranked(self.with_ids.filter(kind=kind), finals.__getitem__), _WRONG_IDS[kind]),
        )


def _written(registry: Registry) -> list[Example]:
    examples = written_examples(written_rows(Part.JUDGE), registry, _WRITTEN)
    return [one if one.answer else replace(one, weight=_NO_TRIAL) for one in examples]


def _made_up(real: Sequence[Example], registry: Registry) -> list[Example]:
    """Real rows roughened, titles that differ in one thing, and the registry's own titles, which many lists copy."""
    drawn = [nct_id for nct_id, _ in titles_of(registry, for_testing=False)[:_COPIED_TITLES]]
    studies = registry.studies(drawn)
    copied = [example_of(studies[n].titles[-(at % 2)], n, n) for at, n in enumerate(drawn) if studies[n].titles]
    altered = [one.example for one in minimal_pairs(registry, _MINIMAL_PAIRS, for_testing=False)]
    return _as_read([*copied, *altered, *roughened([*real, *copied])], _MADE_UP, registry)


def _renamed(written: Sequence[Example], registry: Registry) -> list[Example]:
    return _as_read(list(under_local_names([one for one in written if one.answer])), _WRITTEN, registry)


def _as_read(made: Sequence[Example], weight: float, registry: Registry) -> list[Example]:
    listing = correct_spelling(RecordList([one.record for one in made], [], {"title": []}, ""), registry.spellings())
    return [replace(one, record=record, weight=weight) for one, record in zip(made, listing.records, strict=True)]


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


def stages(training: Training, folder: Path, linker: Linker) -> str:
    """On the main list's test part, with the final ranker trained again without some evidence."""
    tests = examples_of(folder, MAIN_LIST, linker.registry, for_testing=True)
    finals = {"trial-link": linker.model.final} | {
        name: training.final(training.copies, without) for name, without in _STAGES.items()
    }
    linkers = {name: replace(linker, model=replace(linker.model, final=final)) for name, final in finals.items()}
    runs = {name: [one.scored for one in link(tests, each)] for name, each in linkers.items()}
    return as_rankings(runs | baselines(linker.registry, tests))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--output", type=click.Path(path_type=Path), required=True)
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/accuracy.md", show_default=True)
def main(folder: Path, workspace: Path, output: Path, page: Path) -> None:
    """Fit it to the labelled lists in FOLDER, and write its tables of stages and of growth into the page."""
    gc.set_threshold(100_000)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)
    space = Workspace(workspace)
    with open_registry(space) as registry:
        linker = Linker.of(space, registry, Models(), shipped_only=True)
        training = Training.on(folder, linker)
        runs = growth(training, space, registry)
        model = replace(training.model(registry.snapshot.studies), growth_power=round(growth_power(runs), 2))
        write_json(output, model)
        power = f"The odds are overstated by the registry's growth to the power {model.growth_power:.2f}."
        filled = {
            "growth": f"{by_size(runs)}\n\n{power}",
            "stages": stages(training, folder, replace(linker, model=model)),
        }
    page.write_text(with_tables(page.read_text("utf-8"), filled), "utf-8")


if __name__ == "__main__":
    main()
