"""Measures the judge on the test part of papers.csv, for docs/papers.md."""

import gc
import logging
import random
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from linkage.evaluation.metrics import figures, recall_at_precision, share
from linkage.links.linker import Linker
from linkage.registries.build import open_registry
from linkage.registries.reader import Registry
from linkage.search.search import find_candidates
from linkage.settings import Models
from linkage.storage.workspace import Workspace
from linkage.training.examples import Example
from scripts.measuring.accuracy_tables import markdown, with_tables
from scripts.measuring.benchmark_lists import PAPERS, examples_of, truth_of
from scripts.measuring.linking import Judged, link

_LOOK_ALIKES = 20
_FIGURES = {
    "Top-1": "top_1",
    "Precision": "precision",
    "Recall": "recall",
    "Answers called `no_match`": "answers_called_no_match",
}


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


def table(folder: Path, linker: Linker) -> str:
    examples, truth = examples_of(folder, PAPERS, linker.registry, for_testing=True), truth_of(folder, PAPERS)
    groups: dict[str, list[Judged]] = {"All": link(examples, linker)}
    for one in sorted(groups["All"], key=lambda one: truth[one.example.record.record_id]["source"]):
        groups.setdefault(f"`{truth[one.example.record.record_id]['source']}`", []).append(one)
    lines = []
    for name, judged in groups.items():
        rows = [one.scored for one in judged]
        found = figures(rows)
        lines.append([name, len(rows), found["top_1"].total, *(found[figure] for figure in _FIGURES.values())])
    best = recall_at_precision([one.scored for one in groups["All"]], 0.97)
    own, wrong = (
        share([one.verdict.nct_id == one.example.record.nct_cell for one in link(declaring, linker)])
        for declaring in (with_own_ids(examples), with_wrong_ids(examples, linker.registry))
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
def main(folder: Path, workspace: Path, page: Path) -> None:
    """Rewrite the page's figures from the labelled papers in FOLDER."""
    gc.set_threshold(100_000)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)
    space = Workspace(workspace)
    with open_registry(space) as registry:
        linker = Linker.of(space, registry, Models(), shipped_only=True)
        page.write_text(with_tables(page.read_text("utf-8"), {"papers": table(folder, linker)}), "utf-8")


if __name__ == "__main__":
    main()
