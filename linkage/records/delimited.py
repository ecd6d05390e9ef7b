"""Delimited text: finding the delimiter and the header, and splitting the lines."""

import csv
import tempfile
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path

import duckdb

from linkage.records import table as limits
from linkage.records.structure import repair_structure
from linkage.records.table import HeaderTest, Row, Table, distinct_headers, header_position
from linkage.workspace.database import scratch, sql

_DELIMITERS = {"\t": "tab", "|": "pipe", ";": "semicolon", ",": "comma"}
_LONGEST_HEADER = 50_000
_MOST_LINES_PER_ROW = 20


def read_delimited(text: str, test: HeaderTest, *, bare_tabs: bool = False) -> Table:
    """With `bare_tabs`, a tab-separated file whose every line is whole takes quotation marks as text."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_CHARACTERS + 1))
    limits.check_row_count(text.count("\n") // _MOST_LINES_PER_ROW)
    lines = text.replace("\0", "").split("\n")
    delimiter, header = _find_header(lines, test)
    headers = distinct_headers(header.cells)
    first = header.line + header.raw.count("\n")
    if len(headers) == 1:
        return Table(headers, list(_single_column(lines, first)), "one column")
    if bare_tabs and delimiter == "\t" and all(line.count("\t") == len(headers) - 1 for line in lines[first:] if line):
        return Table(
            headers,
            [Row(at, line.split("\t")) for at, line in enumerate(lines[first:], first + 1) if line],
            "tab-delimited",
        )
    dittos = _ditto_lines(lines, delimiter, len(headers))
    rows = None if dittos else _stage(lines, first, delimiter, len(headers))
    if rows is None:
        rows = repair_structure(list(_split(lines, first, delimiter, dittos)), headers, delimiter)
    return Table(headers, rows, f"{_DELIMITERS[delimiter]}-delimited")


@contextmanager
def staged_text(text: str) -> Iterator[Path]:
    """DuckDB reads UTF-8 files with one kind of line ending."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "list"
        path.write_text(text, encoding="utf-8", newline="")
        yield path


def _find_header(lines: list[str], test: HeaderTest) -> tuple[str, Row]:
    top = [line[:_LONGEST_HEADER] for line in lines[: 10 * limits.ROWS_SEARCHED_FOR_HEADER]]
    choices = []
    for delimiter in _DELIMITERS:
        rows = [row for row in _split(top, 0, delimiter) if row.raw.strip()]
        header = rows[header_position([row.cells for row in rows], test)]
        choices.append(((test(header.cells), len(header.cells)), delimiter, header))
    return max(choices, key=lambda choice: choice[0])[1:]


def _stage(lines: list[str], first: int, delimiter: str, width: int) -> list[Row] | None:
    """The rows of a well-formed file, or None."""
    parameters = {"columns": {f"c{at}": "VARCHAR" for at in range(width)}, "delimiter": delimiter}
    with scratch() as connection, staged_text("\n".join(lines[first:])) as path:
        try:
            result = connection.execute(sql("stage_list"), parameters | {"path": str(path)})
            staged = result.fetchall()
        except duckdb.InvalidInputException:
            return None
    rows, at = [], first
    for cells in staged:
        while not lines[at]:
            at += 1
        rows.append(Row(at + 1, [cell or "" for cell in cells]))
        at += 1 + sum(cell.count("\n") for cell in cells if cell)
    return rows


def _ditto_lines(lines: list[str], delimiter: str, width: int) -> set[int]:
    """Whole lines with a lone " for "as above". Read as quoting, two of those would merge their rows."""
    counts = [(at, line.count(delimiter) + 1) for at, line in enumerate(lines) if line.strip()]
    return {
        at
        for (at, count), (_, next_count) in pairwise([*counts, (0, width)])
        if count == next_count == width and '"' in lines[at] and '"' in map(str.strip, lines[at].split(delimiter))
    }


def _split(lines: list[str], at: int, delimiter: str, unquoted: Container[int] = ()) -> Iterator[Row]:
    """Quoting is honoured where it is sound. Elsewhere a quotation mark is only text, and cannot swallow rows."""
    while at < len(lines):
        cells, used = lines[at].split(delimiter), 1
        if '"' in lines[at] and at not in unquoted:
            rest = (lines[index] + "\n" for index in range(at, len(lines)))
            reader = csv.reader(rest, delimiter=delimiter, strict=True, skipinitialspace=f'{delimiter} "' in lines[at])
            with suppress(csv.Error):
                cells, used = next(reader), reader.line_num
        if max(map(len, cells)) > limits.MAX_CELL_CHARACTERS:
            raise limits.long_cell(at + 1)
        yield Row(at + 1, cells, "\n".join(lines[at : at + used]))
        at += used


def _single_column(lines: list[str], first: int) -> Iterator[Row]:
    """With nothing to separate, a comma or a semicolon is part of the title."""
    for row in _split(lines, first, "\x1f"):
        yield Row(row.line, [" ".join(row.cells)])
