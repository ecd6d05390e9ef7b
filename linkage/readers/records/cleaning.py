"""Repairing the text of a list's cells, and noting each change."""

import re
from collections.abc import Callable, Iterable

import polars as pl

from linkage.documents.record import Repair
from linkage.text.normalise import one_line, plain_typography, repair_encoding, strip_html

# Each step reads only the cells that its pattern finds.
_STEPS: list[tuple[str, str, Callable[[str], str]]] = [
    ("encoding", r"[^\n -~]|&#?\w+;", repair_encoding),
    ("html", r"<[/!A-Za-z]", strip_html),
    ("typography", r"[^\n -~]", plain_typography),
]
_PLACEHOLDER = (
    r"(?i)^(n/?a|n\.a\.?|#n/a|none|null|nil|nil known|nan|unknown|not applicable|not available|tb[adc]|[-.?]+)$"
)
_CRITERIA_HEADING = re.compile(r"\b(?:key |main )?(?:inclusion|eligibility|exclusion) criteria\s*:", re.IGNORECASE)
_AROUND_A_SITE = " -:|,;()[]"


def clean_columns(frame: pl.DataFrame) -> tuple[pl.DataFrame, dict[int, list[Repair]]]:
    """Trimmed, repaired text with placeholders emptied; and the repairs, by row."""
    repairs: dict[int, list[Repair]] = {}
    cleaned = []
    for column in frame.select(pl.all().str.strip_chars()).iter_columns():
        for kind, pattern, step in _STEPS:
            rows = column.str.contains(pattern).arg_true().to_list()
            before = column.gather(rows).to_list()
            after = [step(cell).strip() for cell in before]
            column = column.scatter(rows, after) if rows else column
            for row, old, new in zip(rows, before, after, strict=True):
                if old != new:
                    repairs.setdefault(row, []).append(Repair(column.name, kind, old, new))
        cleaned.append(column.str.replace(_PLACEHOLDER, ""))
    return pl.DataFrame(cleaned), repairs


def split_keywords(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, re.split(r"[\];,|\n]", cell))))


def split_off_criteria(summary: str) -> tuple[str, str]:
    heading = _CRITERIA_HEADING.search(summary)
    return (summary[: heading.start()].strip(), summary[heading.start() :]) if heading else (summary, "")


class SiteNames:
    """The list's own site names, which some systems attach to a title."""

    def __init__(self, cells: Iterable[str]) -> None:
        names = {one_line(name).lower() for cell in set(cells) for name in re.split(r"[,;|\n]", cell)}
        self._names = {name for name in names if len(name) >= 5}

    def dropped_from(self, title: str) -> str:
        """Only a name that punctuation sets apart goes: "Mayo Clinic Study of Aging" keeps its own."""
        opening = re.match(r"[(\[]?([^|:()\[\]]{5,80}?)(?: - |\s*[|:)\]])", title)
        if opening and opening[1].lower() in self._names and title[opening.end() :].strip(_AROUND_A_SITE):
            return title[opening.end() :].lstrip(" -:|")
        ending = re.search(r"(?: - |\s?[|(\[]\s?)((?:(?! - )[^|()\[\]]){5,80})[)\]]?$", title[-100:])
        if ending and ending[1].lower() in self._names and len(ending.group()) < len(title):
            return title.removesuffix(ending.group()).rstrip()
        return title
