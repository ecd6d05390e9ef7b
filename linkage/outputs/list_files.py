"""Writing a corrected list: as text in its own shape, or as a workbook; whole, or in parts."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from linkage.errors import InputError
from linkage.outputs.corrected_list import CorrectedList, CorrectedRow
from linkage.outputs.destinations import Destination
from linkage.outputs.parts import files_of, split
from linkage.outputs.tables import new_workbook, with_formula_guard, write_frame, write_sheet
from linkage.outputs.workbook_edits import edit_column
from linkage.readers.formats.workbook import workbook_format
from linkage.readers.records.columns import header_named
from linkage.readers.tables.formulas import TEXT_FORMULA

log = logging.getLogger(__name__)

_OPENED_IN_SPREADSHEETS = {".csv": ",", ".tsv": "\t"}
_NOT_WRITTEN = (".xls", ".xlsm", ".ods", ".xml", ".ris", ".nbib", ".json", ".pdf", ".html")


def write_list(
    corrected: CorrectedList, output: Destination, *, changed_only: bool, split_by: str | None
) -> list[Destination]:
    suffix, output = output.suffix, replace(output, used=[*output.used, *filter(None, [corrected.file])])
    if suffix == _own_workbook_suffix(corrected) and not (changed_only or split_by):
        _write_own_workbook(corrected, output)
        return [output]
    if suffix in _NOT_WRITTEN:
        raise InputError(f"This list cannot be written as {suffix}. Choose .xlsx, .csv, .txt, .parquet or .jsonl.")
    rows, parts = [row for row in corrected.rows if row.change or not changed_only], {}
    if split_by:
        at = corrected.names.index(header_named(split_by, corrected.names))
        parts = split(rows, [row.cells[at] for row in rows], output)
    if suffix == ".xlsx":
        with output.writing(corrected.shape.headers) as draft, new_workbook(draft) as workbook:
            for name, part in (parts or {"List": rows}).items():
                write_sheet(workbook, _frame(corrected.names, part), name, corrected.shape.headers)
        return [output]
    files = files_of(parts, output, corrected.shape.headers)
    for file, part in files or [(output, rows)]:
        if suffix in (".parquet", ".jsonl"):
            write_frame(_frame(corrected.names, part), file)
        else:
            _write_text(corrected, part, file)
    return [file for file, _ in files] or [output]


def _own_workbook_suffix(corrected: CorrectedList) -> str | None:
    """Excel refuses a workbook with macros under any other suffix."""
    if not (corrected.file and workbook_format(corrected.file) == "xlsx"):
        return None
    return ".xlsm" if corrected.file.suffix.lower() == ".xlsm" else ".xlsx"


def _write_own_workbook(corrected: CorrectedList, output: Destination) -> None:
    table, at = corrected.table, corrected.id_column
    assert table and corrected.file
    texts = {row.source.line: row.cells[at] for row in corrected.rows}
    changed, column = {row.source.line for row in corrected.rows if row.change}, None
    if at < len(table.columns):
        column = table.columns[at]
    else:
        texts[table.header_line] = corrected.names[at]
        changed = {line for line, text in texts.items() if text}
    with output.writing(corrected.shape.headers) as draft:
        edit_column(corrected.file, draft, table.sheet, column, texts, changed)


def _frame(names: Sequence[str], rows: Sequence[CorrectedRow]) -> pl.DataFrame:
    return pl.DataFrame([row.cells for row in rows], dict.fromkeys(names, pl.String), orient="row")


def _write_text(corrected: CorrectedList, rows: Sequence[CorrectedRow], output: Destination) -> None:
    shape, usual = corrected.shape, _OPENED_IN_SPREADSHEETS.get(output.suffix)
    delimiter, guarded = shape.delimiter or usual or "\t", []

    def written(cell: str) -> str:
        if usual and (safe := with_formula_guard(cell)) != cell and not TEXT_FORMULA.fullmatch(cell):
            guarded.append(cell := safe)
        # Systems that export with pipes or tabs seldom read quoting, so there it is used only where it must be.
        has_quotes = '"' in cell if delimiter in ",;" else cell.lstrip().startswith('"')
        return '"' + cell.replace('"', '""') + '"' if has_quotes or delimiter in cell or "\n" in cell else cell

    def line(row: CorrectedRow) -> str:
        """A row that could not be split into cells is written as it came, and so is a formula."""
        if row.source.problem and row.source.raw and not (usual or row.change):
            return row.source.raw
        formulas = {at: one for at, one in row.source.formulas.items() if row.cells[at] == row.source.cells[at]}
        return delimiter.join(written(formulas.get(at, cell)) for at, cell in enumerate(row.cells))

    lines = [delimiter.join(map(written, shape.headers)), *map(line, rows)]
    with output.writing(shape.headers) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding=shape.encoding, newline=shape.newline)
    if guarded:
        log.warning(
            "%s has an apostrophe before cells that a spreadsheet would run as formulas (%s). "
            "A .txt or .xlsx file keeps them as they are.",
            output,
            f"{len(guarded):,}",
        )
