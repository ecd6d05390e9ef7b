"""Reading a file of decisions or answers, where one bad cell refuses them all so that nothing is half applied."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from linkage.errors import InputError
from linkage.records.columns import header_key
from linkage.records.sources import read_table
from linkage.results.output import without_formula_guard

T = TypeVar("T")
Cells = dict[str, str]
_MOST_FAULTS_SHOWN = 20


def read_rows(path: Path, known: Sequence[str], encoding: str = "utf-8") -> tuple[list[str], list[tuple[int, Cells]]]:
    """The headers, with the `known` ones in their proper form, and each row with its line."""
    names = {header_key(name): name for name in known}
    table = read_table(path, lambda cells: sum(header_key(cell) in names for cell in cells), encoding)
    headers = [names.get(header_key(header), header) for header in table.headers]
    rows = [(row.line, dict(zip(headers, map(without_formula_guard, row.cells), strict=True))) for row in table.rows]
    return headers, rows


def require_columns(path: Path, headers: Sequence[str], needed: Sequence[str]) -> None:
    if missing := [name for name in needed if name not in headers]:
        raise InputError(f"{path} has no column {', '.join(missing)}. Import a file that trial-link exported.")


def each_row(path: Path, rows: Sequence[tuple[int, Cells]], read: Callable[[Cells], T]) -> list[T]:
    found, faults = [], []
    for line, cells in rows:
        try:
            found.append(read(cells))
        except InputError as error:
            faults.append(f"  Row {line}: {error}")
    if faults:
        raise InputError(
            "\n".join([f"Nothing was imported from {path}. To mend ({len(faults)}):", *faults[:_MOST_FAULTS_SHOWN]])
        )
    return found
