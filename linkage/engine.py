"""What a workspace links with: its registry, semantic index, transformers and decision model."""

import logging
from dataclasses import dataclass
from typing import Self

from linkage.candidates.semantic import SemanticIndex
from linkage.evidence.readers import Readers
from linkage.ranking.model import DecisionModel
from linkage.registry.reader import Registry
from linkage.settings import Models
from linkage.text.normalise import digest
from linkage.weights import DECISION_MODEL, PAPER_MODEL
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Engine:
    registry: Registry
    index: SemanticIndex
    readers: Readers
    model: DecisionModel
    model_name: str = "shipped"

    @classmethod
    def of(
        cls,
        workspace: Workspace,
        registry: Registry,
        models: Models,
        *,
        shipped_only: bool = False,
        for_papers: bool = False,
    ) -> Self:
        is_trained = workspace.decision_model.exists() and not (shipped_only or for_papers)
        shipped = PAPER_MODEL if for_papers else DECISION_MODEL
        model = DecisionModel.load(workspace.decision_model if is_trained else shipped)
        readers = Readers(models, workspace.score_cache)
        index = SemanticIndex(workspace, registry, readers.encoder.model)
        index.fill_small_gap()
        advice = "" if index.coverage == 1 else " `trial-link index` adds the rest."
        log.info("The semantic index covers %d%% of the registry.%s", int(100 * index.coverage), advice)
        return cls(registry, index, readers, model, "papers" if for_papers else "trained" if is_trained else "shipped")

    @property
    def identity(self) -> str:
        """Changes when anything here, but for edits to the registry's studies, could give a record other scores."""
        parts = self.registry.snapshot.recipe, int(100 * self.index.coverage)
        return digest(*parts, self.readers.identity, self.model.identity)

    def facts(self) -> dict[str, object]:
        """Its columns of the view `runs`."""
        return {
            "registry": self.registry.snapshot.fingerprint,
            "registry_date": self.registry.snapshot.snapshot_date,
            "registry_studies": self.registry.snapshot.studies,
            "semantic_coverage": self.index.coverage,
            "encoder": self.readers.encoder.model.spec.source,
            "decision_model": self.model_name,
        }
