"""Trains the papers' decision model on the tuning part of papers.csv, and measures it on the test part."""

import gc
import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from linkage.candidates.search import find_candidates
from linkage.engine import Engine
from linkage.evaluation.metrics import figures, recall_at_precision, share
from linkage.ranking.model import DecisionModel
from linkage.registry.build import open_registry
from linkage.registry.reader import Registry
from linkage.settings import Models
from linkage.training.examples import Example
from linkage.weights import DECISION_MODEL
from linkage.workspace.layout import Workspace
from scripts.measuring.accuracy_tables import markdown, with_tables
from scripts.measuring.benchmark_lists import PAPERS, examples_of, truth_of
from scripts.measuring.decision_training import FOR_PAPERS, Training
from scripts.measuring.linking import Judged, link

_TITLES_ALONE = "publications.csv"
_LOOK_ALIKES = 20
_FIGURES = {
    "Top-1": "top_1",
    "Precision": "precision",
    "Recall": "recall",
    "Answers called `no_match`": "answers_called_no_match",
}


def train(folder: Path, engine: Engine) -> Training:
    """Papers that come without an abstract are learnt from a list of titles."""
    registry = engine.registry
    papers = examples_of(folder, PAPERS, registry, for_testing=False)
    titles = [
        replace(one, record=replace(one.record, trial=replace(one.record.trial, is_paper=True)))
        for one in examples_of(folder, _TITLES_ALONE, registry, for_testing=False)
    ]
    return Training.on(papers + titles, with_own_ids(papers) + with_wrong_ids(papers, registry), engine, FOR_PAPERS)


def with_own_ids(examples: Sequence[Example]) -> list[Example]:
    return [replace(one, record=replace(one.record, nct_cell=one.answer)) for one in examples if one.answer]


def with_wrong_ids(examples: Sequence[Example], registry: Registry) -> list[Example]:
    """Half name a study that the search finds, as a cited trial would be, and half another paper's, as a slip would."""
    chance, answered = random.Random(0), [one for one in examples if one.answer]
    found = find_candidates([replace(one.record, key=str(row)) for row, one in enumerate(answered)], registry, {})
    wrong = []
    for row, one in enumerate(answered):
        pool = found.filter(row=row)["nct_id"].head(_LOOK_ALIKES) if row % 2 else [other.answer for other in answered]
        if others := sorted({*pool} - {one.answer}):
            wrong.append(replace(one, record=replace(one.record, nct_cell=chance.choice(others))))
    return wrong


def table(folder: Path, engine: Engine) -> str:
    examples, truth = examples_of(folder, PAPERS, engine.registry, for_testing=True), truth_of(folder, PAPERS)
    groups: dict[str, list[Judged]] = {"All": link(examples, engine)}
    for one in sorted(groups["All"], key=lambda one: truth[one.example.record.record_id]["source"]):
        groups.setdefault(f"`{truth[one.example.record.record_id]['source']}`", []).append(one)
    lines = []
    for name, judged in groups.items():
        rows = [one.scored for one in judged]
        found = figures(rows)
        lines.append([name, len(rows), found["top_1"].total, *(found[figure] for figure in _FIGURES.values())])
    best = recall_at_precision([one.scored for one in groups["All"]], 0.97)
    own, wrong = (
        share([one.verdict.nct_id == one.example.record.nct_cell for one in link(declaring, engine)])
        for declaring in (with_own_ids(examples), with_wrong_ids(examples, engine.registry))
    )
    return (
        f"{markdown(['Source', 'Papers', 'With an answer', *_FIGURES], lines)}\n\n"
        f"The best recall at precision 0.97 is {best:.3f}. A paper's own number is confirmed {own} of the time, "
        f"and a wrong one {wrong}."
    )


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/papers.md", show_default=True)
@click.option("--save-model", type=click.Path(path_type=Path), help="Train a new model, write it here, and measure it.")
def main(folder: Path, workspace: Path, page: Path, save_model: Path | None) -> None:
    """Rewrite the page's figures from the labelled papers in FOLDER."""
    gc.set_threshold(100_000)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)
    space = Workspace(workspace)
    with open_registry(space) as registry:
        engine = Engine.of(space, registry, Models(), shipped_only=True, for_papers=not save_model)
        if save_model:
            power = DecisionModel.load(DECISION_MODEL).growth_power
            engine = replace(engine, model=replace(train(folder, engine).model(), growth_power=power))
            engine.model.save(save_model)
        page.write_text(with_tables(page.read_text("utf-8"), {"papers": table(folder, engine)}), "utf-8")


if __name__ == "__main__":
    main()
