"""Files of outcome pairs, and lists of core outcomes."""

from collections.abc import Sequence
from pathlib import Path

import polars as pl

from linkage.errors import InputError
from linkage.outcomes.wording import Pair, pair_of
from linkage.readers.files import read_table
from linkage.readers.formats.format import read_text
from linkage.readers.records.columns import header_key

_LABELS = dict.fromkeys(("1", "1.0", "true", "yes", "same"), True) | dict.fromkeys(
    ("0", "0.0", "false", "no", "different"), False
)


class ColumnFile:
    """A table whose columns have fixed `names`."""

    def __init__(self, path: Path, names: Sequence[str], encoding: str) -> None:
        self._path, keys = path, set(map(header_key, names))
        self._table = read_table(
            path, lambda cells: sum(header_key(cell) in keys for cell in cells), encoding, bare_tabs=True
        )
        self._keys = [header_key(header) for header in self._table.headers]
        for row in self._table.rows:
            if row.problem:
                raise InputError(f"{path}: {row.problem}")

    def __len__(self) -> int:
        return len(self._table.rows)

    def has(self, name: str) -> bool:
        return header_key(name) in self._keys

    def column(self, name: str) -> list[str]:
        if not self.has(name):
            raise InputError(f"{self._path} has no column {name}. Its headers are: {', '.join(self._table.headers)}.")
        at = self._keys.index(header_key(name))
        return [row.cells[at].strip() for row in self._table.rows]

    def with_columns(self, *added: pl.Series) -> pl.DataFrame:
        names = {series.name for series in added}
        own = [
            pl.Series(
                f"input_{header}" if header.lower() in names else header,
                [row.cells[at] for row in self._table.rows],
                pl.String,
            )
            for at, header in enumerate(self._table.headers)
        ]
        return pl.DataFrame([*own, *added])


class PairFile(ColumnFile):
    """Columns text_a and text_b. `context`, if there is one, is text that may define their abbreviations."""

    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        super().__init__(path, ("text_a", "text_b"), encoding)
        self.texts = list(zip(self.column("text_a"), self.column("text_b"), strict=True))

    def pairs(self) -> list[Pair]:
        contexts = self.column("context") if self.has("context") else [""] * len(self.texts)
        return [pair_of(*texts, context) for texts, context in zip(self.texts, contexts, strict=True)]

    def labels(self) -> list[bool]:
        cells = self.column("label")
        for row, cell in zip(self._table.rows, cells, strict=True):
            if cell.lower() not in _LABELS:
                raise InputError(
                    f"Line {row.line} of {self._path} has the label '{cell}'. Use 1 for the same and 0 for different."
                )
        return [_LABELS[cell.lower()] for cell in cells]


def read_core_set(path: Path, encoding: str) -> list[str]:
    """One outcome on each line."""
    lines = [line.strip(' \t"-*•,;') for line in read_text(path, encoding).splitlines()]
    outcomes = [line for line in lines if line and line.lower() not in ("outcome", "outcomes", "core outcome set")]
    if not outcomes:
        raise InputError(f"{path} lists no outcomes. Put one on each line.")
    return list(dict.fromkeys(outcomes))
