"""What every format of workbook has: sheets, merged cells, and values that are shown as text."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from typing import NamedTuple

from linkage.readers.tables.rows import Row

# A number format that spells out an ID, such as 00000, 00\-000 or "NCT"00000000.
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|([-/ ])|0')
_DECIMAL_FORMAT = re.compile(r"(?:#,##)?(?P<whole>0+)(?:\.(?P<places>0+))?(?P<percent> ?%)?")


class Merge(NamedTuple):
    """Cells that are merged down a column. Lines count from 1, and columns from 0."""

    first_line: int
    last_line: int
    column: int


class Overlay(NamedTuple):
    """What a workbook keeps apart from its values. `links` has addresses by line, and then by column."""

    merges: list[Merge]
    links: Mapping[int, dict[int, str]]


@dataclass(frozen=True)
class Sheet:
    """`values` can be begun cheaply. The `overlay` may take a pass through the whole sheet."""

    title: str
    is_visible: bool
    values: Callable[[], Iterable[Row]]
    overlay: Callable[[], Overlay]

    def rows(self) -> Iterator[Row]:
        """A merged cell belongs to each row beside it that has anything of its own."""
        merges, links = self.overlay()
        starting = defaultdict(list)
        for merge in merges:
            starting[merge.first_line].append(merge)
        above: dict[Merge, Row] = {}
        for row in self.values():
            row.links = links.get(row.line, {})
            above = {merge: top for merge, top in above.items() if merge.last_line >= row.line}
            for merge, top in above.items() if row.filled else ():
                _fill(row, top, merge.column)
            above |= dict.fromkeys(starting.get(row.line, ()), row)
            yield row


def row_of(line: int, cells: list[str]) -> Row:
    while cells and not cells[-1]:
        cells.pop()
    return Row(line, cells)


def as_shown(value: object, number_format: str = "") -> str:
    """A fraction keeps the zeros and the per cent sign that its format gives it, and every digit that it has."""
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool) or not isinstance(value, int | float):
        return "" if value is None else str(value).replace("_x000D_", "").replace("\r\n", "\n")
    if (form := _DECIMAL_FORMAT.fullmatch(number_format)) and (form["percent"] or value % 1):
        number = (Decimal(f"{value:.15g}") * (100 if form["percent"] else 1)).normalize()
        whole, _, places = f"{number:f}".partition(".")
        places = places.ljust(len(form["places"] or ""), "0")
        return whole.zfill(len(form["whole"])) + f".{places}" * bool(places) + (form["percent"] or "")
    return _spelt_out(int(value), number_format) if value % 1 == 0 else str(value)


def _spelt_out(number: int, number_format: str) -> str:
    parts = [part[part.lastindex] if part.lastindex else None for part in _FORMAT_PART.finditer(number_format)]
    places = parts.count(None)
    if number < 0 or _FORMAT_PART.sub("", number_format) or len(str(number)) > places:
        return str(number)
    digits = iter(str(number).zfill(places))
    return "".join(next(digits) if part is None else part for part in parts)


def _fill(row: Row, top: Row, column: int) -> None:
    if column < len(top.cells):
        row.cells += [""] * (column + 1 - len(row.cells))
        row.cells[column] = top.cells[column]
        if column in top.links:
            row.links = row.links | {column: top.links[column]}
