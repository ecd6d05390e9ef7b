"""Reading the registry snapshot."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from typing import Any, Self

import duckdb
import numpy as np
import pyarrow

from linkage.errors import InputError, StorageError
from linkage.registry.lexicon import Lexicon
from linkage.registry.study import Study
from linkage.workspace.database import read_only
from linkage.workspace.layout import Workspace

ALL_FIELDS = tuple(field.name for field in fields(Study))
# Most of the registry's bytes, and only the shortlist needs them.
LONG_FIELDS = ("criteria", "outcomes", "summary", "sites")
SHORT_FIELDS = tuple(name for name in ALL_FIELDS if name not in LONG_FIELDS)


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
    def __init__(self, workspace: Workspace) -> None:
        self._path = workspace.registry
        if not self._path.exists():
            raise InputError(
                f"The workspace {workspace.folder} has no registry yet. Pass an AACT dump with --aact, "
                "or fetch the registry with `trial-link sync`."
            )
        try:
            self._connection = read_only(self._path)
        except duckdb.Error as error:
            raise self._damaged() from error
        self.snapshot = Snapshot(**self.query("FROM snapshot").to_pylist()[0])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._connection.close()

    def query(self, query: str, wanted: Collection[Any] | None = None) -> pyarrow.Table:
        """`wanted` becomes a table of that name, with one column `key`."""
        try:
            if wanted is not None:
                keys = pyarrow.array(list(wanted), None if wanted else pyarrow.string())
                self._connection.register("wanted", pyarrow.table({"key": keys}))
            return self._connection.sql(query).to_arrow_table()
        except (duckdb.IOException, duckdb.SerializationException, duckdb.FatalException) as error:
            raise self._damaged() from error

    def studies(self, nct_ids: Collection[str], columns: Sequence[str] = ALL_FIELDS) -> dict[str, Study]:
        found = self.query(f"SELECT {', '.join(columns)} FROM studies SEMI JOIN wanted ON nct_id = key", nct_ids)
        return {row["nct_id"]: Study(**row) for row in found.to_pylist()}

    def each_study(self, columns: Sequence[str]) -> Iterator[Study]:
        for batch in self.query(f"SELECT {', '.join(columns)} FROM studies ORDER BY nct_id").to_batches(10_000):
            yield from (Study(**row) for row in batch.to_pylist())

    def current_ids(self, nct_ids: Collection[str]) -> dict[str, str]:
        """Each ID that the registry knows, with the number that its study has today."""
        return self._pairs(
            """SELECT nct_id, nct_id FROM positions SEMI JOIN wanted ON nct_id = key
            UNION ALL SELECT retired_id, nct_id FROM retired SEMI JOIN wanted ON retired_id = key""",
            nct_ids,
        )

    def spellings(self) -> dict[str, int]:
        return self._pairs("SELECT word, studies FROM spellings")

    @cached_property
    def nct_ids(self) -> np.ndarray:
        """In the order of the positions that the postings use."""
        return self.query("SELECT nct_id FROM positions ORDER BY position")[0].to_numpy()

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(
            self.snapshot.studies,
            self._pairs("SELECT term, studies FROM terms"),
            self._pairs("SELECT term, treatment_share FROM terms WHERE treatment_share > 0"),
            self._pairs("SELECT term, disease_share FROM terms WHERE disease_share > 0"),
            # A brand name may point at a code name that points at the generic one.
            self._pairs(
                "SELECT a.name, coalesce(b.drug, a.drug) FROM synonyms a LEFT JOIN synonyms b ON b.name = a.drug"
            ),
        )

    def _pairs(self, query: str, wanted: Collection[str] | None = None) -> dict[Any, Any]:
        keys, values = self.query(query, wanted).columns
        return dict(zip(keys.to_pylist(), values.to_pylist(), strict=True))

    def _damaged(self) -> StorageError:
        return StorageError(f"{self._path} is damaged. Delete it, then ingest a dump again with --aact.")
