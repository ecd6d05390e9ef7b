"""How well a record's outcomes agree with a study's, as evidence for a link."""

from collections.abc import Sequence

import numpy as np

from linkage.documents.outcome_lists import Listed
from linkage.outcomes.audit import overlaps
from linkage.outcomes.wording import pair_of

_MOST_OWN = 8
_MOST_REGISTERED = 30
_PAIRS_READ = 2


class OutcomeAlignment:
    """Words pair the outcomes. The scorer reads the best pairs, primary outcomes first."""

    def __init__(self, mine: Sequence[Listed], registered: Sequence[Listed]) -> None:
        mine, registered = mine[:_MOST_OWN], registered[:_MOST_REGISTERED]
        near = overlaps(mine, registered)
        self._best = near.max(1)
        self._weights = np.array([1.0 if listed.role == "secondary" else 3.0 for listed in mine])
        self._read = np.argsort(-self._weights * (self._best + 0.1), kind="stable")[:_PAIRS_READ]
        self.pairs_to_read = [
            pair_of(mine[at].outcome.text, registered[near[at].argmax()].outcome.text) for at in self._read
        ]

    def score(self, judged: np.ndarray) -> float:
        """Siblings share outcomes too, but seldom their wording, so both count."""
        agreement = self._best.copy()
        agreement[self._read] = (agreement[self._read] + judged) / 2
        return float(np.average(agreement, weights=self._weights))
