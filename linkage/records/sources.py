"""Staging a file of any supported format, or a polars frame, as a table of text."""

import re
import zipfile
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from linkage.errors import InputError
from linkage.records import table as limits
from linkage.records.delimited import read_delimited, staged_text
from linkage.records.table import HeaderTest, Row, Table, distinct_headers, header_position, without_blanks
from linkage.workspace.database import identifier, scratch


def read_table(
    source: Path | pl.DataFrame,
    test: HeaderTest,
    encoding: str = "utf-8",
    sheet: str | None = None,
    *,
    bare_tabs: bool = False,
) -> Table:
    if isinstance(source, pl.DataFrame):
        with scratch() as connection:
            return without_blanks(_from_relation(connection.from_arrow(source.to_arrow()), "data frame"))
    if not source.is_file():
        raise InputError(f"There is no file at {source}.")
    _check_size(source, source.stat().st_size)
    suffix = source.suffix.lower()
    if suffix in (".xls", ".ods", ".numbers", ".pdf", ".doc", ".docx", ".xml", ".zip", ".gz"):
        raise InputError(f"{source} is a {suffix} file. Save the list as xlsx, CSV, Parquet or JSON Lines.")
    if suffix in (".xlsx", ".xlsm"):
        return without_blanks(_read_workbook(source, sheet, test))
    if sheet:
        raise InputError(f"--sheet is for xlsx files, and {source} is not one.")
    if suffix in (".parquet", ".jsonl", ".ndjson", ".json"):
        return without_blanks(_read_typed(source, encoding))
    return without_blanks(read_delimited(read_text(source, encoding), test, bare_tabs=bare_tabs))


def _check_size(source: Path, size: int) -> None:
    if size > limits.MAX_FILE_BYTES:
        raise InputError(
            f"{source} holds {size / 1e6:,.0f} MB, and the limit is {limits.MAX_FILE_BYTES / 1e6:,.0f} MB."
        )


def read_text(source: Path, encoding: str) -> str:
    advice = "Name its encoding with --encoding: try cp1252, or utf-16 for Excel's 'Unicode Text'."
    try:
        text = source.read_text(encoding=encoding)
    except LookupError as error:
        raise InputError(f"There is no encoding called '{encoding}'. {advice}") from error
    except UnicodeError as error:
        raise InputError(f"{source} is not {encoding} text. {advice}") from error
    if "\0" in text[:200]:
        raise InputError(f"{source} is not {encoding} text. {advice}")
    return text.removeprefix("\ufeff")


def _read_typed(source: Path, encoding: str) -> Table:
    is_parquet = source.suffix.lower() == ".parquet"
    form = "Parquet" if is_parquet else "JSON Lines"
    with scratch() as connection, staged_text("" if is_parquet else read_text(source, encoding)) as staged:
        try:
            if is_parquet:
                # Brackets and stars in a name would be read as a pattern.
                return _from_relation(connection.read_parquet(re.sub(r"[\[*?]", r"[\g<0>]", str(source))), form)
            return _from_relation(connection.read_json(str(staged), sample_size=-1, records="true"), form)
        except duckdb.Error as error:
            cause = str(error).splitlines()[0].replace(str(staged), source.name)
            raise InputError(f"{source} cannot be read as {form}. {cause}") from error


def _from_relation(relation: duckdb.DuckDBPyRelation, form: str) -> Table:
    def as_text(name: str, kind: str) -> str:
        column = identifier(name)
        if kind.endswith("[]"):
            return f"array_to_string({column}, chr(10))"
        if kind in ("DOUBLE", "FLOAT"):  # a column of whole numbers with gaps often arrives as floats
            return rf"regexp_replace({column}::VARCHAR, '\.0$|^nan$', '')"
        return f"{column}::VARCHAR"

    headers = distinct_headers(relation.columns)
    columns = [
        f"coalesce({as_text(n, str(kind))}, '')" for n, kind in zip(relation.columns, relation.types, strict=True)
    ]
    cells = relation.project(", ".join(columns)).limit(limits.MAX_ROWS + 1).fetchall()
    limits.check_row_count(len(cells))
    return Table(headers, [Row(line, list(row)) for line, row in enumerate(cells, 1)], form)


def _read_workbook(source: Path, wanted: str | None, test: HeaderTest) -> Table:
    import openpyxl

    try:
        with zipfile.ZipFile(source) as archive:
            _check_size(source, sum(member.file_size for member in archive.infolist()))
        workbook = openpyxl.load_workbook(source, read_only=True, data_only=True)
    except (zipfile.BadZipFile, KeyError, OSError, SyntaxError) as error:
        raise InputError(
            f"{source} is not an xlsx workbook, or is damaged or has a password. Save it again."
        ) from error
    try:
        sheet = _choose_sheet(workbook, wanted, test)
        rows = []
        for line, cells in enumerate(_sheet_rows(sheet), 1):
            if any(cells):
                rows.append(Row(line, cells))
                limits.check_row_count(len(rows) - limits.ROWS_SEARCHED_FOR_HEADER)
    finally:
        workbook.close()
    at = header_position([row.cells for row in rows], test)
    width = max(len(row.cells) for row in rows[at:])
    for row in rows:
        row.cells += [""] * (width - len(row.cells))
    return Table(distinct_headers(rows[at].cells), rows[at + 1 :], f"xlsx, sheet '{sheet.title}'")


def _choose_sheet(workbook: Any, wanted: str | None, test: HeaderTest) -> Any:
    sheets = workbook.worksheets
    if wanted:
        choices = [sheet for sheet in sheets if sheet.title.lower() == wanted.lower()]
    else:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        known = [max(map(test, islice(_sheet_rows(s), limits.ROWS_SEARCHED_FOR_HEADER)), default=0) for s in visible]
        choices = [sheet for sheet, count in zip(visible, known, strict=True) if count >= min(2, max(known))]
        choices = choices if max(known) else choices[:1]
    if len(choices) != 1:
        cause = f"There is no sheet '{wanted}'" if wanted else "Several sheets look like lists"
        raise InputError(f"{cause}. Choose one with --sheet: {', '.join(repr(sheet.title) for sheet in sheets)}.")
    return choices[0]


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would hide rows
    for values in sheet.iter_rows(values_only=True):
        cells = [_cell_text(cell) for cell in values]
        while cells and not cells[-1]:
            cells.pop()
        yield cells


def _cell_text(cell: object) -> str:
    if isinstance(cell, datetime) and cell.time() == time():
        return cell.date().isoformat()
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return "" if cell is None else str(cell).replace("_x000D_", "").replace("\r\n", "\n")
