"""Studies, or other rows, that share rare words with a record."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any, Self

import numpy as np

from linkage.documents.lexicon import Lexicon
from linkage.profiles.items import Items
from linkage.registries.reader import Registry

# A term among a study's conditions, interventions or keywords counts less than one in its title.
_OUTSIDE_TITLE = 0.4
_LENGTH_PIVOT, _LENGTH_POWER = 10, 0.5
_RARITY_POWER = 1.25
_NOWHERE = np.empty(0, np.int32)


Postings = Mapping[str, tuple[np.ndarray, ...]]


class LexicalSearch:
    """`postings` give the places of the entries that have each term in a title, and of those that have it elsewhere."""

    def __init__(self, lexicon: Lexicon, postings: Postings, title_lengths: np.ndarray, names: np.ndarray) -> None:
        self._lexicon, self._positions, self._names = lexicon, postings, names
        self._length_norm = ((title_lengths + _LENGTH_PIVOT) ** -_LENGTH_POWER).astype(np.float32)

    @classmethod
    def of_registry(cls, registry: Registry, terms: Iterable[str]) -> Self:
        """Holds the postings of the given terms only, and of their synonyms. Hits are NCT IDs."""
        lengths = registry.query("SELECT title_length FROM positions ORDER BY position")[0].to_numpy()
        names_of = {term: [term, *registry.lexicon.names_of.get(term, [])] for term in set(terms)}
        wanted = {name for names in names_of.values() for name in names}
        found = registry.query("SELECT term, in_title, positions FROM postings SEMI JOIN wanted ON term = key", wanted)
        rows = zip(found["term"].to_pylist(), found["in_title"].to_pylist(), found["positions"], strict=True)
        postings = {(term, in_title): positions.values.to_numpy() for term, in_title, positions in rows}
        by_term = {term: _positions(names, postings) for term, names in names_of.items()}
        return cls(registry.lexicon, by_term, lengths, registry.nct_ids)

    @classmethod
    def of_titles(cls, terms: Items, lexicon: Lexicon) -> Self:
        """Hits are the numbers of the rows of `terms`."""
        distinct = terms.frame.unique(maintain_order=True)
        rows_with = distinct.group_by("item").agg("row")
        postings = {term: (np.array(rows), _NOWHERE) for term, rows in rows_with.iter_rows()}
        lengths = np.bincount(distinct["row"].to_numpy(), minlength=terms.height)
        return cls(lexicon, postings, lengths, np.arange(terms.height))

    def search(self, weights: Mapping[str, float], count: int) -> list[Any]:
        return list(self._names[best_places(self.scores(weights), count)].tolist())

    def scores(self, weights: Mapping[str, float]) -> np.ndarray:
        """For every entry."""
        scores = np.zeros(len(self._names), np.float32)
        for term, weight in sorted(weights.items()):
            in_title, elsewhere = self._positions.get(term, (_NOWHERE, _NOWHERE))
            worth = weight * self._lexicon.rarity(term) ** _RARITY_POWER
            np.add.at(scores, in_title, np.float32(worth))
            np.add.at(scores, elsewhere, np.float32(worth * _OUTSIDE_TITLE))
        scores *= self._length_norm
        return scores


def best_places(scores: np.ndarray, count: int) -> np.ndarray:
    top = scores.max(initial=0)
    # Sorting only those near the top is much quicker, and ties still fall the same way every time.
    for share in (0.6, 0.4, 0.2, 0.0):
        near = np.flatnonzero(scores > share * top)
        if len(near) >= count:
            break
    return np.asarray(near[np.argsort(-scores[near], kind="stable")[:count]])


def _positions(names: Collection[str], postings: Mapping[tuple[str, bool], np.ndarray]) -> tuple[np.ndarray, ...]:
    """Of the studies with a name in a title, and elsewhere. A study may use two names, and still counts once."""
    in_title, elsewhere = ([postings.get((name, place), _NOWHERE) for name in names] for place in (True, False))
    if len(names) == 1:
        return in_title[0], elsewhere[0]
    titled = np.unique(np.concatenate(in_title))
    return titled, np.setdiff1d(np.concatenate(elsewhere), titled)
