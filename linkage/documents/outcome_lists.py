"""The separate outcomes in a cell, and in a document."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from linkage.documents.document import OutcomeEntry
from linkage.documents.outcome_parts import Outcome, take_apart
from linkage.text.normalise import one_line

_SEPARATOR = re.compile(r"\|+|\n|;|\s[•*]\s|(?:^|\s)\(?\d{1,2}[.)]\s(?=[A-Za-z])|(?<=[a-z)\]]\.)\s+(?=[A-Z])")
_BRACKETED = re.compile(r"\[[^\[\]|]{3,500}\]|\([^()|]{3,500}\)")
# The EU register's export puts objectives and time points in the same cell as the end points.
_END_POINTS = re.compile(
    r"(?:Primary|Secondary) end point\(s\):(.*?)(?:Timepoint\(s\)[^:]*:(.*?))?"
    r"(?=Main Objective:|Secondary Objective:|(?:Primary|Secondary) end point\(s\):|$)",
    re.S,
)
# ISRCTN keeps each earlier version of a field below the current one.
_EARLIER_VERSION = re.compile(
    r"(?is)\b(?:previous|original) (?:primary |secondary )?(?:outcome|end ?point)[^:\n]{0,50}:.*"
)
_CURRENT_VERSION = re.compile(r"(?i)\b(?:current|added|amended|updated)\b[^:\n]{0,50}\d[/.]\d+[/.]\d+\s?:")
# As ClinicalTrials.gov's pages show an outcome: its measure, its time frame, and then its description.
_DESCRIBED = re.compile(
    r"(?is)([^\[\n]+(?:\[[^\[\]]*\][^\[\n]*)*?\[\s*time ?frame[^\]]*\])\s*(\w(?!.*\[\s*time ?frame).*)?"
)
_LEAD_IN = re.compile(
    r"^.{0,80}?\b(?:co-?)?(?:primary|secondary|main)\b[\w -]{0,30}?"
    r"(?:outcome|end[ -]?point|variable|objective|measure)s?"
    r"(?:\(s\))?[\w -]{0,30}?(?:\s?:| (?:was|were|is|are|will be|included?)\b:?)",
    re.IGNORECASE,
)
# A sentence that says how or when the outcome before it is measured.
_TELLS_HOW = re.compile(
    r"(?i)^(?:this|these|it|for this|therefore|as measured|measured|assessed|evaluated|determined|defined|using)\b"
    r"|^(?:the )?(?:measurements?|assessments?|examinations?|data collection)"
    r"(?: (?:at|by|before|after|takes?|will|is|are)\b|:)"
    r"|\b(?:will be|is|are) (?:\w+ly )?(?:done|performed|taken|collected|carried out|conducted)\b"
)
_NOTHING = re.compile(
    r"(?i)na|nr|nil|none|unclear|unknown|(?:not|none) (?:reported|stated|specified|given|applicable|available)"
)
_MOST_OUTCOMES = 200
_LONGEST_CELL = 100_000


class Listed(NamedTuple):
    """`role` is primary, secondary, other, or empty where the list does not say."""

    role: str
    outcome: Outcome
    description: str = ""


def entries_in_cell(role: str, cell: str) -> list[OutcomeEntry]:
    current = _CURRENT_VERSION.sub("\n", _EARLIER_VERSION.sub("", cell[:_LONGEST_CELL]) or cell[:_LONGEST_CELL])
    found: dict[str, OutcomeEntry] = {}
    for text, time_points in _END_POINTS.findall(current) or [(current, "")]:
        for item, description in (two for part in text.split("||") for two in _described(part.strip())):
            time_frame = one_line(time_points).strip(" ;") if time_points and not take_apart(item).days else None
            found.setdefault(item, OutcomeEntry(role, item, time_frame, description))
    return list(found.values())[:_MOST_OUTCOMES]


def taken_apart(entries: Iterable[OutcomeEntry]) -> list[Listed]:
    """The primary ones first."""
    ranked = sorted(entries, key=lambda one: ("primary", "", "secondary", "other").index(one.role))
    return [Listed(one.role, take_apart(one.measure, one.time_frame or ""), one.description or "") for one in ranked]


def outcomes_in_cell(role: str, cell: str) -> list[Listed]:
    return taken_apart(entries_in_cell(role, cell))


def _described(text: str) -> Iterator[tuple[str, str]]:
    if whole := _DESCRIBED.fullmatch(text[:5_000]):
        yield one_line(whole[1]), one_line(whole[2] or "")
    else:
        items: list[list[str]] = []
        for item in _split(text):
            items.append([*(items.pop() if items and _TELLS_HOW.search(item) else ()), item])
        yield from ((first, ". ".join(rest)) for first, *rest in items)


def _split(text: str) -> list[str]:
    """Nothing inside brackets separates outcomes."""
    masked = _BRACKETED.sub(lambda found: f"{found[0][0]}{'x' * (len(found[0]) - 2)}{found[0][-1]}", text)
    cuts = [0, *(at for found in _SEPARATOR.finditer(masked) for at in found.span()), len(text)]
    items: list[str] = []
    for start, end in zip(cuts[::2], cuts[1::2], strict=True):
        item = _LEAD_IN.sub("", one_line(text[start:end])).strip(' -*•".:')
        is_timing = re.match(r"time ?(?:frame|points?)\b", item, re.IGNORECASE)
        if items and is_timing:
            items[-1] += f" [Time Frame: {item.partition(':')[2].strip() or item}]"
        elif re.search(r"[^\W\d]{2}", item) and not _NOTHING.fullmatch(item):
            items.append(item)
    return items
