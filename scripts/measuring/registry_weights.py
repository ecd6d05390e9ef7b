"""Remakes the shipped weights that are learnt from the registry alone."""

import logging
from pathlib import Path

import click

from linkage.registries.reader import Registry
from linkage.settings import DEFAULT_PAIR_BASE
from linkage.storage.workspace import Workspace
from linkage.weights import ABBREVIATIONS, RERANKER_ADAPTER, WORD_USAGE
from scripts.measuring.benchmark_lists import answers_in
from scripts.measuring.glossary_training import train_glossary
from scripts.measuring.reranker_training import train_reranker
from scripts.measuring.usage_training import train_usage


@click.command()
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True)
@click.option("--output", type=click.Path(path_type=Path), required=True, help="A folder, such as linkage/weights.")
@click.option("--exclude", type=click.Path(exists=True, path_type=Path), help="A folder of *.truth.csv to keep out.")
@click.option("--base", default=DEFAULT_PAIR_BASE, show_default=True)
@click.option("--studies", type=click.IntRange(1), default=36_000, show_default=True)
@click.option("--device", default="cpu", show_default=True)
def main(workspace: Path, output: Path, exclude: Path | None, base: str, studies: int, device: str) -> None:
    """Learn the table of abbreviations and the usage of words, and fine-tune the reranker."""
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    logging.getLogger("linkage").setLevel(logging.INFO)
    answers = answers_in(exclude) if exclude else set()
    output.mkdir(parents=True, exist_ok=True)
    with Registry(Workspace(workspace)) as registry:
        short_forms = train_glossary(registry, output / ABBREVIATIONS.name)
        train_usage(registry, output / WORD_USAGE.name, answers)
        adapter = output / RERANKER_ADAPTER.name
        learnt = train_reranker(registry, base, adapter, studies=studies, excluded=answers, device=device)
    click.echo(f"Learnt {short_forms:,} abbreviations, and the wording of {learnt:,} studies.", err=True)


if __name__ == "__main__":
    main()
