"""Finding a table's header, which may follow a caption and may span two rows."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from linkage.errors import InputError
from linkage.readers.tables.rows import HeaderTest, Row
from linkage.text.normalise import one_line

ROWS_SEARCHED = 30
# A header test gives this much to a row that no record could pass for.
SURELY_A_HEADER = 10_000
_LONGEST_LABEL = 60
# A library's export has dozens of columns, of which few are known.
_WIDE = 8
_UNIT = re.compile(
    r"(?i)[(\[][^()\[\]]*[)\]]|[dmyj]{1,4}(?:[-/. ][dmyja]{2,4}){1,2}|yyyy|[n%#-]|y(?:es)?/no?|(?:free )?text|string"
    r"|date|int(?:eger)?|number|count|units?|(?:year|month|week|day|patient|participant|subject)s"
)


class Header(NamedTuple):
    """The names, and the rows from `start` up to `end` that gave them."""

    cells: list[str]
    start: int
    end: int


def header_position(rows: Sequence[Row], test: HeaderTest) -> int:
    """The row that names most fields; failing that, the first of the widest."""
    ranks = [(test(row.cells), len(row.filled)) for row in rows[:ROWS_SEARCHED]]
    if not any(filled for _, filled in ranks):
        raise InputError("The file is empty.")
    # A caption such as "Trial" can read as a header too, but it stands alone on its row.
    ranks = [(known, min(filled, 2) if known else filled) for known, filled in ranks]
    return ranks.index(max(ranks))


def find_header(rows: Sequence[Row], test: HeaderTest, *, is_first: bool) -> Header:
    at = 0 if is_first and rows else header_position(rows, test)
    cells, start, end = rows[at].cells, at, at + 1
    if at and _holds_labels(rows[at - 1]) and len(rows[at - 1].cells) > 1:
        pairs = zip(_spread(rows[at - 1].cells, cells), cells, strict=False)
        names = [_joined_name(upper, lower, test) or lower.strip() or upper for upper, lower in pairs]
        names += rows[at - 1].cells[len(names) :]
        if test(names) > test(cells):
            cells, start = names, at - 1
    while end < min(len(rows), at + 3) and (longer := _continued(cells, rows[end], test)):
        cells, end = longer, end + 1
    return Header(cells, start, end)


def refuse_second_header(rows: Sequence[Row], header: Header, test: HeaderTest) -> None:
    """Files with other columns were joined. One above the header must have a row of its own width beneath it."""
    own = {frozenset(map(str.lower, row.filled)) for row in rows[header.start : header.end]}
    for at, row in enumerate(rows):
        has_rows = at >= header.end or (at + 1 < header.start and len(rows[at + 1].cells) == len(row.cells))
        if has_rows and len(row.filled) > 1 and _holds_labels(row) and frozenset(map(str.lower, row.filled)) not in own:
            known = test(row.cells) - SURELY_A_HEADER
            if known > 1 and 2 * known >= min(len(row.filled), _WIDE):
                first, second = sorted((row.line, rows[header.start].line))
                raise InputError(
                    f"Lines {first:,} and {second:,} are both headers, with different columns. "
                    "Save each table in a file of its own, or give them the same columns."
                )


def distinct_names(cells: Sequence[str]) -> list[str]:
    """Every column gets a name of its own, even where case is ignored, as it is in SQL and spreadsheets."""
    names: dict[str, str] = {}
    for position, cell in enumerate(cells, 1):
        name = base = one_line(cell) or f"column_{position}"
        copies = 1
        while name.lower() in names:
            copies += 1
            name = f"{base}_{copies}"
        names[name.lower()] = name
    return list(names.values())


def _continued(header: list[str], row: Row, test: HeaderTest) -> list[str] | None:
    """The header's names, if `row` is more of it: the rest of its labels, other names for them, or their units."""
    if not _holds_labels(row) or len(row.cells) == 1:
        return None
    names, understood, strange = [], [], 0
    for own, upper, lower in zip_longest(header, _spread(header, row.cells), map(str.strip, row.cells), fillvalue=""):
        joined = _joined_name(upper, lower, test)
        names.append(joined or (own if test([own]) or not test([lower]) else lower) or lower)
        if joined or lower in ("", own.strip()) or test([lower]) or _UNIT.fullmatch(lower):
            understood.append(names[-1])
        else:
            strange += 1
    # A record may well hold "Drug" or "Treatment", but not in its title's column.
    mostly = 2 * strange <= len(row.filled) and test([*understood, "other"]) >= SURELY_A_HEADER
    return names if mostly or not strange else None


def _holds_labels(row: Row) -> bool:
    return bool(row.filled) and all(len(cell) <= _LONGEST_LABEL and not re.search(r"\d", cell) for cell in row.filled)


def _spread(upper: list[str], lower: list[str]) -> list[str]:
    """A merged cell is saved in its first column only, and heads each of the labels beneath it."""
    spread: list[str] = []
    for above, below in zip_longest(upper, lower, fillvalue=""):
        spread.append(above.strip() or (spread[-1] if spread and below.strip() else ""))
    return spread


def _joined_name(upper: str, lower: str, test: HeaderTest) -> str:
    """ "Start" above "Date" is one name, and so is "Title" above "Official"."""
    if upper == lower or not (upper and re.search(r"[\w#]", lower)):
        return ""
    return next((name for name in (f"{upper} {lower}", f"{lower} {upper}") if test([name])), "")
