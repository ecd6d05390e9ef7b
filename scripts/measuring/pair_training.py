"""Training the ranker that compares two rows. It learns from records beside studies, which are two wordings too."""

from dataclasses import asdict
from pathlib import Path

import click
import polars as pl

from linkage.engine import Engine
from linkage.grouping.likeness import KINDS
from linkage.registry.build import open_registry
from linkage.settings import Models
from linkage.training.examples import search_and_weigh
from linkage.training.fitting import fit_ranker
from linkage.training.masking import masked_copies
from linkage.workspace.files import write_json
from linkage.workspace.layout import Workspace
from scripts.measuring.benchmark_lists import WEIGHTS, examples_of

_ROUNDS = 400


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--output", type=click.Path(path_type=Path), required=True)
def main(folder: Path, workspace: Path, output: Path) -> None:
    """Fit it to the tuning parts of the labelled lists in FOLDER."""
    space = Workspace(workspace)
    with open_registry(space) as registry:
        examples = [one for name in WEIGHTS for one in examples_of(folder, name, registry, for_testing=False)]
        plain = search_and_weigh(examples, Engine.of(space, registry, Models(), shipped_only=True))
        table = masked_copies(plain, registry).table
    # Each pair is judged by itself, with no rival.
    pairs = table.with_columns(row=pl.int_range(pl.len()))
    write_json(output, asdict(fit_ranker(pairs, [kind.name for kind in KINDS], _ROUNDS)))


if __name__ == "__main__":
    main()
