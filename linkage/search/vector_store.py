"""Title vectors on disk, in chunks. They take hours to make; the graph over them takes minutes."""

import logging
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from linkage.storage.files import replacing
from linkage.text.normalise import digest

log = logging.getLogger(__name__)


class VectorStore:
    """A vector's key is the hash of its text, so studies with one title share a vector."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def append(self, keys: np.ndarray, vectors: np.ndarray) -> None:
        self._write(self._folder / f"vectors-{digest(keys.tobytes())}.npz", keys, vectors)

    def keys(self) -> np.ndarray:
        return np.concatenate([np.empty(0, np.int64), *(keys for _, (keys,) in self._read("keys"))])

    def chunks(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for _, (keys, vectors) in self._read("keys", "vectors"):
            yield keys, vectors.astype(np.float32)

    def keep_only(self, wanted: np.ndarray) -> None:
        for path, (keys, vectors) in self._read("keys", "vectors"):
            kept = np.isin(keys, wanted)
            if not kept.any():
                path.unlink()
            elif not kept.all():
                self._write(path, keys[kept], vectors[kept])

    def _read(self, *names: str) -> Iterator[tuple[Path, list[np.ndarray]]]:
        for path in sorted(self._folder.glob("vectors-*.npz")):
            try:
                with np.load(path) as chunk:  # a zip file, whose checksums reveal damage
                    arrays = [chunk[name] for name in names]
            except (zipfile.BadZipFile, ValueError, EOFError, KeyError):
                log.warning("%s is damaged. Its titles will be encoded again.", path)
                path.unlink()
            else:
                yield path, arrays

    @staticmethod
    def _write(path: Path, keys: np.ndarray, vectors: np.ndarray) -> None:
        with replacing(path) as draft:
            np.savez(draft, keys=keys, vectors=vectors.astype(np.float16))
