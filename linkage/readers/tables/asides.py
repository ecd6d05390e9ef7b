"""What a report prints among its records: rules, totals, footers and the header again."""

import re
from collections.abc import Sequence

from linkage.errors import InputError
from linkage.readers.tables.broken_rows import goes_on
from linkage.readers.tables.rows import Row
from linkage.text.identifiers import nct_ids_in

_THINGS = r"(?:rows?|row\(s\)|records?|results?|trials?|studies|study|protocols?|patients|participants)"
_AMOUNT = rf"[(\[]?(?:n ?= ?)?\d[\d,. ]*%?(?: {_THINGS})?[)\]]?"
_TOTAL = rf"(?:(?:[^\W\d]+ ){{0,2}}(?:sub-?)?totals?|sum|count|gesamt|summe)(?: (?:number of |of )?{_THINGS})?"
_WHOLE_ROW = {
    "a rule": re.compile(r"[-=+_:| ]*(?:---|===|___)[-=+_:| ]*"),
    "a total": re.compile(rf"(?i){_TOTAL}[ :=|]+{_AMOUNT}(?:\|(?:{_AMOUNT}|-))*"),
    "a footer": re.compile(
        rf"(?i)\(?\d[\d,]* {_THINGS}(?: (?:affected|selected|returned|found|listed|in set))?\)?\.?(?: \(.*\))?"
        r"|page \d+(?: ?(?:of|/) ?\d+)?|\W*end of (?:report|list|file)\W*|completion time:.*"
        r"|(?:report )?(?:generated|exported|printed|prepared|downloaded)(?::| (?:on|at|by|from)\b| \d)[^|]*"
    ),
}
_LONGEST = 300
_CODE = re.compile(r"\S*\d\S*")


def find_asides(rows: Sequence[Row], top: Sequence[Row], width: int) -> dict[int, str]:
    """What each row that is not a record is, by its line. `top` is the header and whatever stands above it."""
    repeats = {_text(row).lower() for row in top if row.filled}
    reordered = {frozenset(text.split("|")) for text in repeats}
    found = {}
    for row in rows:
        text = _text(row)
        if text.lower() in repeats:
            found[row.line] = "the header again"
        elif len(row.filled) > 1 and frozenset(text.lower().split("|")) in reordered:
            raise InputError(
                f"Line {row.line:,} repeats the header with its columns in another order. "
                "Save each table in a file of its own, or put their columns in one order."
            )
        elif len(text) <= _LONGEST and (kinds := [kind for kind, form in _WHOLE_ROW.items() if form.fullmatch(text)]):
            found[row.line] = kinds[0]
    rest = [row for row in rows if row.filled and row.line not in found]
    headings = {row.line: "a heading" for row in _headings(rest, width)}
    return found | headings | {row.line: "a footer" for row in _closing_notes(rest, width)}


def _text(row: Row) -> str:
    return "|".join(row.filled)


def _closing_notes(rows: list[Row], width: int) -> list[Row]:
    """Sentences that stand alone at the end, in a column that otherwise holds codes."""
    end = len(rows)
    while end and _is_note(rows[end - 1]):
        end -= 1
    records, notes = rows[:end], rows[end:]
    if not (notes and _open_with_codes(records)):
        return []
    if not notes[0].raw or len(notes[0].cells) == width:
        return notes
    # A bare line could be the rest of the last record, so it must stand apart in a file that breaks no others.
    last = records[-1]
    is_apart = notes[0].line > last.line + last.raw.count("\n") + 1 and not goes_on(notes[0].cells[0])
    return notes if is_apart and all(len(row.cells) >= width for row in records) else []


def _headings(rows: list[Row], width: int) -> list[Row]:
    """A file that quotes its line breaks leaves none bare, so a bare sentence is no part of the row above."""
    notes = [row for row in rows if len(row.cells) == 1 < width and _is_note(row)]
    records = [row for row in rows if len(row.cells) > 1]
    quotes_breaks = sum("\n" in row.raw for row in records) > len(notes)
    return notes if quotes_breaks and _open_with_codes(records) else []


def _open_with_codes(records: list[Row]) -> bool:
    return 2 * sum(bool(_CODE.fullmatch(row.cells[0].strip())) for row in records) > len(records)


def _is_note(row: Row) -> bool:
    first = row.cells[0].strip()
    return row.filled == [first] and len(first.split()) > 2 and not nct_ids_in(first)
