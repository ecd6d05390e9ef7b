"""The commands about outcomes."""

from __future__ import annotations

import shutil
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from linkage.errors import require_extra
from linkage.outcomes import CAUTION
from linkage.settings import DEFAULT_PAIR_BASE, Models, command_hint
from linkage.ui.cli import options
from linkage.ui.cli.options import PATH, Output
from linkage.ui.cli.printing import print_rows

if TYPE_CHECKING:
    from linkage.outputs.destinations import Destination

_NO_OUTCOMES = "No linked record has outcomes. If the list has them, pass --column primary_outcomes=HEADER to match."
base_option = click.option(
    "--base", default=DEFAULT_PAIR_BASE, show_default=True, help="A BERT-family model to start from."
)
registry_option = click.option(
    "--registry-pairs",
    type=click.IntRange(0),
    default=0,
    help="How many more pairs to draw from the workspace's registry.",
)


@click.group()
def outcomes() -> None:
    """Compare outcomes, and audit them against the registry."""


@outcomes.command()
@click.option("--input", "source", type=PATH, required=True, help="A table with the columns text_a and text_b.")
@click.option("--output", type=Output(), required=True, help="The same, with score and same added.")
@options.encoding
@options.models("outcome_model")
def score(source: Path, output: Destination, encoding: str, models: Models) -> None:
    """Judge whether each pair names the same thing to measure.

    \b
    trial-link outcomes score --input pairs.csv --output scored.csv
    """
    import polars as pl

    from linkage.outcomes.pair_files import PairFile
    from linkage.outcomes.scorer import SAME_FROM, OutcomeScorer
    from linkage.outputs.tables import check_table_file, write_frame

    check_table_file(output)
    pairs = PairFile(source, encoding)
    scores = pl.Series("score", OutcomeScorer(models).score_pairs(pairs.pairs()).round(4))
    same = (scores >= SAME_FROM).alias("same")
    write_frame(pairs.with_columns(scores, same), output)
    click.echo(f"{same.sum():,} of {len(same):,} pairs are the same. The scores are in {output}.", err=True)


@outcomes.command()
@click.option("--input", "source", type=PATH, required=True, help="A table of registered and reported outcomes.")
@click.option("--output", type=Output(), required=True, help="The same, with a verdict for each row.")
@options.encoding
@options.models("outcome_model", "encoder")
def compare(source: Path, output: Destination, encoding: str, models: Models) -> None:
    """Say whether each paper's primary outcomes are the registered ones. Needs no workspace.

    It reads registered_primary and registered_secondary, with paper_text, or paper_file, or primary_outcomes and
    secondary_outcomes. " || " may join several outcomes.

    \b
    trial-link outcomes compare --input papers.csv --output verdicts.csv
    """
    from linkage.outcomes.comparing import CaseFile
    from linkage.outcomes.presence import Comparer
    from linkage.outputs.tables import check_table_file, write_frame

    check_table_file(output)
    verdicts = CaseFile(source, encoding).with_verdicts(Comparer.of(models))
    write_frame(verdicts, output)
    click.echo(f"Verdicts: {_counted(verdicts['verdict'])}. They are in {output}.\n{CAUTION}", err=True)


@outcomes.command()
@click.option("--output", type=Output(), default="outcome-findings.csv", show_default=True)
@click.option(
    "--verdicts", "verdict_file", type=Output(), help="A file for the verdicts: a row for each audited record."
)
@click.option("--against", type=PATH, metavar="OLD_DUMP", help="Look for outcomes that the registry has changed since.")
@click.option("--core-set", type=PATH, help="A text file with one core outcome on each line.")
@options.encoding
@options.workspace
@options.list_name
@options.models("outcome_model", "encoder")
def audit(
    output: Destination,
    verdict_file: Destination | None,
    against: Path | None,
    core_set: Path | None,
    encoding: str,
    workspace: Path,
    list_name: str | None,
    models: Models,
) -> None:
    """Compare each linked record's outcomes, or those that its abstract names, with the registered ones.

    \b
    trial-link outcomes audit --output findings.xlsx --verdicts verdicts.xlsx
    """
    from linkage.jobs.audit import audit_list
    from linkage.migrations.workspaces import open_workspace
    from linkage.outcomes.pair_files import read_core_set
    from linkage.outcomes.presence import Comparer
    from linkage.outputs.tables import check_table_file, write_frame

    for path in filter(None, (output, verdict_file)):
        check_table_file(path)
    space, core = open_workspace(workspace), read_core_set(core_set, encoding) if core_set else []
    with space.lock("job"):
        findings, verdicts = audit_list(space, list_name, Comparer.of(models, space.score_cache), core, against)
    write_frame(findings, output)
    if verdict_file:
        write_frame(verdicts, verdict_file)
    changed = verdicts["registration_verdict"].drop_nulls()
    bare = verdicts["registered_primary"].null_count()
    lines = [
        f"Findings: {_counted(findings['kind'])}. They are in {output} and the view outcome_findings.",
        f"Verdicts: {_counted(verdicts['verdict'])}. They are in {verdict_file or 'the view outcome_verdicts'}.",
        *([f"Unclear only because this copy of the registration has no outcomes: {bare:,}."] if bare else []),
        *([f"Registrations whose primary outcomes changed: {_counted(changed)}."] if len(changed) else []),
        f"{CAUTION} Rate them with: {command_hint('review', workspace)}" if len(findings) else _NO_OUTCOMES,
    ]
    click.echo("\n".join(lines), err=True)


