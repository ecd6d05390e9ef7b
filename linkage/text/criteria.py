"""Eligibility text as inclusion and exclusion items."""

import re
from typing import NamedTuple

from linkage.text.normalise import one_line

_HEADING = re.compile(
    r"(?:\b(?:key|main|principal|general|patients?|participants?|subjects?) )?\b(?:"
    r"(inclusion|exclusion|non-inclusion) criteria\b(?:[^\n:.;]{0,40}:|[ \t.]*(?=\n|$))|(inclusion|exclusion)s? ?:)",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*(?:[*•·▪●◦?-]+(?=[\sA-Za-z])|\(?\d{1,2}(?:\.\d{1,2})*[.)](?!\d)|\(?[a-z][.)](?=\s))\s*")
_INLINE_BREAK = re.compile(r"\||\s[*•·▪●]\s|\s\d{1,2}[.)] (?=[A-Z])|;\s*\(?\d{1,2}[.)] ?(?=\D)")
_SENTENCE_END = re.compile(r"(?<=[a-z)]{2}[.;]) (?=[A-Z])")
_LONGEST_ITEM = 500
# The EU register appends its form's questions about age to the criteria.
_EU_FORM = re.compile(r"Are the trial subjects under 18\?|F\.1\.\d|Number of subjects for this age range")


class Criteria(NamedTuple):
    inclusion: list[str]
    exclusion: list[str]


def split_criteria(text: str) -> Criteria:
    """Text before any heading counts as inclusion."""
    criteria = Criteria([], [])
    section, start = criteria.inclusion, 0
    for heading in _HEADING.finditer(text):
        section += _items(text[start : heading.start()])
        is_inclusion = (heading[1] or heading[2]).lower() == "inclusion"
        section, start = criteria.inclusion if is_inclusion else criteria.exclusion, heading.end()
    section += _items(text[start:])
    return criteria


def _items(section: str) -> list[str]:
    items: list[list[str]] = []
    for line in filter(str.strip, section.split("\n")):
        bullet = _BULLET.match(line)
        # Until 2021 the registry wrapped and indented long items, and some exports wrap too.
        is_wrapped = line.startswith(" " * 10) or line.lstrip()[0].islower()
        if items and is_wrapped and not bullet:
            items[-1].append(line)
        else:
            items.append([line[bullet.end() :] if bullet else line])
    parts = [part for lines in items for part in _INLINE_BREAK.split(one_line(" ".join(lines)))]
    parts = [piece for part in parts for piece in (_SENTENCE_END.split(part) if len(part) > _LONGEST_ITEM else [part])]
    cleaned = (_EU_FORM.split(part)[0].strip(" -*•;") for part in parts)
    return [item for item in cleaned if re.search(r"[^\W\d]{2}", item)]
