"""Commands that show or write out what is known, and change nothing."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from linkage.ui.cli import options
from linkage.ui.cli.options import Output
from linkage.ui.cli.printing import print_rows, write_rows

if TYPE_CHECKING:
    from linkage.outputs.destinations import Destination

_EXAMPLES = 10
_split_by = click.option(
    "--split-by", metavar="COLUMN", help="A file, or in xlsx a sheet, for each value of this column."
)
_SITES = "FROM institution WHERE studies > 0 AND spellings > 0"


@click.command()
@options.list_file
@click.option("--repairs", "every_repair", is_flag=True, help="Print every repair as CSV instead.")
@click.option("--list", "list_name", help="The list whose remembered settings apply. [default: the file's stem]")
@options.workspace
def check(
    source: Path,
    every_repair: bool,
    list_name: str | None,
    workspace: Path,
    encoding: str,
    sheet: str | None,
    **how: Any,
) -> None:
    """Show how a list would be read. Needs no registry and no model.

    \b
    trial-link check --input list.txt --column title="Study name"
    """
    from linkage.jobs.list_settings import ListSettings, naming_remembered
    from linkage.readers.lists import read_list
    from linkage.readers.records.id_states import id_states

    remembered = ListSettings.of_list(workspace, list_name or source.stem)
    with naming_remembered(remembered):
        listing = read_list(source, remembered.with_given(**how).read_options(encoding, sheet))
    records = listing.records
    if every_repair:
        rows = [(record.record_id, record.line, *repair) for record in records for repair in record.repairs]
        return print_rows(("record_id", "line", "field", "kind", "before", "after"), rows, "csv")
    flags = remembered.as_flags()
    click.echo(f"{len(records):,} records ({listing.form})\n" + f"The list remembers: {flags}\n" * bool(flags))
    print_rows(("field", "column"), [(name, " + ".join(headers)) for name, headers in listing.mapping.items()])
    if unused := [h for h in listing.headers if not any(h in headers for headers in listing.mapping.values())]:
        click.echo(f"Carried through, but not compared: {', '.join(unused)}")
    kinds = Counter((repair.kind, repair.field) for record in records for repair in record.repairs)
    first = {(repair.kind, repair.field): record.line for record in reversed(records) for repair in record.repairs}
    if kinds:
        click.echo()
        print_rows(("repair", "column", "count", "first at line"), [(*k, n, first[k]) for k, n in kinds.most_common()])
    click.echo()
    states = id_states(records).items()
    print_rows(("NCT ID", "rows", "for example"), [(s, len(found), found[0].nct_cell[:60]) for s, found in states])
    if problems := [record.problem for record in records if record.problem]:
        click.echo(f"\n{len(problems):,} will go to review as they are:\n  " + "\n  ".join(problems[:_EXAMPLES]))
        click.echo(f"  and {len(problems) - _EXAMPLES:,} more\n" * (len(problems) > _EXAMPLES), nl=False)


@click.command()
@click.argument("query", required=False)
@options.workspace
@click.option("--list", "list_name", help="Show this list's rows alone.")
@options.table_format
@click.option("--output", type=Output(), help="Write a .csv, .tsv, .parquet, .jsonl or .xlsx file instead.")
@_split_by
def sql(
    query: str | None,
    workspace: Path,
    list_name: str | None,
    form: str,
    output: Destination | None,
    split_by: str | None,
) -> None:
    """Query the results, by name or in SQL. With no QUERY, list the named ones.

    \b
    trial-link sql discrepancies --output discrepancies.xlsx --split-by department
    trial-link sql "SELECT decision, count(*) FROM links GROUP BY decision"
    """
    from linkage.jobs.deciding import catch_up
    from linkage.migrations.workspaces import open_workspace
    from linkage.results.queries import named_queries, run_query

    if split_by and not output:
        raise click.UsageError("--split-by needs --output.")
    if query is None:
        headers, rows = ["name", "shows"], list(named_queries().items())
    else:
        catch_up(open_workspace(workspace))
        headers, rows = run_query(open_workspace(workspace), query, list_name)
        if query == "missing-from-list" and not rows and not run_query(open_workspace(workspace), _SITES, list_name)[1]:
            click.echo(
                "Warning: The list's sites are not known, so nothing was looked for. Use match --site.", err=True
            )
    if output:
        return write_rows(headers, rows, output, split_by)
    print_rows(headers, rows, form)


@click.command()
@click.option("--output", type=Output(), required=True, help="An .xlsx file, or text with the list's own delimiter.")
@options.workspace
@options.list_name
@click.option("--changed-only", is_flag=True, help="Only the rows whose NCT ID was filled in or corrected.")
@_split_by
@click.option("--fhir", is_flag=True, help="Write a FHIR R4 ResearchStudy for each linked row, as .ndjson, instead.")
def export(
    output: Destination, workspace: Path, list_name: str | None, changed_only: bool, split_by: str | None, fhir: bool
) -> None:
    """Write the list in its own shape, with its NCT IDs corrected.

    Only links are written. Any other row keeps the cell that it had, unless a person has ruled its ID out.

    \b
    trial-link export --output corrected.txt
    trial-link export --output corrections.xlsx --changed-only --split-by Department
    trial-link export --fhir --output studies.ndjson
    """
    from linkage.jobs.deciding import catch_up
    from linkage.migrations.workspaces import open_workspace
    from linkage.outputs.corrected_list import corrected_list
    from linkage.outputs.fhir import write_fhir
    from linkage.outputs.list_files import write_list

    if fhir and (changed_only or split_by):
        raise click.UsageError(
            "--fhir writes every linked row to one file, so it takes no --changed-only or --split-by."
        )
    catch_up(open_workspace(workspace))
    if fhir:
        count = write_fhir(open_workspace(workspace), list_name, output)
        return click.echo(f"Studies written to {output}: {count:,}.", err=True)
    corrected = corrected_list(open_workspace(workspace), list_name)
    written = write_list(corrected, output, changed_only=changed_only, split_by=split_by)
    click.echo(
        f"{corrected.in_words()}\nWritten{', the changed rows alone' * changed_only}: {', '.join(map(str, written))}",
        err=True,
    )


@click.command()
@click.argument("record_id")
@options.workspace
@options.list_name
@options.row
def explain(record_id: str, workspace: Path, list_name: str | None, row: int | None) -> None:
    """Show a record's candidates, and what each piece of evidence did.

    \b
    trial-link explain S1042
    """
    from linkage.jobs.deciding import catch_up
    from linkage.migrations.workspaces import open_workspace
    from linkage.registries.reader import Registry
    from linkage.results.store import reading
    from linkage.ui.explanation import explanation

    catch_up(space := open_workspace(workspace))
    with reading(space) as results, Registry(space) as registry:
        click.echo(explanation(results, registry, *results.find_record(record_id, list_name, row)))


@click.command()
@click.option("--output", type=Output(), default="report.html", show_default=True)
@options.workspace
@options.list_name
def report(output: Destination, workspace: Path, list_name: str | None) -> None:
    """Write a list's results as one HTML file, with charts."""
    from linkage.jobs.deciding import catch_up
    from linkage.migrations.workspaces import open_workspace
    from linkage.results.store import reading
    from linkage.ui.report.page import write_report

    catch_up(open_workspace(workspace))
    with reading(open_workspace(workspace)) as results:
        write_report(results, results.choose_list(list_name), output)
    click.echo(f"The report is in {output}.", err=True)


COMMANDS = (check, sql, export, explain, report)