def _counted(column: Iterable[str]) -> str:
    return ", ".join(f"{count:,} {kind}" for kind, count in Counter(column).most_common()) or "there are none"


@outcomes.command()
@click.option("--input", "source", type=PATH, required=True, help="A table with the columns text_a, text_b and label.")
@click.option(
    "--output",
    type=Output("adapter_config.json", "adapter_model.safetensors", "wording.json"),
    required=True,
    help="A folder, to use as --outcome-model.",
)
@base_option
@click.option("--epochs", type=click.IntRange(1), default=3, show_default=True)
@registry_option
@options.encoding
@options.workspace
@options.models()
def train(
    source: Path,
    output: Destination,
    base: str,
    epochs: int,
    registry_pairs: int,
    encoding: str,
    workspace: Path,
    models: Models,
) -> None:
    """Fine-tune an outcome model on labelled pairs.

    \b
    trial-link outcomes train --input pairs.tsv --output my-model --registry-pairs 3000
    """
    require_extra("training", "peft")
    from linkage.outcomes.pair_files import PairFile
    from linkage.training import outcomes as training

    pairs = PairFile(source, encoding)
    labelled = list(map(training.Labelled, pairs.pairs(), pairs.labels()))
    free = training.registry_pairs(workspace, registry_pairs)
    with tempfile.TemporaryDirectory() as folder:
        training.train_outcomes(labelled, free, base, Path(folder), epochs=epochs, device=models.device)
        output.path.mkdir(parents=True, exist_ok=True)
        for file in Path(folder).iterdir():
            with output.at(output.path / file.name).writing() as draft:
                shutil.copyfile(file, draft)
    click.echo(f"Trained on {len(labelled) + len(free):,} pairs. Use it with --outcome-model {output}.", err=True)


@outcomes.command()
@click.option(
    "--pairs", type=PATH, help="Labelled pairs to cross-validate every method on. A column group adds folds by group."
)
@click.option("--test", type=PATH, help="Labelled pairs to score with the outcome model as it is.")
@click.option(
    "--changes", type=PATH, help="Registered outcomes beside passages from papers, with Holst's change codes."
)
@click.option(
    "--abbreviations", type=PATH, nargs=2, metavar="TEXTS DEFINED", help="Texts, and the abbreviations in them."
)
@click.option(
    "--wordnet", type=PATH, default="/usr/share/wordnet", show_default=True, help="WordNet's database folder."
)
@click.option("--vectors", default="en_core_web_md", show_default=True, help="A spaCy model with word vectors.")
@base_option
@registry_option
@options.workspace
@options.table_format
@options.models("outcome_model")
def evaluate(
    pairs: Path | None,
    test: Path | None,
    changes: Path | None,
    abbreviations: tuple[Path, Path] | None,
    wordnet: Path,
    vectors: str,
    base: str,
    registry_pairs: int,
    workspace: Path,
    form: str,
    models: Models,
) -> None:
    """Repeat the comparison of Koroleva et al. (2019), and measure the scorer and the audit."""
    require_extra("comparison", "sklearn", "peft")
    from linkage.evaluation import outcome_checks, outcome_comparison
    from linkage.evaluation.outcome_measures import Resources
    from linkage.outcomes.presence import Comparer
    from linkage.outcomes.scorer import OutcomeScorer
    from linkage.training import outcomes as training

    if not (pairs or test or changes or abbreviations):
        raise click.UsageError("Give at least one of --pairs, --test, --changes and --abbreviations.")
    rows = []
    if pairs:
        free = training.registry_pairs(workspace, registry_pairs)
        rows += outcome_comparison.compare_methods(pairs, Resources(wordnet, vectors), free, base, models.device)
    rows += outcome_checks.on_unseen_pairs(test, OutcomeScorer(models)) if test else []
    rows += outcome_checks.on_changes(changes, Comparer.of(models)) if changes else []
    rows += outcome_checks.on_abbreviations(*abbreviations) if abbreviations else []
    print_rows(outcome_checks.Result._fields, rows, form)
