"""The one step that makes a table of any format's rows, and the limits on its size."""

import logging
from bisect import bisect
from dataclasses import dataclass, replace

from linkage.documents.record import Repair
from linkage.errors import InputError
from linkage.readers.tables.asides import find_asides
from linkage.readers.tables.broken_rows import repair_structure
from linkage.readers.tables.cut_short import refuse_cut_row
from linkage.readers.tables.formulas import show_formulas
from linkage.readers.tables.header import ROWS_SEARCHED, distinct_names, find_header, refuse_second_header
from linkage.readers.tables.rows import HeaderTest, Originals, RawRows, Row, Shape
from linkage.readers.tables.stray_quotes import without_stray_quotes

log = logging.getLogger(__name__)

MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_CELL_CHARACTERS = 1_000_000
_MOST_LINES_PER_ROW = 20
_ASIDES_SHOWN = 5


@dataclass
class Table:
    """In a workbook, `sheet`, `header_line` and each column's place among `columns` say where the cells are."""

    headers: list[str]
    rows: list[Row]
    form: str
    shape: Shape
    is_export: bool
    sheet: str
    header_line: int
    columns: list[int]
    originals: Originals | None


def make_table(raw: RawRows, test: HeaderTest) -> Table:
    """Every row that holds anything becomes a record or part of one, or is listed as set aside."""
    rows = _within_limits(raw)
    header = find_header(rows, test, is_first=raw.header_is_first)
    if not raw.header_is_first:
        refuse_second_header(rows, header, test)
    top, rows = rows[: header.end], rows[header.end :]
    width = len(header.cells) if raw.delimiter else max(len(row.cells) for row in (*top[header.start :], *rows))
    typed = _padded(header.cells, width)
    show_formulas(shown := Row(0, list(typed)))
    names, last_line = distinct_names(shown.cells), (rows or top)[-1]
    if raw.delimiter:
        rows = without_stray_quotes(rows, top[header.start], width, raw.delimiter)
    not_records = find_asides(rows, top, width)
    asides = [(row, "above the header") for row in top[: header.start] if row.filled]
    asides += [(row, "more of the header") for row in top[header.start + 1 :]]
    asides += [(row, not_records[row.line]) for row in rows if row.line in not_records]
    rows = [row for row in rows if row.line not in not_records]
    if raw.delimiter:
        _check_row_count(sum(len(row.cells) >= width and bool(row.filled) for row in rows))
        rows = repair_structure(rows, names, raw.delimiter)
    rows = [row for row in rows if row.filled]
    _check_row_count(len(rows))
    if raw.lacks_last_line_end and raw.delimiter and rows and width > 1:
        refuse_cut_row(last_line, rows, width, raw.delimiter)
    _list_asides(asides, rows)
    shape, place = replace(raw.shape, headers=typed), (raw.sheet, top[-1].line, list(range(width)))
    table = _without_empty_columns(Table(names, rows, raw.form, shape, raw.is_export, *place, raw.originals))
    for row in rows:
        show_formulas(row)
    return table


def _within_limits(raw: RawRows) -> list[Row]:
    rows: list[Row] = []
    for row in raw.rows:
        if not raw.delimiter and len(row.cells) > MAX_COLUMNS:
            raise _too_wide(len(row.cells))
        if max(map(len, row.cells), default=0) > MAX_CELL_CHARACTERS:
            raise InputError(
                f"Line {row.line:,} has a cell of more than {MAX_CELL_CHARACTERS:,} characters, which is the limit. "
                "Shorten it, or look for a quotation mark that is never closed."
            )
        # A line of delimiters alone may be the end of a broken record.
        if row.filled or (raw.delimiter and rows and len(row.cells) > 1) or (raw.header_is_first and not rows):
            rows.append(row)
            _check_row_count((len(rows) - ROWS_SEARCHED) // (_MOST_LINES_PER_ROW if raw.delimiter else 1))
    return rows


def _check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The list has more than {MAX_ROWS:,} rows, which is the limit. Split it into several lists.")


def _too_wide(width: int) -> InputError:
    return InputError(f"The file has {width:,} columns, and the limit is {MAX_COLUMNS:,}.")


def _padded(cells: list[str], width: int) -> list[str]:
    if width > MAX_COLUMNS:
        raise _too_wide(width)
    return cells + [""] * (width - len(cells))


def _list_asides(asides: list[tuple[Row, str]], rows: list[Row]) -> None:
    """Each goes among the repairs of the record before it, or of the first."""
    if not (asides and rows):
        return
    lines = [row.line for row in rows]
    repairs = [Repair("", "set_aside", r.raw or " | ".join(r.filled), f"line {r.line}: {what}") for r, what in asides]
    for (aside, _), repair in zip(asides, repairs, strict=True):
        rows[max(0, bisect(lines, aside.line) - 1)].repairs.append(repair)
    shown = "; ".join(f"{repair.after}, {repair.before[:40]!r}" for repair in repairs[:_ASIDES_SHOWN])
    more = f"; and {len(repairs) - _ASIDES_SHOWN:,} more" * (len(repairs) > _ASIDES_SHOWN)
    log.warning("Set aside as not records: %s%s.", shown, more)


def _without_empty_columns(table: Table) -> Table:
    """Spreadsheets leave columns with no name and no values."""
    cells = [_padded(row.cells, len(table.headers)) for row in table.rows]
    kept = [at for at, name in enumerate(table.headers) if name != f"column_{at + 1}" or any(row[at] for row in cells)]
    for row, padded in zip(table.rows, cells, strict=True):
        row.cells = [padded[at] for at in kept]
        row.links = {kept.index(at): address for at, address in row.links.items() if at in kept}
    shape = replace(table.shape, headers=[table.shape.headers[at] for at in kept])
    return replace(table, headers=[table.headers[at] for at in kept], shape=shape, columns=kept)
