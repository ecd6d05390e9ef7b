"""Choosing the reader for a file of any supported format, or a polars frame."""

import codecs
from dataclasses import replace
from pathlib import Path

import polars as pl

from linkage.errors import InputError
from linkage.records.delimited import read_delimited
from linkage.records.exports.recognition import export_in, unread_format
from linkage.records.rows import HeaderTest, RawRows
from linkage.records.sheets.choosing import read_workbook, unpacked_size, workbook_format
from linkage.records.table import Table, make_table
from linkage.records.typed import read_columnar, read_json_lines

MAX_FILE_BYTES = 500_000_000
_UNSUPPORTED = (".numbers", ".pdf", ".doc", ".docx", ".zip", ".gz")
_MAGIC = {b"%PDF": ".pdf", b"\x1f\x8b\x08\x00": ".gz", b"\x1f\x8b\x08\x08": ".gz"}


def read_table(
    source: Path | pl.DataFrame,
    test: HeaderTest,
    encoding: str = "utf-8",
    sheet: str | None = None,
    *,
    bare_tabs: bool = False,
) -> Table:
    if isinstance(source, pl.DataFrame):
        return make_table(read_columnar(source), test)
    return make_table(_read_file(source, test, encoding, sheet, bare_tabs), test)


def read_text(source: Path, encoding: str) -> str:
    advice = "Name its encoding with --encoding: try cp1252, or utf-16 for Excel's 'Unicode Text'."
    try:
        text = source.read_text(encoding=encoding)
    except LookupError as error:
        raise InputError(f"There is no encoding called '{encoding}'. {advice}") from error
    except UnicodeError as error:
        raise InputError(f"{source} is not {encoding} text. {advice}") from error
    if "\0" in text[:200]:
        raise InputError(f"{source} is not {encoding} text. {advice}")
    return text.removeprefix("\ufeff")


def _read_file(source: Path, test: HeaderTest, encoding: str, sheet: str | None, bare_tabs: bool) -> RawRows:
    if not source.is_file():
        raise InputError(f"There is no file at {source}.")
    _check_size(source, source.stat().st_size)
    suffix = source.suffix.lower()
    with source.open("rb") as file:
        magic = file.read(4)
    if kind := suffix if suffix in _UNSUPPORTED else _MAGIC.get(magic):
        raise _unread(source, f"a {kind} file")
    if workbook_format(source):
        _check_size(source, unpacked_size(source))
        return read_workbook(source, sheet, test)
    if sheet:
        raise InputError(f"--sheet is for workbooks, and {source} is not one.")
    if suffix == ".parquet":
        return read_columnar(source)
    text = read_text(source, encoding)
    if export := export_in(text):
        return export.read(source, text)
    if name := unread_format(text):
        raise _unread(source, name)
    if suffix in (".jsonl", ".ndjson", ".json"):
        return read_json_lines(source, text)
    rows = read_delimited(text, test, bare_tabs=bare_tabs)
    with source.open(encoding=encoding, newline="") as file:
        first_line = file.readline()
    # Excel needs its byte-order mark back, to read UTF-8 as such.
    encoding = "utf-8-sig" if magic.startswith(codecs.BOM_UTF8) else encoding
    newline = "\r\n" if first_line.endswith("\r\n") else "\n"
    shape = replace(rows.shape, encoding=encoding, newline=newline)
    return replace(rows, shape=shape, lacks_last_line_end=not text.endswith("\n"))


def _unread(source: Path, name: str) -> InputError:
    return InputError(
        f"{source} is {name}. Save the list as xlsx, CSV, Parquet or JSON Lines; or, if it is of papers, as RIS, "
        "BibTeX, EndNote XML, or PubMed's XML or .nbib."
    )


def _check_size(source: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{source} holds {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB.")
