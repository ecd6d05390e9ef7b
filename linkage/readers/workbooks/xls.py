"""Excel's xls, of 2003 and before."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from io import StringIO
from typing import Any

import xlrd

from linkage.readers.tables.rows import Row
from linkage.readers.workbooks.sheet import Merge, Overlay, Sheet, as_shown, row_of


def sheets_in(content: bytes) -> list[Sheet]:
    book = xlrd.open_workbook(file_contents=content, formatting_info=True, ragged_rows=True, logfile=StringIO())
    return [Sheet(one.name, not one.visibility, partial(_values, one), partial(_overlay, one)) for one in book.sheets()]


def _values(sheet: Any) -> Iterator[Row]:
    for line, cells in enumerate(sheet.get_rows(), 1):
        yield row_of(line, [_text(cell, sheet.book) for cell in cells])


def _text(cell: Any, book: Any) -> str:
    match cell.ctype:
        case xlrd.XL_CELL_DATE:
            return as_shown(xlrd.xldate_as_datetime(cell.value, book.datemode))
        case xlrd.XL_CELL_NUMBER:
            return as_shown(cell.value, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "")
        case xlrd.XL_CELL_BOOLEAN:
            return as_shown(bool(cell.value))
        case xlrd.XL_CELL_ERROR:
            return str(xlrd.error_text_from_code[cell.value])
    return as_shown(cell.value)


def _overlay(sheet: Any) -> Overlay:
    links: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, column), link in sheet.hyperlink_map.items():
        if link.type == "url":
            links[row + 1][column] = link.url_or_path
    return Overlay([Merge(first + 1, end, column) for first, end, column, _ in sheet.merged_cells], links)
