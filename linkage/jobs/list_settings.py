"""The settings that a list keeps from one run to the next."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

import msgspec

from linkage.errors import InputError
from linkage.migrations.workspaces import open_workspace
from linkage.readers.lists import ReadOptions
from linkage.readers.records.columns import field_named
from linkage.results.store import reading
from linkage.settings import DEFAULT_TARGET_PRECISION
from linkage.storage.files import STAMP_NAME


@dataclass(frozen=True, kw_only=True)
class ListSettings:
    """Each has the name of its keyword in `match`. `shorthand` is a file's full path."""

    site: Sequence[str] = ()
    not_site: Sequence[str] = ()
    learn_site: bool = True
    columns: Mapping[str, str | Sequence[str]] = field(default_factory=dict)
    day_first: bool | None = None
    target_precision: float = DEFAULT_TARGET_PRECISION
    shorthand: str | None = None

    @classmethod
    def of_list(cls, folder: Path, list_name: str) -> Self:
        if not (folder / STAMP_NAME).exists() or not (workspace := open_workspace(folder)).results.exists():
            return cls()
        with reading(workspace) as results:
            run = results.latest_run(list_name)
        return msgspec.json.decode(run["settings"], type=cls) if run else cls()

    def with_given(self, columns: Mapping[str, str | Sequence[str]] | None, **given: Any) -> Self:
        """What is not given stays, and so do the columns of other fields."""
        named = {field_named(name): headers for name, headers in (columns or {}).items()}
        stated = {name: value for name, value in given.items() if value is not None}
        return replace(self, columns={**self.columns, **named}, **stated)

    def as_flags(self) -> str:
        flags = [f"--site {shlex.quote(name)}" for name in self.site]
        flags += [f"--not-site {shlex.quote(name)}" for name in self.not_site]
        flags += ["--no-learn-site"] * (not self.learn_site)
        for name, headers in self.columns.items():
            flags += [
                f"--column {name}={shlex.quote(one)}" for one in ([headers] if isinstance(headers, str) else headers)
            ]
        flags += [] if self.day_first is None else ["--day-first" if self.day_first else "--month-first"]
        flags += [f"--target-precision {self.target_precision}"] * (self.target_precision != DEFAULT_TARGET_PRECISION)
        flags += [f"--shorthand {shlex.quote(self.shorthand)}"] if self.shorthand else []
        return " ".join(flags)

    def read_options(self, encoding: str, sheet: str | None) -> ReadOptions:
        return ReadOptions(encoding=encoding, sheet=sheet, columns=self.columns, day_first=self.day_first)


@contextmanager
def naming_remembered(remembered: ListSettings) -> Iterator[None]:
    """A fault in reading may lie in a setting that the user gave long ago."""
    try:
        yield
    except InputError as error:
        if not (remembered.columns or remembered.shorthand):
            raise
        advice = f"The list remembers {remembered.as_flags()}. `match --forget-settings` drops them."
        raise InputError(f"{error} {advice}") from error
