"""Writing a corrected list: as text in its own shape, or as a workbook; whole, or in parts."""

import logging
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import polars as pl

from linkage.errors import InputError
from linkage.records.columns import header_named
from linkage.records.rows import Shape
from linkage.results.corrected_list import CorrectedList, CorrectedRow
from linkage.results.output import check_table_file, new_workbook, with_formula_guard, write_frame, write_sheet
from linkage.text.normalise import one_line
from linkage.workspace.destinations import check_destination
from linkage.workspace.files import replacing

log = logging.getLogger(__name__)

_MOST_PARTS = 300
_LONGEST_SHEET_NAME, _LONGEST_PART_NAME = 31, 60
_OPENED_IN_SPREADSHEETS = {".csv": ",", ".tsv": "\t"}
_NOT_WRITTEN = (".xls", ".xlsm", ".ods", ".xml", ".ris", ".nbib", ".json", ".pdf", ".html")


def write_list(
    corrected: CorrectedList, path: Path, workspace: Path, *, changed_only: bool, split_by: str | None
) -> list[Path]:
    suffix = path.suffix.lower()
    if suffix in _NOT_WRITTEN:
        raise InputError(f"A list cannot be written as {suffix}. Choose .xlsx, .csv, .txt, .parquet or .jsonl.")
    rows, parts = [row for row in corrected.rows if row.change or not changed_only], {}
    if split_by:
        at = corrected.names.index(header_named(split_by, corrected.names))
        parts = _split(rows, at, _LONGEST_SHEET_NAME if suffix == ".xlsx" else _LONGEST_PART_NAME)
    if suffix == ".xlsx":
        check_table_file(path)
        with replacing(path) as draft, new_workbook(draft) as workbook:
            for name, part in (parts or {"List": rows}).items():
                write_sheet(workbook, _frame(corrected.names, part), name, corrected.shape.headers)
        return [path]
    files = {path.with_stem(f"{path.stem}-{name}"): part for name, part in parts.items()} or {path: rows}
    for file in files:
        check_destination(file, [], workspace)
    for file, part in files.items():
        if suffix in (".parquet", ".jsonl"):
            write_frame(_frame(corrected.names, part), file)
        else:
            _write_text(corrected.shape, part, file)
    return list(files)


def _split(rows: Iterable[CorrectedRow], at: int, longest: int) -> dict[str, list[CorrectedRow]]:
    """By a name that is safe for a file and for a sheet. Values that differ only in case or spacing are one."""
    groups: dict[str, list[CorrectedRow]] = {}
    for row in rows:
        groups.setdefault(one_line(row.cells[at]).casefold(), []).append(row)
    if len(groups) > _MOST_PARTS:
        raise InputError(f"That column has {len(groups):,} values, and --split-by makes at most {_MOST_PARTS} parts.")
    parts: dict[str, list[CorrectedRow]] = {}
    for _, group in sorted(groups.items()):
        name = base = re.sub(r"[^\w &+()-]+", "_", one_line(group[0].cells[at]))[:longest].strip() or "(blank)"
        copies = 1
        while name.casefold() in map(str.casefold, parts):
            copies += 1
            name = f"{base[: longest - 4]}-{copies}"
        parts[name] = group
    return parts


def _frame(names: Sequence[str], rows: Sequence[CorrectedRow]) -> pl.DataFrame:
    return pl.DataFrame([row.cells for row in rows], dict.fromkeys(names, pl.String), orient="row")


def _write_text(shape: Shape, rows: Sequence[CorrectedRow], path: Path) -> None:
    usual = _OPENED_IN_SPREADSHEETS.get(path.suffix.lower())
    delimiter, guarded = shape.delimiter or usual or "\t", []

    def written(cell: str) -> str:
        if usual and (safe := with_formula_guard(cell)) != cell:
            guarded.append(cell := safe)
        # Systems that export with pipes or tabs seldom read quoting, so there it is used only where it must be.
        has_quotes = '"' in cell if delimiter in ",;" else cell.lstrip().startswith('"')
        return '"' + cell.replace('"', '""') + '"' if has_quotes or delimiter in cell or "\n" in cell else cell

    def line(cells: Sequence[str], raw_text: str | None = None) -> str:
        return raw_text if raw_text and not usual else delimiter.join(map(written, cells))

    lines = [line(shape.headers), *(line(row.cells, row.raw_text) for row in rows)]
    with replacing(path) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding=shape.encoding, newline=shape.newline)
    if guarded:
        log.warning(
            "%s has an apostrophe before cells that a spreadsheet would run as formulas (%s). "
            "A .txt or .xlsx file keeps them as they are.",
            path,
            f"{len(guarded):,}",
        )
