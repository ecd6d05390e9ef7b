"""From a file of any format, a folder of papers or a polars frame, to a table."""

import pkgutil
from functools import cache
from importlib import import_module
from pathlib import Path

import polars as pl

from linkage.errors import InputError
from linkage.readers import formats
from linkage.readers.formats.format import Format, Source, check_size
from linkage.readers.formats.parquet import read_columnar
from linkage.readers.formats.unread import refuse_binary
from linkage.readers.papers import read_folder
from linkage.readers.tables.rows import HeaderTest
from linkage.readers.tables.table import Table, make_table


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
    if source.is_dir():
        return make_table(read_folder(source, encoding), test)
    if not source.is_file():
        raise InputError(f"There is no file at {source}.")
    check_size(source, source.stat().st_size)
    refuse_binary(file := Source(source, test, encoding, sheet, bare_tabs))
    return make_table(next(rows for one in _formats() if (rows := one.read(file))), test)


@cache
def _formats() -> list[Format]:
    modules = (import_module(f"{formats.__name__}.{one.name}") for one in pkgutil.iter_modules(formats.__path__))
    return sorted((module.FORMAT for module in modules if hasattr(module, "FORMAT")), key=lambda one: one.turn)
