"""Tables as files: CSV, Parquet, JSON Lines or xlsx, by the suffix."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import polars as pl

from linkage.documents.record import WHOLE_TEXT
from linkage.errors import InputError
from linkage.outputs.destinations import Destination
from linkage.results.store import Results
from linkage.storage.files import cannot_write

SUFFIXES = (".csv", ".tsv", ".parquet", ".jsonl", ".xlsx")
_NOT_IN_FILES = ("list_name", "local_status", "department", "row_number", "run_id", "input")
# A spreadsheet would run such a cell as a formula. A plain number is harmless.
_FORMULA = r"^\s*[=+\-@]|^[\t\r]"
_PLAIN_NUMBER = r"^[+-]?\d+([.,]\d+)?$"
_LONGEST_XLSX_CELL = 32_767


def links_frame(results: Results, list_name: str) -> pl.DataFrame:
    """One row for each record: the result, the user's own columns, then the study's fields."""
    run = results.latest_run(list_name)
    assert run is not None
    query = f"SELECT * EXCLUDE ({', '.join(_NOT_IN_FILES)}), map_values(input) AS cells FROM links WHERE list_name = ?"
    frame = results.frame(f"{query} ORDER BY row_number", list_name)
    cells, frame = frame.get_column("cells"), frame.drop("cells")
    taken = {name.lower() for name in frame.columns}
    own = []
    for at, header in enumerate(run["headers"]):
        if header == WHOLE_TEXT:
            continue
        name = header
        while name.lower() in taken or (name != header and name.lower() in map(str.lower, run["headers"])):
            name = f"input_{name}"
        taken.add(name.lower())
        own.append(cells.list.get(at).alias(name))
    columns, split = frame.get_columns(), frame.columns.index("decided_by") + 1
    return pl.DataFrame([*columns[:split], *own, *columns[split:]])


def check_table_file(output: Destination) -> None:
    """Before any long work."""
    if output.suffix not in SUFFIXES:
        choices = f"{', '.join(SUFFIXES[:-1])} or {SUFFIXES[-1]}"
        raise InputError(f"The output's name must end in {choices}, unlike {output}.")


def write_frame(frame: pl.DataFrame, output: Destination) -> None:
    check_table_file(output)
    suffix = output.suffix
    with output.writing(frame.columns) as draft:
        if suffix == ".xlsx":
            with new_workbook(draft) as workbook:
                write_sheet(workbook, frame)
        elif suffix in (".csv", ".tsv"):
            for_spreadsheets(frame).write_csv(draft, separator="," if suffix == ".csv" else "\t")
        else:
            try:
                (frame.write_parquet if suffix == ".parquet" else frame.write_ndjson)(draft)
            except pl.exceptions.ComputeError as error:
                raise cannot_write(output.path, str(error)) from error


def for_spreadsheets(frame: pl.DataFrame) -> pl.DataFrame:
    """CSV has no types, so text that looks like a formula gets a leading apostrophe."""

    def as_text(column: pl.Series) -> pl.Series:
        if column.dtype != pl.String:
            return column
        column = column.alias("text")  # polars reads some names as patterns
        risky = column.str.contains(_FORMULA) & ~column.str.contains(_PLAIN_NUMBER)
        return ("'" + column).zip_with(risky.fill_null(False), column).replace("", None)

    names = as_text(pl.Series(frame.columns, dtype=pl.String)).fill_null("")
    return pl.DataFrame([as_text(column).alias(name) for column, name in zip(frame.get_columns(), names, strict=True)])


def with_formula_guard(cell: str) -> str:
    return f"'{cell}" if re.search(_FORMULA, cell) and not re.search(_PLAIN_NUMBER, cell) else cell


def without_formula_guard(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and re.search(_FORMULA, cell[1:]) else cell


@contextmanager
def new_workbook(path: Path) -> Iterator[Any]:
    import xlsxwriter

    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd"}
    # Made in memory, since xlsxwriter leaves its zip file open when a write fails, and that fails again at exit.
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, options | {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        yield workbook
    path.write_bytes(content.getbuffer())


def write_sheet(workbook: Any, frame: pl.DataFrame, name: str = "trial-link", headers: Sequence[str] = ()) -> Any:
    sheet = workbook.add_worksheet(name)
    sheet.add_write_handler(str, _write_text)
    sheet.write_row(0, 0, headers or frame.columns, workbook.add_format({"bold": True}))
    for row, cells in enumerate(frame.iter_rows(), 1):
        sheet.write_row(row, 0, cells)
    for at, header in enumerate(frame.columns):
        sheet.set_column(at, at, 60 if header.lower().endswith(("title", "reason", "outcome")) else 16)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, frame.height, frame.width - 1)
    return sheet


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> int:
    """Left to itself, xlsxwriter takes "{=...}" for a formula, and stops a row at a cell that is too long."""
    if len(text) > _LONGEST_XLSX_CELL:
        text = text[: _LONGEST_XLSX_CELL - 20] + " [cut to fit a cell]"
    return int(sheet.write_string(row, column, text, style) if text else 0)
