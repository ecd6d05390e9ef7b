"""What a workspace links with: its registry, the searches, the transformers and the judge."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from linkage.documents.record import Record
from linkage.judge.candidate import Candidate
from linkage.judge.evidence.comparison import Comparison, compare
from linkage.judge.evidence.transformers import Transformers
from linkage.judge.judge import Judge
from linkage.judge.model import JudgeModel
from linkage.progress import one_ahead, progress
from linkage.registries.reader import Registry
from linkage.search.search import find_candidates, nearest_in_meaning
from linkage.search.semantic import SemanticIndex
from linkage.settings import Models, cores
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest

log = logging.getLogger(__name__)

ROWS_SEARCHED_AT_ONCE = 2_000
_PAIRS_AT_ONCE = 24_000


@dataclass(frozen=True)
class Linker:
    registry: Registry
    index: SemanticIndex
    transformers: Transformers
    model: JudgeModel

    @classmethod
    def of(cls, workspace: Workspace, registry: Registry, models: Models, *, shipped_only: bool = False) -> Self:
        model = JudgeModel.load() if shipped_only else JudgeModel.load().with_correction(workspace.correction)
        transformers = Transformers(models, workspace.score_cache)
        index = SemanticIndex(workspace, registry, transformers.encoder.model)
        index.fill_small_gap()
        if index.version and index.coverage < 1:
            log.info(
                "MPNet's index covers %d%% of the registry. `trial-link index` adds the rest.", 100 * index.coverage
            )
        return cls(registry, index, transformers, model)

    @property
    def identity(self) -> str:
        """Changes when anything here, but for the code and the registry's studies, could give a record other scores."""
        return digest(int(100 * self.index.coverage), self.transformers.identity, self.model.correction)

    def facts(self) -> dict[str, object]:
        """Its columns of the view `runs`."""
        return {
            "registry_date": self.registry.snapshot.snapshot_date,
            "semantic_coverage": self.index.coverage,
            "encoder": self.transformers.encoder.model.spec.source,
            "decision_model": "trained" if self.model.correction else "shipped",
        }

    def nearest(self, records: Sequence[Record]) -> dict[str, list[str]]:
        return nearest_in_meaning(records, self.index, self.transformers.encoder)

    def candidates(
        self, records: Sequence[Record], nearest: dict[str, list[str]], rejected: Mapping[str, list[str]]
    ) -> dict[str, list[Candidate]]:
        """Each record's candidates, the best first. Everything goes by record key."""

        judge = Judge(self.model, self.registry.lexicon)
        ranked: dict[str, list[Candidate]] = {}

        def compared(part: tuple[Sequence[Record], pl.DataFrame]) -> tuple[Sequence[Record], Comparison]:
            return part[0], compare([record.document for record in part[0]], part[1], self.registry)

        with progress("Matching rows", len(records)) as advance:
            for start in range(0, len(records), ROWS_SEARCHED_AT_ONCE):
                searched = records[start : start + ROWS_SEARCHED_AT_ONCE]
                parts = in_parts(searched, find_candidates(searched, self.registry, nearest))
                # Two threads keep two cores busy, and the libraries' own would only fight over them.
                with threadpool_limits(max(1, cores() // 2)):
                    for batch, comparison in one_ahead(compared, parts):
                        found = judge.rank(comparison, self.transformers, [rejected.get(one.key, ()) for one in batch])
                        ranked |= dict(zip((one.key for one in batch), found, strict=True))
                        advance(len(batch))
                        del comparison
        return ranked


def in_parts(records: Sequence[Record], found: pl.DataFrame) -> Iterator[tuple[Sequence[Record], pl.DataFrame]]:
    """Each part reads the whole registry once, so parts are as large as memory allows. Its rows count from 0."""
    counts, row = np.bincount(found["row"].to_numpy(), minlength=len(records)), pl.col("row")
    numbers = np.cumsum(counts) // _PAIRS_AT_ONCE
    for start, end in pairwise([*np.unique(numbers, return_index=True)[1].tolist(), len(records)]):
        yield records[start:end], found.filter(row.is_between(start, end, "left")).with_columns(row - start)
