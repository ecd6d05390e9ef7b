"""Are two outcomes the same? A fine-tuned transformer and a small model of their wording each have a vote."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from linkage.models.cache import CachedModel
from linkage.models.runtime import Transformer
from linkage.models.spec import ModelSpec
from linkage.outcomes.wording import Pair, pair_of
from linkage.settings import Models
from linkage.storage.files import read_json
from linkage.text.normalise import digest
from linkage.weights import OUTCOME_ADAPTER

# F1 is greatest at a cut-off of half its own value (Lipton et al. 2014), so this was not fitted to any pairs.
SAME_FROM = 0.42
WORDING_MODEL = "wording.json"
OPPOSED_AT_MOST = 0.1


def combine(pairs: Sequence[Pair], transformer_logits: np.ndarray, wording_logits: np.ndarray) -> np.ndarray:
    scores = 1 / (1 + np.exp(-(transformer_logits + wording_logits) / 2))
    scores = np.where([pair.is_opposed for pair in pairs], np.minimum(scores, OPPOSED_AT_MOST), scores)
    scores = np.where([all(pair.texts) for pair in pairs], scores, 0.0)
    return np.where([pair.is_identical for pair in pairs], 1.0, scores)


class OutcomeScorer:
    def __init__(self, models: Models, cache: Path | None = None) -> None:
        source = models.outcome_model or str(OUTCOME_ADAPTER)
        self._transformer = CachedModel(
            Transformer(ModelSpec(source, "pair"), models.device), cache, "Comparing outcomes"
        )
        own = Path(source) / WORDING_MODEL
        self._wording_file = own if own.exists() else OUTCOME_ADAPTER / WORDING_MODEL

    @property
    def identity(self) -> str:
        return digest(self._transformer.model.identity, self._wording_file.read_bytes())

    def score(self, texts: Sequence[tuple[str, str]]) -> np.ndarray:
        return self.score_pairs([pair_of(*two) for two in texts])

    def score_pairs(self, pairs: Sequence[Pair]) -> np.ndarray:
        """The chance, for each pair, that both name the same thing to measure."""
        if not pairs:
            return np.empty(0)
        read = self._transformer.run([pair.texts for pair in pairs])[:, 0]
        return combine(pairs, read, self._wording(np.array([pair.features() for pair in pairs], float)))

    @cached_property
    def _wording(self) -> Callable[[np.ndarray], Any]:
        import lightgbm

        booster = lightgbm.Booster(model_str=read_json(self._wording_file)["trees"])
        return lambda features: booster.predict(features, raw_score=True)
