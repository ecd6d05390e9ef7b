"""OpenDocument's ods, which LibreOffice saves."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from io import BytesIO
from typing import Any

from odfdo import Document

from linkage.readers.tables.rows import Row
from linkage.readers.workbooks.sheet import Merge, Overlay, Sheet, as_shown

_LINK = re.compile(r'(?i)HYPERLINK\(\s*"([^"]*)"\s*[;)]')
_WIDEST_SHEET = 16_384


def sheets_in(content: bytes) -> list[Sheet]:
    document = Document(BytesIO(content))
    if document.get_type() != "spreadsheet":
        raise ValueError("It is no spreadsheet.")
    return [
        Sheet(table.name or "", document.get_table_displayed(at), partial(_values, table), partial(_overlay, table))
        for at, table in enumerate(document.body.tables)
    ]


def _values(table: Any) -> Iterator[Row]:
    for lines, cells in _runs_of_rows(table):
        texts: list[str] = []
        for columns, cell in cells:
            if text := _text(cell):
                texts += [""] * (columns.start - len(texts)) + [text] * len(columns)
        if texts:
            yield from (Row(line, list(texts)) for line in lines)


def _overlay(table: Any) -> Overlay:
    links: dict[int, dict[int, str]] = defaultdict(dict)
    merges = []
    for lines, cells in _runs_of_rows(table):
        for columns, cell in cells:
            if spanned := cell.get_attribute_integer("table:number-rows-spanned"):
                merges.append(Merge(lines.start, lines.start + spanned - 1, columns.start))
            addresses = cell.xpath("text:p//text:a/@xlink:href") + _LINK.findall(cell.formula or "")
            if addresses:
                links[lines.start][columns.start] = str(addresses[0])
    return Overlay(merges, links)


def _runs_of_rows(table: Any) -> Iterator[tuple[range, list[tuple[range, Any]]]]:
    """Equal rows and cells are stored once, with a count. The empty ones at a sheet's end run to a million."""
    lines = range(1)
    for row in table.get_elements("descendant::table:table-row"):
        lines, columns, cells = range(lines.stop, lines.stop + (row.repeated or 1)), range(0), []
        for cell in row.get_elements("table:table-cell|table:covered-table-cell"):
            columns = range(columns.stop, min(columns.stop + (cell.repeated or 1), _WIDEST_SHEET))
            cells.append((columns, cell))
        yield lines, cells


def _text(cell: Any) -> str:
    """A cell stores what it shows. A date may be shown in any language, so its value is used."""
    if day := cell.get_attribute_string("office:date-value"):
        return as_shown(datetime.fromisoformat(day))
    shown = "\n".join(paragraph.clone.remove_links().inner_text for paragraph in cell.get_elements("text:p"))
    return shown or cell.get_attribute_string("office:value") or ""
