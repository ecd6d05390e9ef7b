"""One ranking from the searches by words and by meaning, so that the judge sees few studies and misses little."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from linkage.documents.document import Document
from linkage.profiles.word_vectors import SCALE, unpacked
from linkage.registries.reader import Registry
from linkage.search.by_meaning import nearest_vectors
from linkage.search.lexical import LexicalSearch, best_places
from linkage.search.queries import Query, word_queries

_POOLED = 150
# What the best score by words is worth, in cosine.
_WORDS_WORTH = 0.25
# Beyond the fewest, a study must come this near to the best. A plain row then costs little.
_FEWEST, _MOST, _NEAR_THE_BEST = 10, 100, 0.42
_OF_EACH_SEARCH = 3
_LEAST_COSINE = 0.2


class Hit(NamedTuple):
    nct_id: str
    by_words: bool
    by_meaning: bool
    is_nearest: bool


def search_documents(documents: Sequence[Document], profiles: pl.DataFrame, registry: Registry) -> Iterator[list[Hit]]:
    """For each document, the best first."""
    queries, vectors = [word_queries(one, registry.lexicon) for one in documents], unpacked(profiles["vector"])
    lexical = LexicalSearch.of_registry(registry, (term for own in queries for query in own for term in query))
    for own, vector, nearest in zip(queries, vectors, nearest_vectors(vectors, registry.vectors, _POOLED), strict=True):
        scores = [lexical.scores(own[0])]
        # A fuller query is the first with more weight, and only that is added.
        scores += [scores[0] + lexical.scores(_beyond(own[0], query)) for query in own[1:]]
        by_words = [best_places(one, _POOLED) for one in scores]
        pool = np.unique(np.concatenate([nearest, *by_words]))
        cosines = registry.vectors[pool].astype(np.float32) @ vector.astype(np.float32) / SCALE**2
        nearest = nearest[cosines[np.searchsorted(pool, nearest)] >= _LEAST_COSINE]
        shares = [one[pool] / one[best[0]] for one, best in zip(scores, by_words, strict=True) if len(best)]
        blended = cosines + _WORDS_WORTH * np.mean(shares or [0], axis=0)
        order = np.argsort(-blended, kind="stable")[:_MOST]
        kept = order[: max(_FEWEST, int((blended >= blended.max(initial=0) - _NEAR_THE_BEST).sum()))]
        chosen = np.concatenate([pool[kept], *(best[:_OF_EACH_SEARCH] for best in (nearest, *by_words))]).tolist()
        worded, meant = set(np.concatenate(by_words).tolist()), set(nearest.tolist())
        hits = (Hit(registry.nct_ids[at], at in worded, at in meant, at in nearest[:1]) for at in dict.fromkeys(chosen))
        yield [hit for hit in hits if hit.by_words or hit.by_meaning]


def _beyond(first: Query, fuller: Query) -> Query:
    return {term: weight - first.get(term, 0) for term, weight in fuller.items() if weight != first.get(term)}
