"""Trains the decision model on the labelled lists, and measures it out of fold for docs/accuracy.md."""

import gc
import logging
import re
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import click

from linkage.candidates.semantic import SemanticIndex
from linkage.evaluation import accuracy_tables as tables
from linkage.evaluation.baselines import baselines
from linkage.evaluation.benchmark_lists import MAIN_LIST, WEIGHTS, labels_of, read_truth
from linkage.evaluation.growth import growth_power, thinned
from linkage.evaluation.metrics import Scored, scored_guess, share
from linkage.evaluation.out_of_fold import Course, link, train
from linkage.records.reader import read_list
from linkage.records.record import Trial
from linkage.registry.reader import Registry
from linkage.scoring.close_reading import Readers
from linkage.scoring.evidence import READ
from linkage.scoring.lessons import FOLDS, Label
from linkage.scoring.matcher import Matcher, with_spelling_corrected
from linkage.scoring.training import Trained
from linkage.settings import DEFAULT_TARGET_PRECISION, Models
from linkage.text.identifiers import codes_in
from linkage.text.normalise import fold
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

_FULL_REGISTRY = 600_000
_SHARES = (0.25, 0.5)
_STAGES = {
    "Without MPNet's cosine": ["meaning", "meaning_lead"],
    "Without the reranker on titles": ["title_score", "title_score_lead"],
    "Without criteria": ["criteria_score"],
    "Without outcomes": ["outcome_score"],
    "Without any close reading": list(READ),
}


class Measurement:
    def __init__(self, folder: Path, workspace: Workspace, registry: Registry) -> None:
        self._folder, self._workspace, self._registry = folder, workspace, registry
        self._readers = Readers(Models(), workspace.score_cache)
        self._lists = {name: labels_of(folder, name, registry) for name in WEIGHTS}
        self._labels = [label for labels in self._lists.values() for label in labels]
        self._main, self._matcher = self._lists[MAIN_LIST], Matcher(registry, self._readers)
        self.course: Course = train(registry, self._readers, self._labels)
        self._runs = {name: self._link(self._matcher, labels) for name, labels in self._lists.items()}

    def lists(self) -> str:
        return tables.in_full({f"`{name}.csv`": rows for name, rows in self._runs.items()})

    def settings(self, power: float) -> str:
        index = SemanticIndex(self._workspace, self._registry, self._readers.encoder.model)
        runs = {
            "No semantic index": self._runs[MAIN_LIST],
            f"Semantic index over {index.coverage:.0%} of the registry": self._link(
                Matcher(self._registry, self._readers, index), self._main
            ),
            "Identifiers hidden": self._link(self._matcher, self._altered(_without_identifiers)),
            "Titles only": self._link(self._matcher, self._altered(lambda trial: Trial(title=trial.title))),
            f"Threshold for {_FULL_REGISTRY:,} studies": _guessed(self.course.trained, _FULL_REGISTRY, power),
        }
        vectors = self._readers.encoder.run([fold(label.record.trial.title) for label in self._main])
        found = index.recall_against_exact_search(vectors)
        return f"{tables.in_brief(runs)}\n\nHNSW finds {found:.3f} of the ten nearest titles that exact search finds."

    def stages(self) -> str:
        runs = {"trial-link": self._runs[MAIN_LIST]}
        runs |= {name: _guessed(self.course.without(evidence)) for name, evidence in _STAGES.items()}
        return tables.as_rankings(runs | baselines(self._registry, self._main))

    def growth(self) -> tuple[str, float]:
        runs, answers = {}, {label.answer for label in self._labels if label.answer}
        for part in _SHARES:
            with (
                tempfile.TemporaryDirectory() as folder,
                Registry(thinned(self._workspace, Path(folder), part, answers)) as small,
            ):
                matcher = Matcher(small, self._readers)
                runs[small.snapshot.studies] = {
                    name: self._link(matcher, labels) for name, labels in self._lists.items()
                }
        runs[self._registry.snapshot.studies] = self._runs
        every = {size: [row for rows in each.values() for row in rows] for size, each in runs.items()}
        power = growth_power(every)
        table = tables.by_size({size: each[MAIN_LIST] for size, each in runs.items()}, every)
        return f"{table}\n\nThe odds are overstated by the registry's growth to the power {power:.2f}.", power

    def export(self) -> str:
        """Its rows are those of the main list, so each takes its twin's fold."""
        truth, twins = read_truth(self._folder / "export.truth.csv"), {one.record.record_id: one for one in self._main}
        records = read_list(self._folder / "export.txt").records
        labels = [
            replace(twins[record.record_id], record=record, answer=truth[record.record_id]["nct_id"] or None)
            for record in with_spelling_corrected(records, self._registry)
        ]
        titles = [(record.title, truth[record.record_id]["clean_title"]) for record in records]
        restored = share([_letters(found) == _letters(clean) for found, clean in titles if clean.isascii()])
        return (
            f"{tables.by_id_cell(link(self._matcher, labels, self.course.trained), truth)}\n\n"
            f"{len(records):,} rows come out, for {len({r.record_id for r in records}):,} "
            f"of the {len(truth):,} records. "
            f"{restored.hits:,} of the {restored.total:,} ASCII titles are restored letter for letter."
        )

    def _link(self, matcher: Matcher, labels: Sequence[Label]) -> list[Scored]:
        log.info("Linking %s rows to %s studies.", len(labels), matcher.registry.snapshot.studies)
        return [one.scored for one in link(matcher, labels, self.course.trained)]

    def _altered(self, alter: Callable[[Trial], Trial]) -> list[Label]:
        return [replace(one, record=replace(one.record, trial=alter(one.record.trial))) for one in self._main]


def _guessed(trained: Trained, size: int = 0, power: float = 0) -> list[Scored]:
    models = [replace(trained.model(number), growth_power=power) for number in range(FOLDS)]
    thresholds = [model.thresholds(DEFAULT_TARGET_PRECISION, size) for model in models]
    return [scored_guess(one, thresholds[one.lesson.label.fold]) for one in trained.guesses if one.lesson.label.typical]


def _without_identifiers(trial: Trial) -> Trial:
    """Those that a title quotes go too."""

    def stripped(text: str) -> str:
        return " ".join(word for word in text.split() if not set(codes_in(word)) & set(trial.identifiers))

    texts = {name: stripped(getattr(trial, name)) for name in ("title", "short_title", "acronym")}
    return replace(trial, identifiers=(), **texts)  # type: ignore[arg-type]


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="Ingested and indexed.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/accuracy.md", show_default=True)
@click.option("--save-model", type=click.Path(path_type=Path), help="Also write the model trained on all the folds.")
def main(folder: Path, workspace: Path, page: Path, save_model: Path | None) -> None:
    """Rewrite the page's figures from the labelled lists in FOLDER."""
    gc.set_threshold(100_000)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)
    log.setLevel(logging.INFO)

    def write(name: str, table: str) -> None:
        page.write_text(tables.with_tables(page.read_text("utf-8"), {name: table}), "utf-8")

    space = Workspace(workspace)
    with Registry(space) as registry:
        if not SemanticIndex(space, registry, Readers(Models(), None).encoder.model).version:
            raise click.ClickException("The workspace has no semantic index. Run `trial-link index` first.")
        measurement = Measurement(folder, space, registry)
        write("lists", measurement.lists())
        write("export", measurement.export())
        table, power = measurement.growth()
        write("growth", table)
        if save_model:
            replace(measurement.course.trained.model(), growth_power=round(power, 2)).save(save_model)
        write("settings", measurement.settings(power))
        write("stages", measurement.stages())


if __name__ == "__main__":
    main()
