"""The commands of the nightly job."""

from __future__ import annotations

import json
import shlex
import sys
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from linkage.settings import DEFAULT_API_URL, DEFAULT_KEEP_RUNS, DEFAULT_TARGET_PRECISION, Models, command_hint
from linkage.ui.cli import options
from linkage.ui.cli.options import PATH, Output

if TYPE_CHECKING:
    from linkage.outputs.destinations import Destination

_NEEDS_A_PERSON = 10
_DUMP = "ClinicalTrials.gov's JSON, or AACT's flat files: a zip, a folder or a .json file."


@click.command()
@options.list_file
@click.option("--aact", "--registry", "aact", type=PATH, help=f"{_DUMP} It is ingested first, unless it is already in.")
@click.option("--no-registry", is_flag=True, help="If the workspace has no registry, only group the rows into trials.")
@click.option("--output", type=Output(), help="A .csv, .tsv, .parquet, .jsonl or .xlsx file for the links.")
@click.option("--list", "list_name", help="The list's name. [default: the file's stem]")
@options.workspace
@click.option(
    "--target-precision",
    type=float,
    help="The share of automatic links that should be right. A higher one sends more rows to review. "
    f"[default: {DEFAULT_TARGET_PRECISION}]",
)
@click.option("--site", multiple=True, metavar="NAME", help="A name of your institution, beside those that are learnt.")
@click.option("--not-site", multiple=True, metavar="NAME", help="A site or sponsor that is not your institution.")
@click.option("--learn-site/--no-learn-site", default=None, help="Learn the institution from the list. [default: yes]")
@click.option("--shorthand", type=PATH, help="A text file of your office's own short forms, as lines of short = long.")
@click.option("--forget-settings", is_flag=True, help="Drop the sites, columns and other settings of earlier runs.")
@click.option("--quiet", is_flag=True, help="Print only what is new and needs a person.")
@click.option(
    "--attention-exit-code", is_flag=True, help=f"Exit with {_NEEDS_A_PERSON} if anything new needs a person."
)
@click.option("--summary", "summary_file", type=Output(), help="A JSON file for the summary, or - for standard output.")
@click.option("--max-registry-age", type=click.IntRange(0), metavar="DAYS", help="Stop if the registry is older.")
@options.allow_shrink
@click.option("--keep-runs", type=click.IntRange(1), default=DEFAULT_KEEP_RUNS, show_default=True, help="Of each list.")
@options.models("encoder", "reranker", "outcome_model")
def match(
    output: Destination | None,
    summary_file: Destination | None,
    quiet: bool,
    attention_exit_code: bool,
    **arguments: Any,
) -> None:
    """Give each row of a list its NCT ID.

    \b
    trial-link match --input list.txt --output links.csv
    """
    from linkage.jobs.match import match as run
    from linkage.results.attention import attention_in_lines
    from linkage.ui.cli.quiet import only_new_warnings

    arguments |= {name: arguments[name] or None for name in ("site", "not_site")}
    workspace, job = arguments["workspace"], arguments["list_name"] or arguments["source"].stem
    with only_new_warnings(workspace, job) if quiet else nullcontext():
        summary = run(**arguments, output=output.path if output else None).summary
    _write_summary(summary, summary_file)
    attention = summary["needs_attention"]
    for line in attention_in_lines(job, attention) if quiet else _in_full(summary, workspace, output):
        click.echo(line, err=True)
    if attention and attention_exit_code:
        sys.exit(_NEEDS_A_PERSON)


def _write_summary(summary: dict[str, Any], file: Destination | None) -> None:
    if file and file.path == Path("-"):
        click.echo(json.dumps(summary, indent=1))
    elif file:
        with file.writing() as draft:
            draft.write_text(json.dumps(summary, indent=1) + "\n", encoding="utf-8")


def _next_steps(commands: dict[str, str], workspace: Path) -> list[str]:
    return [f"{step:<31} {command_hint(command, workspace)}" for step, command in commands.items() if command]


