"""Commands with which people settle rows."""

from __future__ import annotations

import getpass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from linkage.ui.cli import options
from linkage.ui.cli.options import PATH, Output

if TYPE_CHECKING:
    from linkage.outputs.destinations import Destination

by_option = click.option(
    "--by", envvar="TRIAL_LINK_REVIEWER", default=getpass.getuser, help="Who decides. [default: your login]"
)


@click.command()
@options.workspace
@options.list_name
@by_option
@click.option("--port", type=click.IntRange(0, 65535), default=8765, show_default=True, help="0 takes any free port.")
@click.option("--no-browser", is_flag=True, help="Print the address without opening it.")
@click.option("--export", "export_to", type=Output(), help="Write the queue to this xlsx file instead.")
@click.option("--import", "import_from", type=PATH, help="Apply the decisions filled into such a file.")
@click.pass_context
def review(
    context: click.Context,
    workspace: Path,
    list_name: str | None,
    by: str,
    port: int,
    no_browser: bool,
    export_to: Destination | None,
    import_from: Path | None,
) -> None:
    """Settle doubtful rows, on a local web page or in a spreadsheet.

    \b
    trial-link review
    trial-link review --export queue.xlsx
    trial-link review --import queue.xlsx
    """
    from linkage.jobs.deciding import catch_up
    from linkage.migrations.workspaces import open_workspace
    from linkage.results.store import reading
    from linkage.ui.review.server import serve
    from linkage.ui.sheets.queue import export_queue

    if export_to and import_from:
        raise click.UsageError("Give --export or --import, not both.")
    if import_from:
        return context.invoke(import_decisions, path=import_from, workspace=workspace, by=by)
    with reading(open_workspace(workspace)) as results:
        list_name = list_name and results.choose_list(list_name)
    if export_to:
        catch_up(open_workspace(workspace))
        count, pairs = export_queue(open_workspace(workspace), list_name, export_to)
        more = f", and {pairs:,} on its tab Pairs" * bool(pairs)
        return click.echo(
            f"{count:,} rows are in {export_to}{more}. Fill in your_decision, then --import it.", err=True
        )
    serve(open_workspace(workspace), list_name, by, port, open_browser=not no_browser)


