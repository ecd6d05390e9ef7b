"""Vectors and scores made while matching, kept by a hash of text and model. This cache is never searched."""

import logging
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

import numpy as np

from linkage.models.runtime import Text, Transformer
from linkage.progress import in_batches
from linkage.storage.files import cannot_write
from linkage.text.normalise import digest_number

log = logging.getLogger(__name__)

_CHUNK = 256


class CachedModel:
    """Without a `path`, work is still shared between identical texts of one call."""

    def __init__(self, model: Transformer, path: Path | None, label: str) -> None:
        self.model, self._path, self._label = model, path, label

    def run(self, texts: Sequence[Text]) -> np.ndarray:
        if not texts:
            return np.empty((0, 1), np.float32)
        try:
            return self._run(texts)
        except sqlite3.OperationalError as error:
            raise cannot_write(self._path or Path(), str(error)) from error
        except sqlite3.DatabaseError:
            assert self._path is not None
            log.warning("The score cache %s is damaged. Starting a new one.", self._path)
            self._path.unlink()
            return self._run(texts)

    def _run(self, texts: Sequence[Text]) -> np.ndarray:
        keys = [digest_number(self.model.identity, text) for text in texts]
        text_of = dict(zip(keys, texts, strict=True))
        with closing(sqlite3.connect(self._path or ":memory:", timeout=60)) as store:
            store.execute("CREATE TABLE IF NOT EXISTS outputs (key INTEGER PRIMARY KEY, output BLOB NOT NULL)")
            known = dict(
                store.execute("SELECT * FROM outputs WHERE key IN (SELECT value FROM json_each(?))", [str(keys)])
            )
            missing = [key for key in text_of if key not in known]
            for chunk in in_batches(self._label, missing, _CHUNK):
                outputs = self.model.run([text_of[key] for key in chunk]).astype(np.float16)
                fresh = {key: output.tobytes() for key, output in zip(chunk, outputs, strict=True)}
                with store:
                    store.executemany("INSERT OR REPLACE INTO outputs VALUES (?, ?)", fresh.items())
                known |= fresh
        return np.stack([np.frombuffer(known[key], np.float16) for key in keys]).astype(np.float32)
