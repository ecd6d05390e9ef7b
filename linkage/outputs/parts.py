"""Rows in parts, by the values of a column: a file for each, or a sheet."""

import re
from collections.abc import Iterable, Sequence
from typing import TypeVar

from linkage.errors import InputError
from linkage.outputs.destinations import Destination
from linkage.text.normalise import one_line

T = TypeVar("T")
_MOST_PARTS = 300
_LONGEST_SHEET_NAME, _LONGEST_PART_NAME = 31, 60


def split(rows: Iterable[T], values: Iterable[str], output: Destination) -> dict[str, list[T]]:
    """By a name that is safe for a file and for a sheet. Values that differ only in case or spacing are one."""
    longest = _LONGEST_SHEET_NAME if output.suffix == ".xlsx" else _LONGEST_PART_NAME
    groups: dict[str, tuple[str, list[T]]] = {}
    for row, value in zip(rows, map(one_line, values), strict=True):
        groups.setdefault(value.casefold(), (value, []))[1].append(row)
    if len(groups) > _MOST_PARTS:
        raise InputError(f"That column has {len(groups):,} values, and --split-by makes at most {_MOST_PARTS} parts.")
    parts: dict[str, list[T]] = {}
    for value, group in map(groups.__getitem__, sorted(groups)):
        name = base = re.sub(r"[^\w &+()-]+", "_", value)[:longest].strip() or "(blank)"
        copies = 1
        while name.casefold() in map(str.casefold, parts):
            copies += 1
            name = f"{base[: longest - 4]}-{copies}"
        parts[name] = group
    return parts


def files_of(
    parts: dict[str, list[T]], output: Destination, columns: Sequence[str]
) -> list[tuple[Destination, list[T]]]:
    """All are checked before any is written."""
    files = [(output.at(output.path.with_stem(f"{output.path.stem}-{name}")), part) for name, part in parts.items()]
    for file, _ in files:
        file.check(columns)
    return files