@click.command()
@click.argument("record_id")
@click.option("--accept", metavar="NCT_ID", help="The record is this study.")
@click.option("--reject", metavar="NCT_ID", help="The record is not this study.")
@click.option("--no-match", is_flag=True, help="The record has no study in the registry.")
@click.option("--same", metavar="OTHER_RECORD", help="The two records are about one trial.")
@click.option("--different", metavar="OTHER_RECORD", help="The two records are about two trials.")
@click.option("--duplicate", metavar="OTHER_RECORD", help="The two records are copies of one publication.")
@click.option("--not-duplicate", metavar="OTHER_RECORD", help="They are two publications, perhaps of one trial.")
@click.option(
    "--accept-discrepancy",
    "fields",
    multiple=True,
    metavar="FIELD",
    help="The record and its study may differ in this, until either changes.",
)
@click.option("--other-list", help="The other record's list, if several lists have its ID.")
@click.option("--other-row", type=int, help="The other record's row number, if its list has its ID twice.")
@click.option("--undo", is_flag=True, help="Take back the record's latest decision.")
@click.option("--reattach", metavar="REFERENCE", help="Give the record what `sql detached-decisions` lists under this.")
@click.option("--note", default="", help="Why.")
@by_option
@options.workspace
@options.list_name
@options.row
def decide(
    record_id: str,
    fields: tuple[str, ...],
    undo: bool,
    reattach: str | None,
    note: str,
    by: str,
    workspace: Path,
    list_name: str | None,
    row: int | None,
    other_list: str | None,
    other_row: int | None,
    **said: str,
) -> None:
    """Record a decision. It holds in every later run.

    \b
    trial-link decide S1042 --accept NCT01234560 --note "Checked against the protocol"
    trial-link decide S1042 --same S2210
    trial-link decide S1042 --accept-discrepancy sponsor
    """
    from linkage.decisions import making
    from linkage.decisions.history import row_finder
    from linkage.decisions.safekeeping import restored_store
    from linkage.decisions.store import ON_A_PAIR, Action
    from linkage.jobs.deciding import accept_discrepancies, show_decisions
    from linkage.migrations.workspaces import open_workspace
    from linkage.registries.reader import Registry
    from linkage.results.store import reading

    actions = [Action(action) for action, given in said.items() if given]
    if len(actions) + undo + bool(reattach) + bool(fields) != 1:
        raise click.UsageError(
            "Give one of --accept, --reject, --no-match, --same, --different, --duplicate, --not-duplicate, "
            "--accept-discrepancy, --undo and --reattach."
        )
    space = open_workspace(workspace)

    def find(*named: Any) -> making.ListRow:
        with reading(space) as results:
            name, record = results.find_record(*named)
            return making.ListRow(name, record, row_finder(results.records(name)))

    subject, is_on_pair = find(record_id, list_name, row), not set(actions).isdisjoint(ON_A_PAIR)
    lists = {subject.list_name}
    if undo:
        undone = making.undo_latest(space, subject)
        lists, is_on_pair = {one.list_name for one in undone}, bool(undone[0].pair)
        click.echo(f"Undone: {undone[0].action} {undone[0].nct_id}".strip() + ".", err=True)
    elif reattach:
        making.reattach(space, subject, reattach, by=by, note=note)
    elif fields:
        accept_discrepancies(space, subject, [field.strip().lower() for field in fields], by=by, note=note)
        click.echo(f"Accepted, until the list or the registry changes: {', '.join(fields)}.", err=True)
    elif is_on_pair:
        other = find(said[actions[0]], other_list, other_row, "--other-")
        restored_store(space).add(making.make_ruling((subject, other), actions[0], by=by, note=note))
        lists.add(other.list_name)
    else:
        with Registry(space) as registry:
            decision = making.make_decision(registry, subject, actions[0], str(said[actions[0]]), by=by, note=note)
        restored_store(space).add([decision])
    if not show_decisions(space, lists) or fields:
        return
    with reading(space) as results:
        link = results.link(subject.list_name, subject.record)
    group = f"trial group {link['trial_group']}, publication {link['publication_group']}."
    state = f"{' '.join(filter(None, (link['decision'], link['nct_id'])))}. {link['reason']}"
    click.echo(f"{record_id}: {group if is_on_pair else state}", err=True)


@click.group()
def decisions() -> None:
    """Export or import people's decisions."""


@decisions.command("export")
@click.argument("path", type=Output())
@options.workspace
def export_decisions(path: Destination, workspace: Path) -> None:
    """Write every decision to a .csv, .jsonl, .parquet or .xlsx file."""
    from linkage.migrations.workspaces import open_workspace
    from linkage.ui.sheets import exchange

    click.echo(f"{exchange.export_decisions(open_workspace(workspace), path):,} decisions are in {path}.", err=True)


@decisions.command("import")
@click.argument("path", type=PATH)
@options.workspace
@by_option
@options.encoding
def import_decisions(path: Path, workspace: Path, by: str, encoding: str) -> None:
    """Add the decisions from an exported file or a filled-in queue: all of them, or none."""
    from linkage.decisions.safekeeping import restored_store
    from linkage.decisions.store import counted
    from linkage.jobs.deciding import show_decisions
    from linkage.migrations.workspaces import open_workspace
    from linkage.ui.sheets.exchange import read_decisions

    space = open_workspace(workspace)
    found, skipped = read_decisions(space, path, by, encoding)
    added = restored_store(space).add(found)
    show_decisions(space, {decision.list_name for decision in found})
    click.echo(f"Imported {added:,} new decisions, of {counted(found) + skipped:,} in the file.", err=True)


COMMANDS = (review, decide, decisions)
