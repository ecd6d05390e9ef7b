"""A weighted set of terms for each of many rows, with the set operators working on all rows at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from linkage.profiles.items import Items

_HASHES = 2**40


def hashed(terms: pl.Series) -> np.ndarray:
    return (terms.hash() % _HASHES).cast(pl.Int64).to_numpy()


@dataclass(frozen=True)
class TermSets:
    """A sparse matrix whose columns are hashes of terms. `&` and `-` keep the weights of the left side."""

    matrix: csr_array

    @classmethod
    def of(cls, items: Items, weight: Callable[[str], float] | None = None) -> Self:
        return cls._counted(items, weight, np.ones_like)

    @classmethod
    def by_repeats(cls, items: Items, weight: Callable[[str], float]) -> Self:
        """A term that a row repeats weighs more, though less with each time."""
        return cls._counted(items, weight, lambda count: 1 + np.log(count))

    @classmethod
    def _counted(
        cls, items: Items, weight: Callable[[str], float] | None, worth: Callable[[np.ndarray], np.ndarray]
    ) -> Self:
        weights = items.numbers(weight) if weight else np.ones(len(items.rows))
        offsets = np.searchsorted(items.rows, np.arange(items.height + 1))
        # The real parts add up a repeated term's weights, and the imaginary ones count them.
        summed = csr_array((weights + 1j, hashed(items.values).copy(), offsets), (items.height, _HASHES))
        summed.sum_duplicates()
        once = (summed.data.real / summed.data.imag * worth(summed.data.imag)).astype(np.float32)
        return cls(csr_array((once, summed.indices, summed.indptr), summed.shape))

    def __getitem__(self, rows: np.ndarray) -> "TermSets":
        return TermSets(self.matrix[rows])

    def __and__(self, other: "TermSets") -> "TermSets":
        return TermSets(self.matrix.multiply(other.matrix.astype(bool)))

    def __or__(self, other: "TermSets") -> "TermSets":
        return TermSets(self.matrix.maximum(other.matrix))

    def __sub__(self, other: "TermSets") -> "TermSets":
        return TermSets(self.matrix - (self & other).matrix)

    @property
    def count(self) -> np.ndarray:
        return np.diff(self.matrix.indptr)

    @property
    def any(self) -> np.ndarray:
        return self.count > 0

    @property
    def weight(self) -> np.ndarray:
        return self.total(self.matrix.data)

    @property
    def squared_weight(self) -> np.ndarray:
        return self.total(self.matrix.data**2)

    @property
    def heaviest(self) -> np.ndarray:
        found = np.zeros(len(self.count))
        np.maximum.at(found, self._rows, self.matrix.data.astype(float))
        return found

    def share_in(self, other: "TermSets") -> np.ndarray:
        """By weight. An empty set has no share."""
        return (self & other).weight / np.where(self.weight > 0, self.weight, np.nan)

    def cosine(self, other: "TermSets") -> np.ndarray:
        shared = TermSets(self.matrix.multiply(other.matrix)).weight
        return np.asarray(shared / np.maximum(np.sqrt(self.squared_weight * other.squared_weight), 1e-6))

    def dice(self, other: "TermSets") -> np.ndarray:
        return 2 * (self & other).count / np.maximum(self.count + other.count, 1)

    def entries(self) -> pl.DataFrame:
        """One line for each term of each row, in the order that `total` and `where` expect."""
        return pl.DataFrame({"row": self._rows, "term": self.matrix.indices, "weight": self.matrix.data})

    def total(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self._rows, values, len(self.count))

    def where(self, kept: np.ndarray) -> "TermSets":
        matrix = self.matrix.copy()
        matrix.data *= kept
        matrix.eliminate_zeros()
        return TermSets(matrix)

    def with_weights(self, weights: np.ndarray) -> "TermSets":
        """One for each of the `entries`."""
        return TermSets(
            csr_array((weights.astype(np.float32), self.matrix.indices, self.matrix.indptr), self.matrix.shape)
        )

    def has(self, rows: np.ndarray, terms: np.ndarray) -> np.ndarray:
        # Copies, since scipy fails on some of the read-only arrays that polars gives.
        return np.asarray(self.matrix[rows.copy(), terms.copy()] > 0) if len(rows) else np.zeros(0, bool)

    @property
    def _rows(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.count)), self.count)
