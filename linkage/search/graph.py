"""The HNSW graph over title vectors, and its file."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

import numpy as np

from linkage.storage.files import cannot_write, replacing

_LINKS = 24
_BUILD_BREADTH = 100
_SEARCH_BREADTH = 300


class Graph:
    def __init__(self, index: Any, live: np.ndarray) -> None:
        self._index, self.live = index, live

    @classmethod
    def empty(cls, dimensions: int) -> Self:
        index = _new_index(dimensions)
        index.init_index(1, M=_LINKS, ef_construction=_BUILD_BREADTH, random_seed=0)
        return cls(index, np.empty(0, np.int64))

    @classmethod
    def load(cls, path: Path, dimensions: int, expected_checksum: str, room: int = 0) -> Self | None:
        """None if the files are damaged. They are checked first, because hnswlib can crash on a bad one."""
        try:
            if _checksum(path) != expected_checksum:
                return None
        except FileNotFoundError:
            return None
        index = _new_index(dimensions)
        index.load_index(str(path), max_elements=room)
        return cls(index, np.load(_labels_file(path)))

    @property
    def dimensions(self) -> int:
        return int(self._index.dim)

    def dead_share_without(self, gone: int) -> float:
        return 1 - (len(self.live) - gone) / max(1, self._index.element_count)

    def reserve(self, more: int) -> None:
        self._index.resize_index(max(self._index.max_elements, self._index.element_count + more))

    def add(self, keys: np.ndarray, vectors: np.ndarray) -> None:
        self.reserve(len(keys))
        self._index.add_items(vectors, keys, num_threads=1)  # threads would make each build differ
        self.live = np.concatenate([self.live, keys])

    def remove(self, keys: np.ndarray) -> None:
        for key in keys.tolist():
            self._index.mark_deleted(key)
        self.live = np.setdiff1d(self.live, keys)

    def nearest(self, vectors: np.ndarray, count: int) -> list[list[int]]:
        self._index.set_ef(max(_SEARCH_BREADTH, count))
        count = min(count, len(self.live))
        return self._index.knn_query(vectors, count)[0].tolist() if count else [[] for _ in vectors]

    def save(self, path: Path) -> str:
        """Returns the checksum to load it with."""
        with replacing(path) as draft:
            self._index.save_index(str(draft))
            # hnswlib does not notice a failed write.
            if not draft.exists() or draft.stat().st_size != self._index.index_file_size():
                raise cannot_write(path, "the disk seems to be full")
        with replacing(_labels_file(path)) as draft:
            np.save(draft, self.live)
        return _checksum(path)


def _new_index(dimensions: int) -> Any:
    """hnswlib is compiled for the processor that installed it, and can crash another. So it loads only when used."""
    import hnswlib

    return hnswlib.Index("ip", dimensions)


def _labels_file(path: Path) -> Path:
    return path.with_suffix(".npy")


def _checksum(path: Path) -> str:
    total = 0
    for block in _blocks([path, _labels_file(path)]):
        total = zlib.crc32(block, total)
    return f"{total:08x}"


def _blocks(paths: list[Path]) -> Iterable[bytes]:
    for path in paths:
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                yield block
