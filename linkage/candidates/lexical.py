"""Studies that share rare words with a record."""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from linkage.registry.reader import Registry

# A term among a study's conditions, interventions or keywords counts less than one in its title.
_OUTSIDE_TITLE = 0.4
_LENGTH_PIVOT, _LENGTH_POWER = 10, 0.5
_RARITY_POWER = 1.25
_NEARLY_AS_WELL = 0.5


class LexicalSearch:
    """Holds the postings of the given terms only, and of their synonyms."""

    def __init__(self, registry: Registry, terms: Iterable[str]) -> None:
        self._lexicon, self._nct_ids = registry.lexicon, registry.nct_ids
        lengths = registry.query("SELECT title_length FROM positions ORDER BY position")[0].to_numpy()
        self._length_norm = ((lengths + _LENGTH_PIVOT) ** -_LENGTH_POWER).astype(np.float32)
        wanted = {name for term in set(terms) for name in self._names(term)}
        found = registry.query("SELECT term, in_title, positions FROM postings SEMI JOIN wanted ON term = key", wanted)
        rows = zip(found["term"].to_pylist(), found["in_title"].to_pylist(), found["positions"], strict=True)
        self._postings = {(term, in_title): positions.values.to_numpy() for term, in_title, positions in rows}

    def search(self, weights: Mapping[str, float], count: int, or_up_to: int = 0) -> list[str]:
        """The best `count`, and more where they score nearly as well as the first. A plain row then costs little."""
        most = max(count, or_up_to)
        scores = np.zeros(len(self._nct_ids), np.float32)
        for term, weight in sorted(weights.items()):
            in_title, elsewhere = (self._positions(self._names(term), place) for place in (True, False))
            if term in self._lexicon.names_of:  # a study may use two names, and still counts once
                elsewhere = np.setdiff1d(elsewhere, in_title)
            worth = weight * self._lexicon.rarity(term) ** _RARITY_POWER
            scores[in_title] += worth
            scores[elsewhere] += worth * _OUTSIDE_TITLE
        scores *= self._length_norm
        # Sorting only those near the top is much quicker, and ties still fall the same way every time.
        for share in (_NEARLY_AS_WELL, 0.2, 0.0):
            near = np.flatnonzero(scores > share * scores.max(initial=0))
            if len(near) >= count:
                break
        best = near[np.argsort(-scores[near], kind="stable")[:most]]
        contenders = int((scores[best] >= _NEARLY_AS_WELL * scores.max(initial=0)).sum())
        return list(self._nct_ids[best[: max(count, contenders)]])

    def _names(self, term: str) -> list[str]:
        return [term, *self._lexicon.names_of.get(term, [])]

    def _positions(self, names: Collection[str], in_title: bool) -> np.ndarray:
        found = [self._postings[name, in_title] for name in names if (name, in_title) in self._postings]
        return found[0] if len(found) == 1 else np.unique(np.concatenate([np.empty(0, np.int32), *found]))
