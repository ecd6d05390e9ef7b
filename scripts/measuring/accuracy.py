"""Trains the decision model on the lists' tuning parts, and measures it on their test parts for docs/accuracy.md."""

import gc
import logging
import re
import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import click

from linkage.engine import Engine
from linkage.evaluation.metrics import Scored, share
from linkage.evidence import close_reading
from linkage.evidence.table import CLOSE
from linkage.ranking.model import DecisionModel
from linkage.records.reader import read_list
from linkage.records.record import Trial
from linkage.registry.build import open_registry
from linkage.settings import DEFAULT_ENCODER, Models
from linkage.text.identifiers import codes_in
from linkage.training.examples import Example
from linkage.workspace.layout import Workspace
from scripts.measuring import accuracy_tables as tables
from scripts.measuring.baselines import baselines
from scripts.measuring.benchmark_lists import EXPORT, IDS, MAIN_LIST, WEIGHTS, examples_of, truth_of
from scripts.measuring.decision_training import FOR_TRIALS, Training
from scripts.measuring.growth import growth_power, screened, thinned
from scripts.measuring.linking import link
from scripts.measuring.minimal_pairs import example_of, titles_of
from scripts.measuring.pair_accuracy import pairs_table

_FULL_REGISTRY = 600_000
_SHARES = (0.25, 0.5)
_STAGES = {
    "Without the reranker on titles": [close_reading.title_score, close_reading.title_score_lead],
    "Without any close reading": CLOSE,
}
_TABLES = ("lists", "ids", "export", "pairs", "settings", "stages", "encoders")
_ENCODERS = (DEFAULT_ENCODER, "sentence-transformers/paraphrase-mpnet-base-v2")
_SHARE_INDEXED = 0.1
_COPIED_TITLES = 200
_MINIMAL_PAIRS = 1_000


