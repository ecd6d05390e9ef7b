"""Rows on standard output, or in a file."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from linkage.text.cells import as_text

if TYPE_CHECKING:
    from linkage.outputs.destinations import Destination

_NARROWEST_COLUMN = 14


def print_rows(headers: Sequence[str], rows: Sequence[Sequence[Any]], form: str = "table") -> None:
    if form == "json":
        content = [dict(zip(headers, row, strict=True)) for row in rows]
        click.echo(json.dumps(content, indent=1, default=str, ensure_ascii=False))
    elif form == "csv":
        import polars as pl

        from linkage.outputs.tables import for_spreadsheets

        columns = [pl.Series(name, [as_text(row[at]) for row in rows], pl.String) for at, name in enumerate(headers)]
        click.echo(for_spreadsheets(pl.DataFrame(columns)).write_csv(), nl=False)
    else:
        click.echo(_table(headers, rows))


def write_rows(
    headers: Sequence[str], rows: Sequence[Sequence[Any]], output: Destination, split_by: str | None = None
) -> None:
    from linkage.outputs.query_files import write_query

    files = write_query(headers, rows, output, split_by)
    click.echo(f"Rows written to {', '.join(map(str, files))}: {len(rows):,}.", err=True)


def _table(headers: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """On a terminal, long cells are cut so that the rows fit."""
    from tabulate import tabulate

    cells = [[" ".join(as_text(round(c, 3) if isinstance(c, float) else c).split()) for c in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(headers, *cells, strict=True)]
    room, widest = shutil.get_terminal_size().columns, max(widths)
    while sys.stdout.isatty() and widest > _NARROWEST_COLUMN and sum(min(w, widest) + 4 for w in widths) > room:
        widest = min(widest - 1, room)
    cells = [[cell if len(cell) <= widest else cell[: widest - 1] + "…" for cell in row] for row in cells]
    return tabulate(cells, list(headers), disable_numparse=True)
