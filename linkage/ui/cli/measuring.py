"""Commands that measure accuracy, or improve it from an institution's own labels."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from linkage.errors import require_extra
from linkage.settings import Models
from linkage.ui.cli import options
from linkage.ui.cli.options import PATH, Output
from linkage.ui.cli.printing import print_rows

if TYPE_CHECKING:
    from linkage.outputs.destinations import Destination

_TRUTH_HELP = "A table of record_id and the right nct_id, which is empty where there is no match."


@click.command()
@click.option("--truth", type=PATH, required=True, help=_TRUTH_HELP)
@options.encoding
@options.workspace
@options.list_name
@options.table_format
def evaluate(truth: Path, encoding: str, workspace: Path, list_name: str | None, form: str) -> None:
    """Score a list's latest run against known answers.

    \b
    trial-link evaluate --truth answers.csv
    """
    from linkage.evaluation.metrics import calibration_error, figures
    from linkage.evaluation.truth import read_truth, scored_run
    from linkage.migrations.workspaces import open_workspace
    from linkage.results.store import reading

    with reading(open_workspace(workspace)) as results:
        scored = scored_run(results, results.choose_list(list_name), read_truth(truth, encoding))
    rows: list[tuple[Any, ...]] = [
        (name, share.value, *(share.interval if share.total else (None, None)), *share)
        for name, share in figures(scored).items()
    ]
    rows.append(("calibration_error", calibration_error(scored), None, None, None, len(scored)))
    print_rows(("figure", "value", "low_95", "high_95", "rows", "of"), rows, form)


@click.command()
@click.option("--truth", type=PATH, help=f"More labels. {_TRUTH_HELP}")
@options.encoding
@options.workspace
@options.list_name
@options.table_format
@options.models("encoder", "reranker", "outcome_model")
def train(truth: Path | None, encoding: str, workspace: Path, list_name: str | None, form: str, models: Models) -> None:
    """Fit the decision to your own confirmed IDs and reviewed rows.

    The new model is kept only if it beats the shipped one on rows that it did not see.
    """
    from linkage.evaluation.truth import read_truth
    from linkage.jobs.train import train_locally
    from linkage.migrations.workspaces import open_workspace

    space = open_workspace(workspace)
    with space.lock("job"):
        outcome = train_locally(space, list_name, read_truth(truth, encoding) if truth else None, models)
    print_rows(("figure", "shipped", "trained (cross-validated)"), outcome.figures, form)
    click.echo(outcome.message, err=True)


@click.command("compare-models")
@options.list_file
@click.option("--truth", type=PATH, required=True, help=_TRUTH_HELP)
@click.option(
    "--model", "names", multiple=True, help="A hub name or a folder; `paper` means the paper's seven. [default: paper]"
)
@click.option(
    "--output",
    type=Output("comparison.csv", "titles.png", "criteria.png"),
    default="model-comparison",
    show_default=True,
    help="A folder for the table and plots.",
)
@click.option("--limit", type=click.IntRange(10), help="Use only this many rows, drawn at random.")
@options.workspace
@options.table_format
@options.models("encoder", "reranker")
def compare_models(
    source: Path,
    truth: Path,
    names: tuple[str, ...],
    output: Destination,
    limit: int | None,
    workspace: Path,
    form: str,
    models: Models,
    **how: Any,
) -> None:
    """Repeat Patricoski's (2022) comparison of BERT models, beside the reranker.

    \b
    trial-link compare-models --input list.csv --truth answers.csv --model bert-base-uncased
    """
    require_extra("comparison", "matplotlib", "sklearn")
    from linkage.evaluation import model_comparison
    from linkage.evaluation.truth import read_truth
    from linkage.migrations.workspaces import open_workspace
    from linkage.readers.lists import ReadOptions, read_list

    records, answers = read_list(source, ReadOptions(**how)).records, read_truth(truth, how["encoding"])
    table = model_comparison.compare(
        open_workspace(workspace), records, answers, names or ("paper",), models, output, limit
    )
    print_rows(table.columns, table.rows(), form)
    click.echo(f"The table and plots are in {output}.", err=True)


COMMANDS = (evaluate, train, compare_models)