class Measurement:
    """Each public method gives the page's table of that name."""

    def __init__(self, folder: Path, workspace: Workspace, engine: Engine, small: Path | None = None) -> None:
        self._folder, self._workspace, self.engine, self._small = folder, workspace, engine, small
        self._tests = {
            name: examples_of(folder, name, engine.registry, for_testing=True) for name in (*WEIGHTS, EXPORT, IDS)
        }
        self._main = self._tests[MAIN_LIST]

    @cached_property
    def training(self) -> Training:
        registry = self.engine.registry
        # Many lists copy the registry's brief or official titles, and none of the labelled ones does.
        drawn = [nct_id for nct_id, _ in titles_of(registry, for_testing=False)[:_COPIED_TITLES]]
        studies = registry.studies(drawn)
        copied = [
            example_of(studies[n].titles[-(at % 2)], n, n, 0.5) for at, n in enumerate(drawn) if studies[n].titles
        ]
        with_ids = examples_of(self._folder, IDS, registry, for_testing=False)
        return Training.on(self._tuning + copied, with_ids, self.engine, FOR_TRIALS)

    @cached_property
    def _tuning(self) -> list[Example]:
        return [
            one for name in WEIGHTS for one in examples_of(self._folder, name, self.engine.registry, for_testing=False)
        ]

    def growth(self) -> str:
        """Sets the model's growth power, so it uses the tuning part, scored by screens that never saw the row."""
        runs, answers = {}, {one.answer for one in self._tuning if one.answer}
        for part in _SHARES:
            with tempfile.TemporaryDirectory() as folder:
                workspace = thinned(self._workspace, Path(folder), part, answers)
                with open_registry(workspace) as small:
                    runs[small.snapshot.studies] = screened(self._tuning, small, self.training.screens)
        runs[self.engine.registry.snapshot.studies] = screened(
            self._tuning, self.engine.registry, self.training.screens
        )
        power = round(growth_power(runs), 2)
        self.engine = replace(self.engine, model=replace(self.engine.model, growth_power=power))
        return f"{tables.by_size(runs)}\n\nThe odds are overstated by the registry's growth to the power {power:.2f}."

    def lists(self) -> str:
        return tables.in_full({f"`{name}`": self._link(self._tests[name]) for name in WEIGHTS})

    def settings(self) -> str:
        larger = [one.scored for one in link(self._main, self.engine, _FULL_REGISTRY)]
        runs = {
            "As above": self._link(self._main),
            "Identifiers hidden": self._link(self._altered(_without_identifiers)),
            "Titles only": self._link(self._altered(lambda trial: Trial(title=trial.title))),
            f"Threshold for {_FULL_REGISTRY:,} studies": larger,
        }
        return tables.in_brief(runs)

    def encoders(self) -> str:
        """The whole job with each encoder, on a registry that is small enough to index for each."""
        answers = {row["nct_id"] for row in truth_of(self._folder, MAIN_LIST).values()}
        with tempfile.TemporaryDirectory() as folder:
            space = thinned(self._workspace, self._small or Path(folder), _SHARE_INDEXED, answers)
            shutil.copy(self._workspace.score_cache, space.score_cache)
            runs = {}
            with open_registry(space) as registry:
                for encoder in (None, *_ENCODERS):
                    engine = Engine.of(space, registry, Models(encoder=encoder) if encoder else Models())
                    if encoder:
                        engine.index.update()
                    name = f"`{encoder.partition('/')[2]}`" if encoder else "No index"
                    runs[name] = [one.scored for one in link(self._main, replace(engine, model=self.engine.model))]
                return f"{tables.in_brief(runs)}\n\nThat registry has {registry.snapshot.studies:,} studies."

    def stages(self) -> str:
        runs = {"trial-link": self._link(self._main)}
        for name, kinds in _STAGES.items():
            runs[name] = self._link(self._main, replace(self.engine.model, final=self.training.final(kinds)))
        return tables.as_rankings(runs | baselines(self.engine.registry, self._main))

    def ids(self) -> str:
        return tables.by_id_cell(link(self._tests[IDS], self.engine), truth_of(self._folder, IDS))

    def export(self) -> str:
        truth, records = truth_of(self._folder, EXPORT), read_list(self._folder / EXPORT).records
        titles = [(record.title, truth[record.record_id]["clean_title"]) for record in records]
        restored = share([_letters(found) == _letters(clean) for found, clean in titles if clean.isascii()])
        return (
            f"{tables.by_id_cell(link(self._tests[EXPORT], self.engine), truth)}\n\n"
            f"From the whole file {len(records):,} rows come out, for {len({r.record_id for r in records}):,} "
            f"of the {len(truth):,} records. "
            f"{restored.hits:,} of the {restored.total:,} ASCII titles are restored letter for letter."
        )

    def pairs(self) -> str:
        return pairs_table(self.engine, _MINIMAL_PAIRS)

    def _link(self, examples: Sequence[Example], model: DecisionModel | None = None) -> list[Scored]:
        return [one.scored for one in link(examples, replace(self.engine, model=model or self.engine.model))]

    def _altered(self, alter: Callable[[Trial], Trial]) -> list[Example]:
        return [replace(one, record=replace(one.record, trial=alter(one.record.trial))) for one in self._main]


def _without_identifiers(trial: Trial) -> Trial:
    """Those that a title quotes go too."""

    def stripped(text: str) -> str:
        return " ".join(word for word in text.split() if not set(codes_in(word)) & set(trial.identifiers))

    texts = {name: stripped(getattr(trial, name)) for name in ("title", "short_title", "acronym")}
    return replace(trial, identifiers=(), other_titles=tuple(map(stripped, trial.other_titles)), **texts)  # type: ignore[arg-type]


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--small", type=click.Path(path_type=Path), help="Keep the encoders' small workspace in this new folder.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/accuracy.md", show_default=True)
@click.option("--save-model", type=click.Path(path_type=Path), help="Train a new model, write it here, and measure it.")
@click.option("--table", "names", type=click.Choice(_TABLES), multiple=True, default=_TABLES, help="[default: all]")
def main(
    folder: Path, workspace: Path, small: Path | None, page: Path, save_model: Path | None, names: tuple[str, ...]
) -> None:
    """Rewrite the page's figures from the labelled lists in FOLDER."""
    gc.set_threshold(100_000)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)

    def write(name: str) -> None:
        filled = {name: getattr(measurement, name)()}
        page.write_text(tables.with_tables(page.read_text("utf-8"), filled), "utf-8")

    space = Workspace(workspace)
    with open_registry(space) as registry:
        measurement = Measurement(folder, space, Engine.of(space, registry, Models(), shipped_only=True), small)
        if save_model:
            measurement.engine = replace(measurement.engine, model=measurement.training.model())
            write("growth")
            measurement.engine.model.save(save_model)
        for name in names:
            write(name)


if __name__ == "__main__":
    main()