def _in_full(summary: dict[str, Any], workspace: Path, output: Destination | None) -> list[str]:
    from linkage.results.summary import in_lines

    missing, counts, has_registry = summary["missing_from_list"], summary["prisma"], bool(summary["registry_studies"])
    found = sum(summary["discrepancies"].values())
    are_papers = 2 * summary["kinds"].get("paper", 0) > summary["records"]
    steps = {
        "Settle the doubtful rows:": "review" * bool((summary["review"] and has_registry) or counts["pairs_to_review"]),
        "See the IDs to correct:": "sql ids-to-correct" * (has_registry and not are_papers),
        f"See the discrepancies ({found:,}):": "sql discrepancies" * bool(found),
        "Check the papers' outcomes:": f"outcomes audit --list {shlex.quote(summary['list_name'])}" * are_papers,
        "See the rows of one trial:": "sql same-trial" * (counts["records"] > counts["trials"] + counts["reviews"]),
        f"Open studies not listed ({missing:,}):": "sql missing-from-list" * bool(missing),
    }
    return [
        *in_lines(summary),
        f"The links are in {output}." if output else "Add --output links.csv for a file of the links.",
        *_next_steps(steps, workspace),
    ]


@click.command()
@click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
@click.option("--output", type=Output(), required=True, help="A .ris or .bib file, or a table such as .csv or .xlsx.")
@click.option("--summary", "summary_file", type=Output(), help="A JSON file for the counts, or - for standard output.")
@options.workspace
@options.columns
@options.encoding
@options.allow_shrink
def dedupe(
    files: tuple[Path, ...], output: Destination, summary_file: Destination | None, workspace: Path, **how: Any
) -> None:
    """Write each publication in a search's exports once. Needs no registry and no model.

    \b
    trial-link dedupe pubmed.nbib embase.ris --output unique.ris
    """
    from linkage.jobs.dedupe import dedupe as run
    from linkage.results.summary import prisma_in_lines

    counts = run(files, output, workspace, **how)
    _write_summary({"prisma": counts}, summary_file)
    report = f"report --list {shlex.quote(min(counts['sources']))}"
    steps = {"Settle the doubtful pairs:": "review" * bool(counts["pairs_to_review"]), "See the flow diagram:": report}
    for line in (*prisma_in_lines(counts), f"The publications are in {output}.", *_next_steps(steps, workspace)):
        click.echo(line, err=True)


@click.command()
@click.option("--aact", "--registry", "aact", type=PATH, required=True, help=_DUMP)
@options.workspace
@options.allow_shrink
def ingest(aact: Path, workspace: Path, allow_shrink: bool) -> None:
    """Replace the registry with a download from ClinicalTrials.gov or AACT.

    \b
    trial-link ingest --registry ctg-studies.json.zip
    """
    from linkage.migrations.workspaces import open_workspace
    from linkage.registries import build

    space = open_workspace(workspace, create=True)
    with space.lock("job"):
        build.ingest(space, aact, allow_shrink=allow_shrink, verify=True)


@click.command()
@options.workspace
@click.option("--api-url", envvar="TRIAL_LINK_API_URL", default=DEFAULT_API_URL, show_default=True, show_envvar=True)
@click.option("--find-removed", is_flag=True, help="Drop every study that has gone now, and not within four weeks.")
@click.option("--timeout", type=click.FloatRange(0, min_open=True), default=60, show_default=True, help="In seconds.")
@click.option("--pause", type=click.FloatRange(0), default=1.2, show_default=True, help="Seconds between requests.")
@options.allow_shrink
def sync(workspace: Path, api_url: str, timeout: float, pause: float, **flags: bool) -> None:
    """Fetch the registry, or its changes, from ClinicalTrials.gov. It needs no account.

    In a new workspace it fetches every study. A sync that was stopped goes on from the pages that it has.
    """
    from linkage.migrations.workspaces import open_workspace
    from linkage.registries import api
    from linkage.registries.sync import sync as sync_registry

    space = open_workspace(workspace, create=True)
    with space.lock("job"):
        sync_registry(space, api.Api(api_url, timeout=timeout, pause=pause), **flags)


@click.command()
@options.workspace
@options.models("encoder")
def index(workspace: Path, models: Models) -> None:
    """Add every study's title to the semantic index.

    It can be stopped at any time, and goes on from there. `match` works meanwhile.
    """
    from linkage.migrations.workspaces import open_workspace
    from linkage.models.runtime import Transformer
    from linkage.models.spec import ModelSpec
    from linkage.registries.build import open_registry
    from linkage.search.semantic import SemanticIndex

    space = open_workspace(workspace)
    with open_registry(space) as registry:
        semantic = SemanticIndex(space, registry, Transformer(ModelSpec(models.encoder, "encoder"), models.device))
        semantic.update()
        click.echo(f"The semantic index covers {semantic.coverage:.0%} of the registry.", err=True)


COMMANDS = (match, dedupe, ingest, sync, index)
