"""Delimited text: finding the delimiter, and splitting the lines."""

import csv
from collections.abc import Iterator

from linkage.records.header import ROWS_SEARCHED, header_position
from linkage.records.rows import HeaderTest, RawRows, Row, Shape

_DELIMITERS = {"\t": "tab", "|": "pipe", ";": "semicolon", ",": "comma", "~": "tilde"}
_NO_DELIMITER = "\x1f"
_LONGEST_HEADER = 50_000


def read_delimited(text: str, test: HeaderTest, *, bare_tabs: bool = False) -> RawRows:
    """With `bare_tabs`, a tab-separated file whose every line is whole takes quotation marks as text."""
    csv.field_size_limit(max(csv.field_size_limit(), len(text)))
    lines = [line.lstrip("\ufeff") for line in text.replace("\0", "").split("\n")]
    delimiter, header = _find_delimiter(lines, test)
    lines = _with_joined_files_parted(lines, header)
    if len(header.cells) == 1:  # with nothing to separate, a comma or a semicolon is part of the title
        return RawRows(split_lines(lines, _NO_DELIMITER), "one column", _NO_DELIMITER)
    form = f"{_DELIMITERS[delimiter]}-delimited"
    if bare_tabs and {line.count("\t") + 1 for line in lines[header.line - 1 :] if line} == {len(header.cells)}:
        return RawRows((Row(at, line.split("\t")) for at, line in enumerate(lines, 1)), form)
    return RawRows(split_lines(lines, delimiter), form, delimiter, shape=Shape(delimiter=delimiter))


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


def _with_joined_files_parted(lines: list[str], header: Row) -> list[str]:
    """Where a file had no last line end, the next one's byte-order mark and header follow its last cell."""
    opening = header.raw if len(header.cells) > 1 else "\ufeff" + header.raw
    parted = lines[: header.line]
    for line in lines[header.line :]:
        is_joined = line.endswith(opening) and line != opening
        parted += [line.removesuffix(opening).removesuffix("\ufeff"), header.raw] if is_joined else [line]
    return parted


def _find_delimiter(lines: list[str], test: HeaderTest) -> tuple[str, Row]:
    """The one that gives the best header."""
    top = [line[:_LONGEST_HEADER] for line in lines[: 10 * ROWS_SEARCHED]]
    headers = {}
    for delimiter in _DELIMITERS:
        rows = [row for row in split_lines(top, delimiter) if row.raw.strip()]
        headers[delimiter] = rows[header_position(rows, test)]
    return max(headers.items(), key=lambda choice: (test(choice[1].cells), len(choice[1].cells)))
