"""What a format's reader is given, and what it gives."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from linkage.errors import InputError
from linkage.readers.tables.rows import HeaderTest, RawRows

MAX_FILE_BYTES = 500_000_000


@dataclass(frozen=True)
class Source:
    """With `bare_tabs`, a tab-separated file whose every line is whole takes quotation marks as text."""

    path: Path
    test: HeaderTest
    encoding: str = "utf-8"
    sheet: str | None = None
    bare_tabs: bool = False

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    @cached_property
    def magic(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(4)

    @cached_property
    def text(self) -> str:
        return read_text(self.path, self.encoding)


class Turn(IntEnum):
    """When a format is tried. One whose mark could stand inside another's text comes later."""

    BINARY = 0
    MARKED_TEXT = 1
    LOOSELY_MARKED_TEXT = 2
    UNMARKED_TEXT = 3
    ANY_TEXT = 4


@dataclass(frozen=True)
class Format:
    """`read` gives None for a file of another format."""

    turn: Turn
    read: Callable[[Source], RawRows | None]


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


def check_size(source: Path, size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"{source} holds {size / 1e6:,.0f} MB, and the limit is {MAX_FILE_BYTES / 1e6:,.0f} MB.")
