"""The three transformers. None is loaded until it has something new to read."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import expit

from linkage.models.cache import CachedModel
from linkage.models.runtime import Transformer
from linkage.models.spec import ModelSpec
from linkage.outcomes.scorer import OutcomeScorer
from linkage.settings import Models
from linkage.text.normalise import digest
from linkage.weights import RERANKER_ADAPTER


class Transformers:
    def __init__(self, models: Models, cache: Path | None) -> None:
        encoder, reranker = (
            ModelSpec(models.encoder, "encoder"),
            ModelSpec(models.reranker or str(RERANKER_ADAPTER), "pair"),
        )
        self.encoder = CachedModel(Transformer(encoder, models.device), cache, "Encoding titles")
        self.reranker = CachedModel(Transformer(reranker, models.device), cache, "Reranking")
        self.outcomes = OutcomeScorer(models, cache)

    @property
    def identity(self) -> str:
        return digest(self.encoder.model.identity, self.reranker.model.identity, self.outcomes.identity)

    def rerank(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return np.asarray(expit(self.reranker.run(pairs)[:, 0].astype(float)))
