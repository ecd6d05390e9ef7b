"""Rows of text, as the reader of a file format hands them on."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from linkage.documents.record import Repair

# How much a row reads as a header: 0 for not at all.
HeaderTest = Callable[[Sequence[str]], int]
# All the fields of each entry of an export, with their own tags.
Originals = Callable[[], Iterable[list[tuple[str, str]]]]


@dataclass
class Row:
    """`raw` is the row's text in a delimited file; `problem` says why a person must look at it.

    By column, `links` are the addresses behind cells, and `formulas` are cells as typed, where they show other text.
    """

    line: int
    cells: list[str]
    raw: str = ""
    problem: str = ""
    repairs: list[Repair] = field(default_factory=list)
    links: dict[int, str] = field(default_factory=dict)
    formulas: dict[int, str] = field(default_factory=dict)

    @property
    def filled(self) -> list[str]:
        return list(filter(None, map(str.strip, self.cells)))

    def send_to_review(self, problem: str) -> None:
        self.problem = problem
        self.repairs.append(Repair("", "unrepaired", self.raw, ""))


@dataclass(frozen=True, kw_only=True)
class Shape:
    """How a list was saved, so that it can be written back. `headers` are as typed, and may repeat or be blank."""

    headers: Sequence[str] = ()
    nct_column: int | None = None
    delimiter: str = ""
    encoding: str = "utf-8"
    newline: str = "\n"


@dataclass
class RawRows:
    """All of a file's rows, header included. Only those split at a `delimiter` can have been split wrongly."""

    rows: Iterable[Row]
    form: str
    delimiter: str = ""
    header_is_first: bool = False
    is_export: bool = False
    lacks_last_line_end: bool = False
    sheet: str = ""
    shape: Shape = field(default_factory=Shape)
    originals: Originals | None = None


def numbered(cells: Iterator[list[str]]) -> Iterator[Row]:
    """The names have no line of their own, so the first record is on line 1."""
    return (Row(line, row) for line, row in enumerate(cells))


def split_lines(lines: list[str], delimiter: str) -> Iterator[Row]:
    """Quoting is honoured where it is sound. Elsewhere a quotation mark is only text."""
    at = unsound_until = 0
    while at < len(lines):
        cells, used = lines[at].split(delimiter), 1
        if '"' in lines[at]:
            # Reading on from each line of an unsound stretch would take quadratic time.
            rest = (lines[index] + "\n" for index in range(at, at + 1 if at < unsound_until else len(lines)))
            reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=f'{delimiter} "' in lines[at])
            try:
                cells, used = next(reader), reader.line_num
            except csv.Error:
                unsound_until = max(unsound_until, at + reader.line_num - 1)
        yield Row(at + 1, cells, "\n".join(lines[at : at + used]))
        at += used
