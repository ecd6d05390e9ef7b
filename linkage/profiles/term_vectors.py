"""The vectors of a batch's terms, for finding a word that the other side says in another way."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from linkage.profiles.term_sets import TermSets, hashed
from linkage.profiles.word_vectors import shipped_vectors, unit


@dataclass(frozen=True)
class TermVectors:
    """In order of the terms' `hashes`."""

    hashes: np.ndarray
    units: np.ndarray
    lengths: np.ndarray

    @classmethod
    def of(cls, terms: pl.Series) -> Self:
        hashes, order = np.unique(hashed(terms), return_index=True)
        vectors = shipped_vectors().of_stems(terms.gather(order))
        return cls(hashes, unit(vectors), np.linalg.norm(vectors, axis=1))

    def places(self, terms: TermSets) -> np.ndarray:
        return np.searchsorted(self.hashes, terms.matrix.indices)

    def by_length(self, terms: TermSets) -> TermSets:
        return terms.with_weights(self.lengths[self.places(terms)])


def nearest_cosines(
    mine: TermSets, theirs: TermSets, rows: np.ndarray, vectors: tuple[TermVectors, TermVectors]
) -> tuple[np.ndarray, np.ndarray]:
    """For each term of each pair, its cosine to the nearest on the other side. Pairs of one of `rows` share `mine`."""
    my_places, their_places = vectors[0].places(mine), vectors[1].places(theirs)
    my_starts, their_starts = mine.matrix.indptr, theirs.matrix.indptr
    forth, back = np.zeros(len(my_places), np.float32), np.zeros(len(their_places), np.float32)
    for first, end in pairwise([*np.flatnonzero(np.diff(rows, prepend=-1)), len(rows)]):
        own, others = my_places[my_starts[first] : my_starts[first + 1]], slice(their_starts[first], their_starts[end])
        if len(own) and others.stop > others.start:
            distinct, places = np.unique(their_places[others], return_inverse=True)
            cosines = (vectors[1].units[distinct] @ vectors[0].units[own].T)[places]
            back[others] = cosines.max(1)
            # A last row of zeros gives a study with no terms somewhere to point.
            best = np.maximum.reduceat(np.pad(cosines, ((0, 1), (0, 0))), their_starts[first:end] - others.start)
            forth[my_starts[first] : my_starts[end]] = (
                best * (np.diff(their_starts[first : end + 1]) > 0)[:, None]
            ).ravel()
    # The last digits depend on how many were multiplied at once.
    return forth.round(3), back.round(3)
