"""Rows of text, as the reader of a file format hands them on."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from linkage.records.record import Repair

# How much a row reads as a header: 0 for not at all.
HeaderTest = Callable[[Sequence[str]], int]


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
