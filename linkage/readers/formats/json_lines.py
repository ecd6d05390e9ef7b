"""JSON Lines, or an array of objects, with their values as text."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

from linkage.errors import InputError
from linkage.readers.formats.format import Format, Source, Turn
from linkage.readers.tables.rows import RawRows, numbered

_SPACE = re.compile(r"\s*")
# Numbers stay as written, but a column of whole numbers with gaps often arrives as floats.
_JSON = json.JSONDecoder(parse_int=str, parse_float=lambda text: text.removesuffix(".0"), parse_constant=lambda _: "")


def _read(source: Source) -> RawRows | None:
    if source.suffix not in (".jsonl", ".ndjson", ".json"):
        return None
    try:
        objects = list(json_values(source.text))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{source.path} cannot be read as JSON Lines. {error}.") from error
    if not all(isinstance(one, dict) for one in objects):
        raise InputError(f'{source.path} cannot be read as JSON Lines. Each line should read like {{"title": "..."}}.')
    names = list(dict.fromkeys(chain.from_iterable(objects)))
    cells = ([_json_text(one.get(name)) for name in names] for one in objects)
    return RawRows(numbered(chain([names], cells)), "JSON Lines", header_is_first=True)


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


FORMAT = Format(Turn.UNMARKED_TEXT, _read)
