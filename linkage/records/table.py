"""A user's file as rows of text, and the limits on its size."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from linkage.errors import InputError
from linkage.records.record import Repair
from linkage.text.normalise import one_line

MAX_FILE_BYTES = 500_000_000
MAX_ROWS = 200_000
MAX_COLUMNS = 1_000
MAX_CELL_CHARACTERS = 1_000_000
ROWS_SEARCHED_FOR_HEADER = 30

# How much a row reads as a header: 0 for not at all.
HeaderTest = Callable[[Sequence[str]], int]


@dataclass
class Row:
    """`raw` is kept for a row that had to be repaired; `problem` says why that failed."""

    line: int
    cells: list[str]
    raw: str = ""
    problem: str = ""
    repairs: list[Repair] = field(default_factory=list)


@dataclass
class Table:
    headers: list[str]
    rows: list[Row]
    form: str


def header_position(rows: Sequence[Sequence[str]], test: HeaderTest) -> int:
    """The row that names most fields; failing that, the first of the widest."""
    ranks = [(test(row), sum(bool(cell.strip()) for cell in row)) for row in rows[:ROWS_SEARCHED_FOR_HEADER]]
    if not ranks or not max(ranks)[1]:
        raise InputError("The file is empty.")
    most = max(known for known, _ in ranks)
    return ranks.index(max(ranks)) if most == 0 else _first_with(most, ranks)


def _first_with(most: int, ranks: list[tuple[int, int]]) -> int:
    """A caption such as "Trial" can read as a header too, but it stands alone on its row."""
    best = [at for at, (known, _) in enumerate(ranks) if known == most]
    return next((at for at in best if ranks[at][1] > 1), best[0])


def distinct_headers(cells: Sequence[str]) -> list[str]:
    """Every column gets a name of its own, even where case is ignored, as it is in SQL and spreadsheets."""
    if len(cells) > MAX_COLUMNS:
        raise InputError(f"The file has {len(cells):,} columns, and the limit is {MAX_COLUMNS:,}.")
    names: dict[str, str] = {}
    for position, cell in enumerate(cells, 1):
        name = base = one_line(cell) or f"column_{position}"
        copies = 1
        while name.lower() in names:
            copies += 1
            name = f"{base}_{copies}"
        names[name.lower()] = name
    return list(names.values())


def check_row_count(count: int) -> None:
    if count > MAX_ROWS:
        raise InputError(f"The list has more than {MAX_ROWS:,} rows, which is the limit. Split it into several lists.")


def long_cell(line: int) -> InputError:
    return InputError(
        f"Line {line:,} has a cell of more than {MAX_CELL_CHARACTERS:,} characters, which is the limit. "
        "Shorten it, or look for a quotation mark that is never closed."
    )


def without_blanks(table: Table) -> Table:
    """Drops empty rows, and the empty nameless columns that spreadsheets leave."""
    rows = [row for row in table.rows if any(cell.strip() for cell in row.cells)]
    check_row_count(len(rows))
    for row in rows:
        if max(map(len, row.cells)) > MAX_CELL_CHARACTERS:
            raise long_cell(row.line)
    kept = [
        at for at, name in enumerate(table.headers) if name != f"column_{at + 1}" or any(row.cells[at] for row in rows)
    ]
    for row in rows:
        row.cells = [row.cells[at] for at in kept]
    return Table([table.headers[at] for at in kept], rows, table.form)
