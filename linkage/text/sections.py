"""A paper's sentences, each with the part of the paper that it stands in."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from linkage.text.normalise import one_line

_SENTENCE = re.compile(
    r"(?:[^\n]|\n(?=[a-z])|(?<=:)\n)+?"
    # A reference's number may follow the full stop.
    r"(?:(?<!\bvs)(?<!\bal)(?<!\b[a-z])\.(?:(?<!\d\.)\[?\d[\d,–-]{0,12}\]?)?(?=\s+[A-Z(“\"])|$|(?=\n[^a-z])(?<!:))"
)
_NUMBERING = re.compile(r"^[#\s]*(?:[\dIVX]+(?:\.\d+)*[.|\s]+)?")
_LONGEST_HEADING = 70


class Part(StrEnum):
    ABSTRACT = "abstract"
    INTRODUCTION = "introduction"
    METHODS = "methods"
    RESULTS = "results"
    DISCUSSION = "discussion"
    BACK = "back"
    REFERENCES = "references"


_HEADINGS = {
    Part.ABSTRACT: r"abstract|summary",
    Part.INTRODUCTION: r"introduction|background(?: and \w+)?",
    Part.METHODS: r"(?:[\w,]+ ){0,3}(?:methods?|methodology)(?:(?: and |/| & )\w+)?|(?:study |trial )?design",
    Part.RESULTS: r"results(?: and discussion)?|findings",
    Part.DISCUSSION: r"discussion|conclusions?|comment",
    Part.BACK: r"acknowledge?ments?|funding|declarations|footnotes|notes",
    Part.REFERENCES: r"references|bibliography|literature cited",
}


class Sentence(NamedTuple):
    """`heading` is the nearest above it."""

    text: str
    part: Part
    heading: str


def sentence_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _SENTENCE.finditer(text)]


def sentences_of(text: str) -> Iterator[Sentence]:
    """A text with no headings is all abstract. An abstract with the body's headings ends when they start again."""
    lines = [one_line(text[start:end]) for start, end in sentence_spans(text)]
    named = [_part_named(line) for line in lines]
    body, part, heading = _start_of_body(named), Part.ABSTRACT, ""
    for at, line in enumerate(lines):
        if at >= body:
            part = named[at] or part
        if _is_heading(line):
            heading = _NUMBERING.sub("", line)
        elif line:
            yield Sentence(line, part, heading)


def _is_heading(line: str) -> bool:
    return 0 < len(line) <= _LONGEST_HEADING and not re.search(r"[.,;]$|: \S|\b(?:was|were|is|are)\b", line)


def _part_named(line: str) -> Part | None:
    words = _NUMBERING.sub("", line).rstrip(":").lower() if _is_heading(line) else ""
    return next((part for part, pattern in _HEADINGS.items() if re.fullmatch(pattern, words)), None)


def _start_of_body(named: list[Part | None]) -> int:
    opening = [at for at, part in enumerate(named) if part in (Part.INTRODUCTION, Part.METHODS)]
    closing = [at for at, part in enumerate(named) if part in (Part.RESULTS, Part.DISCUSSION)]
    again = [at for at in opening if closing and closing[0] < at < closing[-1]]
    return next(iter(again or opening), len(named))
