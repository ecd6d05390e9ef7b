"""A list of strings for each of many rows, worked on in polars. Python reads each distinct string only once."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
import pyarrow

from linkage.text.words import PHRASE, phrase_words, stem

ITEM = pl.col("item")
_STRINGS = pyarrow.list_(pyarrow.string())


@dataclass(frozen=True)
class Items:
    """`frame` has the columns `row` and `item`, in order of row. `height` counts rows with no item too."""

    frame: pl.DataFrame
    height: int

    @classmethod
    def of(cls, column: pl.Series) -> Self:
        """From a column of strings, or of lists of them."""
        frame = column.to_frame("item").with_row_index("row")
        flat = frame.explode("item") if column.dtype == pl.List else frame
        return cls(flat.cast({"item": pl.String}).filter(ITEM != ""), len(column))

    @property
    def rows(self) -> np.ndarray:
        return self.frame["row"].to_numpy()

    @property
    def values(self) -> pl.Series:
        return self.frame["item"]

    def __or__(self, other: "Items") -> "Items":
        return Items(self.frame.merge_sorted(other.frame, "row"), self.height)

    def where(self, test: pl.Expr | pl.Series) -> "Items":
        return Items(self.frame.filter(test), self.height)

    def keep(self, test: Callable[[str], object]) -> "Items":
        return self.where(ITEM.is_in([item for item in self.values.unique().to_list() if test(item)]))

    def select(self, made: pl.Expr | pl.Series) -> "Items":
        """`made` gives each item a string, or a list of them, to stand in its place."""
        frame = self.frame.with_columns(item=made)
        flat = frame.explode("item") if frame["item"].dtype == pl.List else frame
        return Items(flat.filter(ITEM != ""), self.height)

    def map(self, function: Callable[[str], str]) -> "Items":
        distinct = self.values.unique()
        made = pl.Series([function(item) for item in distinct.to_list()], dtype=pl.String)
        return self.select(made.gather(self._positions_in(distinct)))

    def flat_map(self, function: Callable[[str], Iterable[str]]) -> "Items":
        distinct = self.values.unique()
        made = pl.Series(pyarrow.array([list(function(item)) for item in distinct.to_list()], _STRINGS))
        return self.select(made.gather(self._positions_in(distinct)))

    def numbers(self, function: Callable[[str], float]) -> np.ndarray:
        distinct = self.values.unique()
        return np.array([function(item) for item in distinct.to_list()], float)[self._positions_in(distinct)]

    def matches(self, pattern: re.Pattern[str] | str) -> "Items":
        return self.select(ITEM.str.extract_all(pattern if isinstance(pattern, str) else pattern.pattern))

    def words(self) -> "Items":
        """Of folded text, as `text.words.words` gives them."""
        return self.matches(PHRASE).flat_map(phrase_words)

    def stems(self) -> "Items":
        return self.words().map(stem)

    def runs(self, length: int) -> "Items":
        """Every run of `length` characters."""
        starts = pl.int_ranges(ITEM.str.len_chars().cast(pl.Int32) - length + 1, dtype=pl.Int32)
        frame = self.frame.with_columns(start=starts).explode("start").drop_nulls()
        return Items(frame.select("row", ITEM.str.slice("start", length)), self.height)

    def neighbours(self, count: int) -> "Items":
        """Every `count` items that follow each other in a row, joined."""
        joined = pl.concat_str(ITEM.shift(-ahead) for ahead in range(count))
        return self.select(pl.when(pl.col("row").shift(1 - count) == pl.col("row")).then(joined))

    def moved_to(self, owners: "Items") -> "Items":
        """From one row for each item of `owners`, to the rows of `owners`."""
        return Items(self.frame.with_columns(row=owners.frame["row"].gather(self.frame["row"])), owners.height)

    def lists(self) -> pl.Series:
        offsets = np.searchsorted(self.rows, np.arange(self.height + 1))
        return pl.Series(pyarrow.LargeListArray.from_arrays(offsets, self.values.to_arrow()))

    def sets(self) -> pl.Series:
        return Items(self.frame.unique(maintain_order=True), self.height).lists()

    def _positions_in(self, distinct: pl.Series) -> np.ndarray:
        places = distinct.to_frame().with_row_index("place")
        return self.frame.join(places, "item", maintain_order="left")["place"].to_numpy()
