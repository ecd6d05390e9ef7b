"""The rows of an xlsx workbook's sheet, as text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from pathlib import Path
from typing import Any

from linkage.errors import InputError
from linkage.records.header import ROWS_SEARCHED
from linkage.records.rows import HeaderTest, RawRows, Row

# A number format that spells out an ID, such as 00000, 00\-000 or "NCT"00000000.
_FORMAT_PART = re.compile(r'"([^"]*)"|\\(.)|([-/ ])|0')


def unpacked_size(source: Path) -> int:
    with _naming_damage(source), zipfile.ZipFile(source) as archive:
        return sum(member.file_size for member in archive.infolist())


def sheet_names(source: Path) -> list[str]:
    import openpyxl

    with _naming_damage(source):
        return list(openpyxl.load_workbook(io.BytesIO(source.read_bytes()), read_only=True).sheetnames)


def read_workbook(source: Path, wanted: str | None, test: HeaderTest) -> RawRows:
    import openpyxl

    content = io.BytesIO(source.read_bytes())  # given a path, openpyxl would go by its suffix
    with _naming_damage(source):
        sheets = openpyxl.load_workbook(content, read_only=True, data_only=True).worksheets
    if wanted:
        choices = [sheet for sheet in sheets if sheet.title.lower() == wanted.lower()]
    else:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        known = [max((test(r.cells) for r in islice(_rows(source, s), ROWS_SEARCHED)), default=0) for s in visible]
        choices = [sheet for sheet, count in zip(visible, known, strict=True) if count >= min(2, max(known))]
        choices = choices if any(known) else choices[:1]
    if len(choices) != 1:
        cause = f"There is no sheet '{wanted}'" if wanted else "Several sheets look like lists"
        raise InputError(f"{cause}. Choose one with --sheet: {', '.join(repr(sheet.title) for sheet in sheets)}.")
    return RawRows(_rows(source, choices[0]), f"xlsx, sheet '{choices[0].title}'")


@contextmanager
def _naming_damage(source: Path) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, OSError, SyntaxError, ValueError) as error:
        raise InputError(
            f"{source} is not an xlsx workbook, or is damaged or has a password. Save it again."
        ) from error


def _rows(source: Path, sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # some programs store a wrong size, which would hide rows
    with _naming_damage(source):
        for line, stored in enumerate(sheet.iter_rows(), 1):
            cells = list(map(_cell_text, stored))
            while cells and not cells[-1]:
                cells.pop()
            yield Row(line, cells)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if type(value) in (int, float) and value % 1 == 0:
        return _as_shown(int(value), cell.number_format)
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r\n", "\n")


def _as_shown(number: int, number_format: str) -> str:
    parts = [part[part.lastindex] if part.lastindex else None for part in _FORMAT_PART.finditer(number_format)]
    places = parts.count(None)
    if number < 0 or _FORMAT_PART.sub("", number_format) or len(str(number)) > places:
        return str(number)
    digits = iter(str(number).zfill(places))
    return "".join(next(digits) if part is None else part for part in parts)
