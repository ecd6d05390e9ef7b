"""Aligning two sets of eligibility criteria item by item, so that length costs nothing."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from linkage.documents.lexicon import Lexicon
from linkage.text.criteria import split_criteria
from linkage.text.normalise import fold

_MOST_ITEMS = 120
_PAIRS_READ = 2
# Outside this range the words alone settle whether two items agree.
_DOUBTFUL = (0.15, 0.8)


class Item(NamedTuple):
    text: str
    is_inclusion: bool
    weights: dict[str, float]


def criteria_items(text: str, lexicon: Lexicon) -> list[Item]:
    inclusion, exclusion = split_criteria(text)
    listed = [(item, True) for item in inclusion[:_MOST_ITEMS]] + [(item, False) for item in exclusion[:_MOST_ITEMS]]
    items = (Item(item, side, {term: lexicon.rarity(term) for term in lexicon.terms(item)}) for item, side in listed)
    return [item for item in items if any(item.weights.values())]


def item_cosines(mine: Sequence[Item], theirs: Sequence[Item]) -> np.ndarray:
    shared = sorted(
        {term for item in mine for term in item.weights} & {term for item in theirs for term in item.weights}
    )
    column = {term: at for at, term in enumerate(shared)}

    def unit_vectors(items: Sequence[Item]) -> np.ndarray:
        vectors = np.zeros((len(items), len(shared)))
        for row, item in enumerate(items):
            norm = math.hypot(*item.weights.values())
            for term in item.weights.keys() & column.keys():
                vectors[row, column[term]] = item.weights[term] / norm
        return vectors

    return unit_vectors(mine) @ unit_vectors(theirs).T


class CriteriaAlignment:
    """Words pair the items. The reranker then reads the few pairs that matter most and that words leave in doubt."""

    def __init__(self, mine: Sequence[Item], theirs: Sequence[Item]) -> None:
        self._cosines = item_cosines(mine, theirs)
        self._weights = [np.array([math.hypot(*item.weights.values()) for item in side]) for side in (mine, theirs)]
        best, partner = self._cosines.max(1), self._cosines.argmax(1)
        doubtful = np.flatnonzero((best > _DOUBTFUL[0]) & (best < _DOUBTFUL[1]))
        rows = doubtful[np.argsort(-(self._weights[0] * best)[doubtful], kind="stable")[:_PAIRS_READ]]
        self._cells = rows, partner[rows]
        self.pairs_to_read = [(fold(mine[row].text)[:250], fold(theirs[partner[row]].text)[:250]) for row in rows]

    def score(self, judged: np.ndarray) -> float:
        """Lists often give only the main criteria, so the side that is better covered counts most."""
        agreement = self._cosines.copy()
        agreement[self._cells] = (agreement[self._cells] + judged) / 2
        covered = sorted(np.average(agreement.max(1 - side), weights=self._weights[side]) for side in (0, 1))
        return float(0.3 * covered[0] + 0.7 * covered[1])
