"""Static vectors: each stem has one, and a document's meaning is the sum of its stems'."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from safetensors.numpy import load_file, save_file
from scipy.sparse import csr_array

from linkage.profiles.items import ITEM, Items
from linkage.storage.files import read_json, replacing, write_json
from linkage.weights import WORD_VECTORS

DIMENSIONS = 256
# The length of a packed vector.
SCALE = 400
# What a stem in any other field counts for, beside one in a title.
OUTSIDE_TITLE = 0.5
_ELSEWHERE = ("conditions", "treatments", "aliases", "keywords", "sponsor_stems")
_RUN = 4
_LARGEST_BYTE = 127
_PIECES, _VECTORS = "pieces.json", "vectors.safetensors"


def pieces_of(stemmed: pl.Series) -> Items:
    """Each stem whole, and its runs of letters. So a new drug, a clipped word or a slip still means something."""
    marked = Items.of(stemmed).select("<" + ITEM + ">")
    return marked | marked.where(ITEM.str.len_chars() > _RUN).runs(_RUN)


def piece_matrix(stemmed: pl.Series, pieces: pl.Series) -> csr_array:
    """A row for each stem, with a 1 for each of `pieces` that it has."""
    known = pieces.to_frame("item").with_row_index("piece")
    found = pieces_of(stemmed).frame.join(known, "item", maintain_order="left")
    places = found["row"].to_numpy().astype(np.int32), found["piece"].to_numpy().astype(np.int32)
    return csr_array((np.ones(len(found), np.float32), places), (len(stemmed), len(pieces)))


def stem_weights(profiles: pl.DataFrame) -> pl.DataFrame:
    """`row`, `item` and `weight` for each stem of each profile."""
    in_titles = Items.of(profiles["title_stems"]).select(ITEM.str.split(" ")) | Items.of(profiles["acronym_stems"])
    weighed = [in_titles.frame.with_columns(weight=1.0)]
    weighed += [Items.of(profiles[name]).frame.with_columns(weight=OUTSIDE_TITLE) for name in _ELSEWHERE]
    return pl.concat(weighed).unique(["row", "item"], keep="first", maintain_order=True).cast({"weight": pl.Float32})


def unit(vectors: np.ndarray) -> np.ndarray:
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return np.asarray(vectors / np.maximum(lengths, 1e-9)[:, None])


@dataclass(frozen=True, eq=False)
class WordVectors:
    pieces: pl.Series
    vectors: np.ndarray

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = load_file(folder / _VECTORS)
        return cls(pl.Series(read_json(folder / _PIECES)), stored["bytes"] * stored["scales"])

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        scales = (np.abs(self.vectors).max(1, keepdims=True) / _LARGEST_BYTE + 1e-12).astype(np.float32)
        with replacing(folder / _VECTORS) as draft:
            save_file({"bytes": (self.vectors / scales).round().astype(np.int8), "scales": scales}, draft)
        write_json(folder / _PIECES, self.pieces.to_list())

    def of_stems(self, stemmed: pl.Series) -> np.ndarray:
        """The more a stem says, the longer its vector."""
        return np.asarray(piece_matrix(stemmed, self.pieces) @ self.vectors)

    def of_terms(self, texts: Iterable[Iterable[str]]) -> np.ndarray:
        """For a few short texts, by their whole stems alone. Polars would cost more than the work."""
        places = ({self._places.get(f"<{stem}>", -1) for stem in text} - {-1} for text in texts)
        return np.stack([self.vectors[sorted(own)].sum(0) for own in places])

    @cached_property
    def _places(self) -> dict[str, int]:
        return {piece: at for at, piece in enumerate(self.pieces.to_list())}

    def of_weighed(self, weighed: pl.DataFrame, height: int) -> np.ndarray:
        """A unit vector for each row of `stem_weights`."""
        stemmed = weighed["item"].unique().sort()
        places = weighed["row"].to_numpy(), stemmed.search_sorted(weighed["item"]).to_numpy()
        return unit(csr_array((weighed["weight"].to_numpy(), places), (height, len(stemmed))) @ self.of_stems(stemmed))

    def of_profiles(self, profiles: pl.DataFrame) -> np.ndarray:
        return self.of_weighed(stem_weights(profiles), len(profiles))


def packed(vectors: np.ndarray) -> pl.Series:
    """Unit vectors as a byte for each dimension. Their products are whole numbers, so no sum depends on its order."""
    rounded = (vectors * SCALE).round().clip(-_LARGEST_BYTE, _LARGEST_BYTE).astype(np.int8)
    return pl.Series([row.tobytes() for row in rounded], dtype=pl.Binary)


def unpacked(column: pl.Series) -> np.ndarray:
    return np.frombuffer(b"".join(column.to_list()), np.int8).reshape(-1, DIMENSIONS)


@cache
def shipped_vectors() -> WordVectors:
    return WordVectors.load(WORD_VECTORS)
