"""The command that puts doubts to a language model."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from linkage.ui.cli import options
from linkage.ui.cli.options import PATH, Output

if TYPE_CHECKING:
    from linkage.outputs.destinations import Destination


@click.command()
@click.option("--server", metavar="URL", help="One that speaks OpenAI's chat protocol. [key: TRIAL_LINK_API_KEY]")
@click.option("--model", metavar="NAME", help="The model's name, as the server knows it.")
@click.option("--requests", type=Output(), help="Write the questions to this batch file, and ask nothing.")
@click.option("--answers", type=PATH, help="Read the answers to such a file.")
@click.option("--withdraw", is_flag=True, help="Take back all that language models have settled, or that --model has.")
@click.option(
    "--target-precision",
    type=click.FloatRange(0.5, 1),
    help="How often it must be right in the exam. [default: the list's own]",
)
@options.workspace
@click.option("--list", "list_name", help="Only this list's doubts.")
def ask(
    server: str | None,
    model: str | None,
    requests: Destination | None,
    answers: Path | None,
    withdraw: bool,
    target_precision: float | None,
    workspace: Path,
    list_name: str | None,
) -> None:
    """Let your own language model read what is in doubt. It settles rows only if it passes an exam.

    \b
    trial-link ask --server http://localhost:8080/v1 --model NAME
    trial-link ask --model NAME --requests requests.jsonl
    trial-link ask --model NAME --answers answers.jsonl
    """
    from linkage.asking.protocol import Server
    from linkage.jobs import asking
    from linkage.migrations.workspaces import open_workspace
    from linkage.results.store import reading
    from linkage.results.summary import exams_in_lines, exams_of

    if sum(map(bool, (server, requests, answers, withdraw))) != 1:
        raise click.UsageError("Give one of --server, --requests, --answers and --withdraw.")
    if server and not model:
        raise click.UsageError("--server needs --model, with the name that the server knows.")
    space, reached = open_workspace(workspace), server and Server(server, model or "")
    with space.lock("asking"):
        if withdraw:
            return click.echo(f"Withdrawn: {asking.withdraw(space, list_name, model):,}.", err=True)
        sitting = asking.Sitting(space, list_name, target_precision)
        if requests:
            return click.echo(f"{sitting.write_requests(model, requests):,} requests are in {requests}.", err=True)
        name = sitting.read_answers(model, answers) if answers else model or ""
        if reached:
            sitting.ask(reached, name)
        counts = sitting.conclude(name)
    with reading(space) as results:
        exams = exams_of(results, list_name and results.choose_list(list_name))
    doubts = ", ".join(f"{count:,} {kind}" for kind, count in counts.most_common())
    return click.echo("\n".join([*exams_in_lines(exams), f"Doubts: {doubts or 'none'}."]), err=True)
