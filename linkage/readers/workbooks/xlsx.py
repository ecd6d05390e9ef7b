"""Excel's xlsx and xlsm."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import openpyxl
from lxml import etree
from openpyxl.utils import range_boundaries

from linkage.readers.tables.rows import Row
from linkage.readers.workbooks import xlsx_parts
from linkage.readers.workbooks.sheet import Merge, Overlay, Sheet, as_shown, row_of

# A link that a formula builds from other cells adds nothing to those cells.
_LINK = re.compile(r'(?i)HYPERLINK\(\s*"([^"]*)"\s*[,)]')
_MOST_LINES_OF_A_LINK = 100


def sheets_in(content: bytes) -> list[Sheet]:
    sheets = openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True).worksheets
    return [
        Sheet(one.title, one.sheet_state == "visible", partial(_values, one), partial(_overlay, content, one.title))
        for one in sheets
    ]


def _values(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would hide rows
    for line, stored in enumerate(sheet.iter_rows(), 1):
        yield row_of(line, [as_shown(cell.value, cell.number_format or "") for cell in stored])


def _overlay(content: bytes, title: str) -> Overlay:
    archive, merges, line = ZipFile(BytesIO(content)), [], 0
    part = xlsx_parts.sheet_part(archive, title)
    addresses = {one.get("Id"): one.get("Target") for one in xlsx_parts.relations(archive, part)}
    links: dict[int, dict[int, str]] = defaultdict(dict)
    tags = "{*}row", "{*}mergeCell", "{*}hyperlink"
    for _, element in etree.iterparse(archive.open(part), tag=tags, resolve_entities=False):
        if element.tag.endswith("row"):
            line = int(float(element.get("r", line + 1)))
            for column, cell in xlsx_parts.numbered_cells(element) if element.find("*/{*}f") is not None else ():
                if link := _LINK.search(cell.findtext("{*}f", "")):
                    links[line][column] = link[1]
        else:
            column, first, _, last = range_boundaries(element.get("ref"))
            if element.tag.endswith("mergeCell"):
                merges.append(Merge(first, last, column - 1))
            elif address := addresses.get(xlsx_parts.relation_id(element)):
                for linked in range(first, last + 1)[:_MOST_LINES_OF_A_LINK]:
                    links[linked][column - 1] = address
        element.clear()
    return Overlay(merges, links)
