"""Delimited text: finding the delimiter, and splitting the lines."""

import codecs
import csv
from dataclasses import replace

from linkage.readers.formats.format import Format, Source, Turn
from linkage.readers.tables.header import ROWS_SEARCHED, header_position
from linkage.readers.tables.rows import HeaderTest, RawRows, Row, Shape, split_lines

_DELIMITERS = {"\t": "tab", "|": "pipe", ";": "semicolon", ",": "comma", "~": "tilde"}
_NO_DELIMITER = "\x1f"
_LONGEST_HEADER = 50_000


def _read(source: Source) -> RawRows:
    rows = read_delimited(source.text, source.test, bare_tabs=source.bare_tabs)
    with source.path.open(encoding=source.encoding, newline="") as file:
        newline = "\r\n" if file.readline().endswith("\r\n") else "\n"
    # Excel needs its byte-order mark back, to read UTF-8 as such.
    encoding = "utf-8-sig" if source.magic.startswith(codecs.BOM_UTF8) else source.encoding
    shape = replace(rows.shape, encoding=encoding, newline=newline)
    return replace(rows, shape=shape, lacks_last_line_end=not source.text.endswith("\n"))


def read_delimited(text: str, test: HeaderTest, *, bare_tabs: bool = False) -> RawRows:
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


FORMAT = Format(Turn.ANY_TEXT, _read)
