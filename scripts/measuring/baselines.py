"""Single methods over titles, to set the product's figures against."""

from collections.abc import Iterator, Sequence

import numpy as np
from rapidfuzz import fuzz, process
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

from linkage.evaluation.metrics import Scored
from linkage.registries.reader import Registry
from linkage.text.normalise import fold
from linkage.text.words import stems
from linkage.training.examples import Example

_ROWS_AT_ONCE = 50
_BM25_K, _BM25_B = 1.2, 0.75


def baselines(registry: Registry, examples: Sequence[Example]) -> dict[str, list[Scored]]:
    nct_ids, titles = registry.query("SELECT nct_id, unnest(titles) FROM profiles ORDER BY ALL").to_pydict().values()
    queries = [fold(one.record.title) for one in examples]
    methods = {
        "rapidfuzz `token_sort_ratio`": _token_sort,
        "BM25 over stems": _bm25,
        "TF-IDF over runs of four letters": _letter_runs,
    }
    results = {}
    for name, method in methods.items():
        best = [(nct_ids[row.argmax()], float(row.max())) for scores in method(queries, titles) for row in scores]
        results[name] = [Scored(one.answer, "", *top, False) for one, top in zip(examples, best, strict=True)]
    return results


def _token_sort(queries: Sequence[str], titles: Sequence[str]) -> Iterator[np.ndarray]:
    queries, titles = ([" ".join(sorted(text.split())) for text in texts] for texts in (queries, titles))
    for start in range(0, len(queries), _ROWS_AT_ONCE):
        yield process.cdist(queries[start : start + _ROWS_AT_ONCE], titles, scorer=fuzz.ratio, workers=-1)


def _bm25(queries: Sequence[str], titles: Sequence[str]) -> Iterator[np.ndarray]:
    vectoriser = CountVectorizer(analyzer=stems, dtype=np.float32)
    counts = vectoriser.fit_transform(titles).tocoo()
    lengths, holders = np.bincount(counts.row, counts.data), np.bincount(counts.col)
    rarity = np.log(1 + (len(titles) - holders + 0.5) / (holders + 0.5))
    damping = _BM25_K * (1 - _BM25_B + _BM25_B * lengths / lengths.mean())
    counts.data = rarity[counts.col] * counts.data * (_BM25_K + 1) / (counts.data + damping[counts.row])
    return _products(vectoriser.transform(queries).sign(), counts)


def _letter_runs(queries: Sequence[str], titles: Sequence[str]) -> Iterator[np.ndarray]:
    vectoriser = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4), sublinear_tf=True, dtype=np.float32)
    weights = vectoriser.fit_transform(titles)
    return _products(vectoriser.transform(queries), weights)


def _products(queries: sparse.csr_matrix, titles: sparse.spmatrix) -> Iterator[np.ndarray]:
    by_term = titles.T.tocsr()
    for start in range(0, queries.shape[0], _ROWS_AT_ONCE):
        yield (queries[start : start + _ROWS_AT_ONCE] @ by_term).toarray()
