"""Parquet files and polars frames, with their values as text."""

from collections.abc import Iterator
from pathlib import Path

import duckdb
import polars as pl

from linkage.errors import InputError
from linkage.readers.formats.format import Format, Turn
from linkage.readers.tables.rows import RawRows, numbered
from linkage.storage.database import from_parquet, identifier, scratch


def read_columnar(source: Path | pl.DataFrame) -> RawRows:
    form = "Parquet" if isinstance(source, Path) else "data frame"
    return RawRows(numbered(_columnar_cells(source, form)), form, header_is_first=True)


def _columnar_cells(source: Path | pl.DataFrame, form: str) -> Iterator[list[str]]:
    with scratch() as connection:
        try:
            if isinstance(source, Path):
                relation = connection.sql(from_parquet(source))
            else:
                relation = connection.from_arrow(source.to_arrow())
            yield relation.columns
            texts = relation.project(", ".join(map(_as_text, relation.columns, map(str, relation.types))))
            yield from ([cell or "" for cell in row] for row in texts.iter_rows())
        except duckdb.Error as error:
            name = source if isinstance(source, Path) else "The list"
            raise InputError(f"{name} cannot be read as {form}. {str(error).splitlines()[0]}") from error


def _as_text(name: str, kind: str) -> str:
    column = identifier(name)
    if kind.endswith("[]"):
        return f"array_to_string({column}, chr(10))"
    if kind in ("DOUBLE", "FLOAT"):
        return rf"regexp_replace({column}::VARCHAR, '\.0$|^nan$', '')"
    return f"{column}::VARCHAR"


FORMAT = Format(
    Turn.BINARY, lambda source: read_columnar(source.path) if source.suffix == ".parquet" and not source.sheet else None
)
