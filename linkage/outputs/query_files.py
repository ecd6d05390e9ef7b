"""A query's rows as a file, whole or in parts."""

from collections.abc import Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any

import msgspec
import polars as pl

from linkage.outputs.destinations import Destination
from linkage.outputs.parts import files_of, split
from linkage.outputs.tables import check_table_file, new_workbook, write_frame, write_sheet
from linkage.readers.records.columns import header_named
from linkage.text.cells import as_text

Rows = Sequence[Sequence[Any]]


def write_query(headers: Sequence[str], rows: Rows, output: Destination, split_by: str | None) -> list[Destination]:
    check_table_file(output)
    at = headers.index(header_named(split_by, headers)) if split_by else 0
    parts = split(rows, [as_text(row[at]) for row in rows], output) if split_by else {}
    if parts and output.suffix == ".xlsx":
        with output.writing(headers) as draft, new_workbook(draft) as workbook:
            for name, part in parts.items():
                write_sheet(workbook, _frame(headers, part), name)
        return [output]
    files = files_of(parts, output, headers) or [(output, list(rows))]
    for file, part in files:
        if output.suffix == ".jsonl":
            _write_json_lines(headers, part, file)
        else:
            write_frame(_frame(headers, part), file)
    return [file for file, _ in files]


def _frame(headers: Sequence[str], rows: Rows) -> pl.DataFrame:
    """Numbers and dates keep their types. Whatever else is not text is written as it would be printed."""

    def kept(cell: Any) -> Any:
        return cell if cell is None or isinstance(cell, int | float | Decimal | date) else as_text(cell)

    return pl.DataFrame(
        [pl.Series(name, [kept(row[at]) for row in rows], strict=False) for at, name in enumerate(headers)]
    )


def _write_json_lines(headers: Sequence[str], rows: Rows, output: Destination) -> None:
    cells = ([str(cell) if isinstance(cell, datetime) else cell for cell in row] for row in rows)
    with output.writing(headers) as draft:
        draft.write_bytes(
            msgspec.json.Encoder(enc_hook=str).encode_lines(dict(zip(headers, row, strict=True)) for row in cells)
        )
