"""Opening a workbook, and choosing the sheet that holds the list."""

import logging
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from itertools import islice
from pathlib import Path

from linkage.errors import InputError
from linkage.readers.formats.format import Format, Source, Turn, check_size
from linkage.readers.tables.column_shapes import ColumnShapes
from linkage.readers.tables.header import ROWS_SEARCHED, header_position
from linkage.readers.tables.rows import HeaderTest, RawRows, Row
from linkage.readers.workbooks.sheet import Sheet

log = logging.getLogger(__name__)

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ROWS_SAMPLED = 200


def workbook_format(source: Path) -> str | None:
    """By content, since systems give a workbook any suffix, and call text files .xls."""
    with source.open("rb") as file:
        magic = file.read(4)
    if magic != _ZIP:
        return "xls" if magic == _OLE else "xlsx" if source.suffix.lower() in (".xlsx", ".xlsm") else None
    with _naming_damage(source), zipfile.ZipFile(source) as archive:
        return "ods" if "content.xml" in archive.namelist() else "xlsx"


def _unpacked_size(source: Path) -> int:
    if not zipfile.is_zipfile(source):
        return source.stat().st_size
    with _naming_damage(source), zipfile.ZipFile(source) as archive:
        return sum(member.file_size for member in archive.infolist())


def sheets_of(source: Path) -> list[Sheet]:
    if not (form := workbook_format(source)):
        return []
    reader, content = import_module(f"linkage.readers.workbooks.{form}"), source.read_bytes()
    with _naming_damage(source):
        return list(reader.sheets_in(content))


def _read(file: Source) -> RawRows | None:
    source, wanted, test = file.path, file.sheet, file.test
    if not workbook_format(source):
        if wanted:
            raise InputError(f"--sheet is for workbooks, and {source} is not one.")
        return None
    check_size(source, _unpacked_size(source))
    sheets = sheets_of(source)
    if wanted:
        choices = [sheet for sheet in sheets if sheet.title.lower() == wanted.lower()]
    else:
        with _naming_damage(source):
            tops = {sheet: top for sheet in sheets if sheet.is_visible and (top := _top(sheet))}
        known = {sheet: max(test(row.cells) for row in top[:ROWS_SEARCHED]) for sheet, top in tops.items()}
        choices = [sheet for sheet, count in known.items() if count >= min(2, max(known.values()))] or sheets
        choices = choices if any(known.values()) else choices[:1]
        if len(choices) == 1 < len(tops):
            _check_the_others(choices[0], tops, test)
    if len(choices) != 1:
        cause = f"There is no sheet '{wanted}'" if wanted else "Several sheets look like lists"
        raise InputError(f"{cause}. Choose one with --sheet: {_titles(sheets)}.")
    form = f"{workbook_format(source)}, sheet '{choices[0].title}'"
    return RawRows(_rows(source, choices[0]), form, sheet=choices[0].title)


def _top(sheet: Sheet) -> list[Row]:
    return list(islice((row for row in sheet.values() if row.filled), _ROWS_SAMPLED))


def _check_the_others(chosen: Sheet, tops: dict[Sheet, list[Row]], test: HeaderTest) -> None:
    at = header_position(tops[chosen], test)
    width = len(tops[chosen][at].cells)
    records = [(row.cells + [""] * width)[:width] for row in tops[chosen][at + 1 :]]
    others = [sheet for sheet in tops if sheet is not chosen]
    for sheet in others:
        if records and _goes_on_with(records, tops[sheet]):
            raise InputError(
                f"The rows of the sheet '{chosen.title}' seem to go on in '{sheet.title}', which has no header. "
                f"Put them on one sheet, or pass --sheet '{chosen.title}' to read that one alone."
            )
    log.warning("Only the sheet '%s' is read, and not %s.", chosen.title, _titles(others))


def _goes_on_with(records: Sequence[list[str]], rows: Sequence[Row]) -> bool:
    """Whether most rows are as full as the records, with cells that look like those of their columns."""
    width, fewest = len(records[0]), min(sum(map(bool, cells)) for cells in records)
    shapes, longest = ColumnShapes(records, width), max(len(cell) for cells in records for cell in cells)

    def fits(row: Row) -> bool:
        if len(row.cells) > width or len(row.filled) < min(width, max(2, fewest - 1)):
            return False
        # A list's longest cells are its titles, which a sheet of codes or totals lacks.
        has_a_title = max(map(len, row.cells)) >= min(20, longest / 2)
        return has_a_title and sum(shapes.as_value(cell)[at] for at, cell in enumerate(row.cells) if cell) >= 0

    return 2 * sum(map(fits, rows)) > len(rows)


def _titles(sheets: Sequence[Sheet]) -> str:
    return ", ".join(repr(sheet.title) for sheet in sheets)


def _rows(source: Path, sheet: Sheet) -> Iterator[Row]:
    with _naming_damage(source):
        yield from sheet.rows()


@contextmanager
def _naming_damage(source: Path) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # damage has no one error, in any of the three libraries
        raise InputError(
            f"{source} is not an xlsx, xls or ods workbook, or is damaged or has a password. Save it again."
        ) from error


FORMAT = Format(Turn.BINARY, _read)
