"""Reading the registry snapshot."""

import threading
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, Self

import msgspec
import numpy as np
import polars as pl
import pyarrow

from linkage.documents.document import Document
from linkage.documents.lexicon import Lexicon
from linkage.errors import InputError
from linkage.profiles.word_vectors import DIMENSIONS, unpacked
from linkage.storage.damage import noticing_damage
from linkage.storage.database import megabytes_and_threads, read_only, sql
from linkage.storage.workspace import Workspace

_SHARE_OF_MEMORY = 0.3
_VECTORS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Snapshot:
    snapshot_date: date
    source: str
    dump_key: str
    recipe: str
    fingerprint: str
    studies: int
    added: int
    changed: int
    removed: int


class Registry:
    """Open it with `build.open_registry` to search it, since its search tables may be stale."""

    def __init__(self, workspace: Workspace) -> None:
        self._path, self._lock = workspace.registry, threading.Lock()
        if not self._path.exists():
            raise InputError(f"The workspace {workspace.folder} has no registry yet. {workspace.how_to_start()}")
        with noticing_damage(self._path):
            self._connection = read_only(self._path)
        # DuckDB keeps every block that it has read, up to its limit, and the system's cache has them anyway.
        self._connection.execute(f"SET memory_limit = '{_SHARE_OF_MEMORY * megabytes_and_threads()[0]}MB'")
        self.snapshot = Snapshot(**self.query("FROM snapshot").to_pylist()[0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    def query(self, query: str, wanted: Collection[Any] | None = None) -> pyarrow.Table:
        """`wanted` becomes a table of that name, with one column `key`."""
        with self._lock, noticing_damage(self._path):
            if wanted is not None:
                keys = pyarrow.array(list(wanted), None if wanted else pyarrow.string())
                self._connection.register("wanted", pyarrow.table({"key": keys}))
            return self._connection.sql(query).to_arrow_table()

    def studies(self, nct_ids: Collection[str], fields: Sequence[str] = ("*",)) -> dict[str, Document]:
        """The other fields keep their defaults."""
        documents = f"({sql('registry/documents')}) AS documents SEMI JOIN wanted ON nct_id = key"
        found = self.query(f"SELECT {', '.join(fields)} FROM {documents}", nct_ids).to_pylist()
        return {study.nct_id: study for study in msgspec.convert(found, list[Document])}

    def profiles(self, nct_ids: Collection[str]) -> pl.DataFrame:
        return pl.DataFrame(self.query(sql("registry/profiles"), nct_ids))

    def current_ids(self, nct_ids: Collection[str]) -> dict[str, str]:
        """Each ID that the registry knows, with the number that its study has today."""
        return self._pairs(sql("registry/current_ids"), nct_ids)

    def sharing(self, keys: Collection[str]) -> dict[str, int]:
        """How many studies have each identifier."""
        return self._pairs("SELECT DISTINCT key, shared_by FROM identifiers SEMI JOIN wanted USING (key)", keys)

    def edited_since(self, fingerprint: str) -> set[str] | None:
        """The studies that were added, changed or removed. None if there were too many to keep."""
        if fingerprint == self.snapshot.fingerprint:
            return set()
        return set(self.query(sql("registry/edits_since"), [fingerprint])[0].to_pylist()) or None

    def spellings(self) -> dict[str, int]:
        return self._pairs("SELECT word, studies FROM spellings")

    @cached_property
    def nct_ids(self) -> np.ndarray:
        """In the order of the positions that the postings use."""
        return self.query("SELECT nct_id FROM positions ORDER BY position")[0].to_numpy()

    @cached_property
    def vectors(self) -> np.ndarray:
        """Each study's packed vector, by position."""
        vectors = np.empty((self.snapshot.studies, DIMENSIONS), np.int8)
        with self._lock, noticing_damage(self._path):
            found = self._connection.sql("SELECT position, vector FROM profiles JOIN positions USING (nct_id)")
            for some in map(pl.DataFrame, found.to_arrow_reader(_VECTORS_AT_ONCE)):
                vectors[some["position"].to_numpy()] = unpacked(some["vector"])
        return vectors

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(
            self.snapshot.studies,
            self._pairs("SELECT term, studies FROM terms"),
            self._pairs("SELECT term, treatment_share FROM terms WHERE treatment_share > 0"),
            self._pairs("SELECT term, disease_share FROM terms WHERE disease_share > 0"),
            self._pairs(sql("registry/drug_names")),
        )

    def _pairs(self, query: str, wanted: Collection[str] | None = None) -> dict[Any, Any]:
        keys, values = self.query(query, wanted).columns
        return dict(zip(keys.to_pylist(), values.to_pylist(), strict=True))
