"""Exact search of every study's static vector."""

import numpy as np

_STUDIES_AT_ONCE = 2_048


def nearest_vectors(queries: np.ndarray, studies: np.ndarray, count: int) -> np.ndarray:
    """For each query, the places of the `count` nearest studies, the nearest first. Ties go to the earlier place."""
    count, asked = min(count, len(studies)), queries.astype(np.float32)
    if not (count and len(asked)):
        return np.empty((len(asked), 0), int)
    blocks = range(0, len(studies), _STUDIES_AT_ONCE)
    found: list[tuple[np.ndarray, ...]] = []
    for number, start in enumerate(blocks):
        products = asked @ studies[start : start + _STUDIES_AT_ONCE].astype(np.float32).T
        if not number:
            bar = np.partition(products, -count)[:, [-count]]
        rows, columns = np.divmod(np.flatnonzero(products >= bar), products.shape[1])
        found.append((rows, columns + start, products[rows, columns]))
        # The bar rises ever more slowly, so it is set again only when the studies seen have doubled.
        if number.bit_count() == 1 or start == blocks[-1]:
            rows, places, scores = map(np.concatenate, zip(*found, strict=True))
            order = np.lexsort((-scores, rows))
            best = order[np.searchsorted(rows[order], np.arange(len(asked)))[:, None] + np.arange(count)]
            found, bar = [(rows[best].ravel(), places[best].ravel(), scores[best].ravel())], scores[best[:, -1:]]
    return found[0][1].reshape(len(asked), count)
