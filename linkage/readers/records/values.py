"""Dates, phases and numbers as people type them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta

from dateutil import parser

from linkage.text.abstracts import people_counted
from linkage.text.normalise import fold
from linkage.text.words import phases_named

_NUMERIC_DATE = re.compile(r"(\d{1,2})[/. -](\d{1,2})[/. -](?:\d{4}|\d\d)\b")
# Excel shows a month as "Dec-17", and a day with no year as "17-Dec".
_MONTH_AND_YEAR = re.compile(r"([A-Za-z]{3})-(\d\d)")
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_EARLIEST, _LATEST = 1950, 2060
_EU_PHASE = re.compile(r"\((phase [iv]+)\)\s*:\s*(yes|no)?")
_BETWEEN_PHASES = re.compile(r"[|;,/\\\n]|\bor\b")
_COUNT = re.compile(r"\d{1,3}(?:[,. '’]\d{3})+(?!\d)|\d+(?:\.\d+)?(?:e\+?\d\d?)?")
_LABEL = re.compile(r"^[^\W\d][^:=]*(?:(?<!\d):|: |=)(?=\s*\d)")
# These give one number twice, where arms give its parts.
_STAGES = re.compile("(?i)target|actual|planned|final")
_NUMBERED_NAME = re.compile(
    r"\b(?:type|phase|stage|grade|arm|cohort|group|part|step|covid) \d\d?\b|\b(?!n\d)[a-z][a-z-]*\d+|\d+:\d+"
)


def day_comes_first(cells: Iterable[str]) -> bool | None:
    """What a column's own dates show: 31/03/2020 settles 01/04/2020. None where they show nothing, or both."""
    numbers = [tuple(map(int, found.groups())) for cell in cells if (found := _NUMERIC_DATE.match(cell))]
    orders = {first > 12 for first, second in numbers if (first > 12) != (second > 12)}
    return orders.pop() if len(orders) == 1 else None


def is_ambiguous_date(cell: str) -> bool:
    found = _NUMERIC_DATE.match(cell)
    return bool(found) and found is not None and max(map(int, found.groups())) <= 12 and int(found[1]) != int(found[2])


def read_date(cell: str, day_first: bool = False) -> date | None:
    """A bare month or year gives its middle."""
    if re.fullmatch(r"[2-5]\d{4}(?:\.\d+)?", cell):
        return _SPREADSHEET_EPOCH + timedelta(days=int(float(cell)))
    if len(cell) > 60:
        return None
    if found := _MONTH_AND_YEAR.fullmatch(cell):
        cell = f"15 {found[1]} {found[2]}"
    try:
        day_first = day_first and bool(_NUMERIC_DATE.match(cell))
        read = parser.parse(cell, default=datetime(1, 7, 15), dayfirst=day_first, ignoretz=True).date()
    except (ValueError, OverflowError):
        return None
    return read if _EARLIEST <= read.year <= _LATEST else None


def read_phases(cell: str) -> tuple[int, ...]:
    """ChiCTR writes a bare 0 for trials of any phase or none. Phase 0 is what the registry calls Early Phase 1."""
    if not cell.strip("0. "):
        return ()
    text = fold(cell).replace("phase_", "phase ").replace("_", "/")
    if ticks := _EU_PHASE.findall(text):
        text = " ; ".join(phase for phase, answer in ticks if answer == "yes")
    elif re.search(r"\d{4}|\d\d-[a-z]{3}", text):  # a spreadsheet has turned 1/2 into a date
        return ()
    listed = [part for part in _BETWEEN_PHASES.split(cell) if part.strip().isalnum()]
    found = phases_named(text) or phases_named("phase " + text)
    found = found.union(*(phases_named("phase " + part.strip()) for part in listed if found))
    return tuple(sorted({max(1, phase) for phase in found}))


def read_count(cell: str) -> int | None:
    """The arms of "Drug:50;Control:50" are added up. A number in a label or a name, as in "type 2", is no count."""
    arms = re.findall(r":\s*(\d{1,7})\s*(?:;|$)", cell)
    total = re.search(r"(?i)\btotal\s*[:=]\s*(\d.*)", cell)
    if len(arms) > 1 and not (total or _STAGES.search(cell)):
        return sum(map(int, arms)) or None
    text = _NUMBERED_NAME.sub(" ", (total[1] if total else _LABEL.sub("", cell[:200])).lower())
    if len(people := people_counted(text)) == 1:
        return people[0] or None
    found = _COUNT.search(text)
    if not found or text[found.end() :].split()[:1] in (["x"], ["k"]):
        return None
    grouped = re.fullmatch(r"\d{1,3}(?:\D\d{3})+", found.group())
    number = float(re.sub(r"\D", "", found.group()) if grouped else found.group())
    return int(number) if 1 <= number < 1e9 else None


def says_completed(status: str) -> bool:
    """A trial that is only "closed" may never have begun."""
    return bool(re.match(r"(?:study |trial )?(?:complete|finished|published)", status.strip(), re.IGNORECASE))
