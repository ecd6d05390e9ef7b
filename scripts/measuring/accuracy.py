"""Measures the judge on the lists' test parts, for docs/accuracy.md."""

import gc
import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from linkage.documents.document import Document
from linkage.evaluation.metrics import Scored, share
from linkage.links.linker import Linker
from linkage.readers.lists import read_list
from linkage.registries.build import open_registry
from linkage.settings import Models
from linkage.storage.workspace import Workspace
from linkage.text.identifiers import codes_in
from linkage.training.examples import Example
from scripts.measuring import accuracy_tables as tables
from scripts.measuring.benchmark_lists import EXPORT, IDS, MAIN_LIST, WEIGHTS, examples_of, truth_of
from scripts.measuring.linking import link
from scripts.measuring.pair_accuracy import pairs_table

_FULL_REGISTRY = 600_000
_TABLES = ("lists", "ids", "export", "pairs", "settings")
_MINIMAL_PAIRS = 1_000


class Measurement:
    """Each public method gives the page's table of that name."""

    def __init__(self, folder: Path, linker: Linker) -> None:
        self._folder, self.linker = folder, linker
        self._tests = {
            name: examples_of(folder, name, linker.registry, for_testing=True) for name in (*WEIGHTS, EXPORT, IDS)
        }
        self._main = self._tests[MAIN_LIST]

    def lists(self) -> str:
        return tables.in_full({f"`{name}`": self._link(self._tests[name]) for name in WEIGHTS})

    def settings(self) -> str:
        larger = [one.scored for one in link(self._main, self.linker, _FULL_REGISTRY)]
        runs = {
            "As above": self._link(self._main),
            "Identifiers hidden": self._link(self._altered(_without_identifiers)),
            "Titles only": self._link(self._altered(lambda trial: Document(title=trial.title))),
            f"Threshold for {_FULL_REGISTRY:,} studies": larger,
        }
        return tables.in_brief(runs)

    def ids(self) -> str:
        return tables.by_id_cell(link(self._tests[IDS], self.linker), truth_of(self._folder, IDS))

    def export(self) -> str:
        truth, records = truth_of(self._folder, EXPORT), read_list(self._folder / EXPORT).records
        titles = [(record.title, truth[record.record_id]["clean_title"]) for record in records]
        restored = share([_letters(found) == _letters(clean) for found, clean in titles if clean.isascii()])
        return (
            f"{tables.by_id_cell(link(self._tests[EXPORT], self.linker), truth)}\n\n"
            f"From the whole file {len(records):,} rows come out, for {len({r.record_id for r in records}):,} "
            f"of the {len(truth):,} records. "
            f"{restored.hits:,} of the {restored.total:,} ASCII titles are restored letter for letter."
        )

    def pairs(self) -> str:
        return pairs_table(self.linker, _MINIMAL_PAIRS)

    def _link(self, examples: Sequence[Example]) -> list[Scored]:
        return [one.scored for one in link(examples, self.linker)]

    def _altered(self, alter: Callable[[Document], Document]) -> list[Example]:
        return [replace(one, record=replace(one.record, document=alter(one.record.document))) for one in self._main]


def _without_identifiers(trial: Document) -> Document:
    """Those that a title quotes go too."""

    def stripped(text: str) -> str:
        return " ".join(word for word in text.split() if not set(codes_in(word)) & set(trial.identifiers))

    texts: dict[str, Any] = {name: stripped(getattr(trial, name)) for name in ("title", "short_title", "acronym")}
    return replace(
        trial, identifiers=(), publications=(), other_titles=tuple(map(stripped, trial.other_titles)), **texts
    )


def _letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/accuracy.md", show_default=True)
@click.option("--table", "names", type=click.Choice(_TABLES), multiple=True, default=_TABLES, help="[default: all]")
def main(folder: Path, workspace: Path, page: Path, names: tuple[str, ...]) -> None:
    """Rewrite the page's figures from the labelled lists in FOLDER."""
    gc.set_threshold(100_000)
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)

    def write(name: str) -> None:
        filled = {name: getattr(measurement, name)()}
        page.write_text(tables.with_tables(page.read_text("utf-8"), filled), "utf-8")

    space = Workspace(workspace)
    with open_registry(space) as registry:
        measurement = Measurement(folder, Linker.of(space, registry, Models(), shipped_only=True))
        for name in names:
            write(name)


if __name__ == "__main__":
    main()
