"""Formats whose values have types (Parquet, JSON Lines and polars frames), as rows of text."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import duckdb
import polars as pl

from linkage.errors import InputError
from linkage.records.rows import RawRows, Row
from linkage.workspace.database import from_parquet, identifier, scratch

_SPACE = re.compile(r"\s*")
# Numbers stay as written, but a column of whole numbers with gaps often arrives as floats.
_JSON = json.JSONDecoder(parse_int=str, parse_float=lambda text: text.removesuffix(".0"), parse_constant=lambda _: "")


def read_columnar(source: Path | pl.DataFrame) -> RawRows:
    form = "Parquet" if isinstance(source, Path) else "data frame"
    return RawRows(_numbered(_columnar_cells(source, form)), form, header_is_first=True)


def read_json_lines(source: Path, text: str) -> RawRows:
    try:
        objects = list(json_values(text))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{source} cannot be read as JSON Lines. {error}.") from error
    if not all(isinstance(one, dict) for one in objects):
        raise InputError(f'{source} cannot be read as JSON Lines. Each line should read like {{"title": "..."}}.')
    names = list(dict.fromkeys(chain.from_iterable(objects)))
    cells = ([_json_text(one.get(name)) for name in names] for one in objects)
    return RawRows(_numbered(chain([names], cells)), "JSON Lines", header_is_first=True)


def _numbered(cells: Iterator[list[str]]) -> Iterator[Row]:
    """The names have no line of their own, so the first record is on line 1."""
    return (Row(line, row) for line, row in enumerate(cells))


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


def json_values(text: str) -> Iterator[Any]:
    """One after another, or in an array."""
    at = 0
    while (space := _SPACE.match(text, at)) and space.end() < len(text):
        value, at = _JSON.raw_decode(text, space.end())
        yield from value if isinstance(value, list) else [value]


def _json_text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(filter(None, map(_json_text, value)))
    return value if isinstance(value, str) else "" if value is None else json.dumps(value, ensure_ascii=False)
