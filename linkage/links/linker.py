"""What a workspace links with: its registry, the searches, the transformers and the judge."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from linkage.documents.record import Record
from linkage.judge.candidate import Candidate
from linkage.judge.evidence.comparison import Comparison, compare
from linkage.judge.evidence.transformers import Transformers
from linkage.judge.judge import Judge
from linkage.judge.model import JudgeModel
from linkage.progress import in_batches, one_ahead
from linkage.registries.reader import Registry
from linkage.search.search import find_candidates, nearest_in_meaning
from linkage.search.semantic import SemanticIndex
from linkage.settings import Models
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest

log = logging.getLogger(__name__)

ROWS_AT_ONCE = 250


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

        def compared(batch: Sequence[Record]) -> tuple[Sequence[Record], Comparison]:
            found = find_candidates(batch, self.registry, nearest)
            return batch, compare([record.document for record in batch], found, self.registry)

        for batch, comparison in one_ahead(compared, in_batches("Matching rows", records, ROWS_AT_ONCE)):
            found = judge.rank(comparison, self.transformers, [rejected.get(record.key, ()) for record in batch])
            ranked |= dict(zip((record.key for record in batch), found, strict=True))
        return ranked
