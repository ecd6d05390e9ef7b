"""Gathering each record's candidates from the three searches."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import polars as pl

from linkage.documents.record import Record
from linkage.models.cache import CachedModel
from linkage.profiles.reading import profiles_of
from linkage.registries.reader import Registry
from linkage.search.blend import search_documents
from linkage.search.by_identifier import IdentifierSearch
from linkage.search.semantic import SemanticIndex
from linkage.text.normalise import fold

_SEMANTIC_HITS = 10
# `declared_as` is the record's own NCT ID, if that leads to the study. `is_nearest` marks the nearest in meaning.
CANDIDATES: dict[str, Any] = {
    "row": pl.Int64,
    "nct_id": pl.String,
    "sources": pl.List(pl.String),
    "declared_as": pl.String,
    "is_nearest": pl.Boolean,
}


class FoundBy(StrEnum):
    DECLARED = "declared"
    IDENTIFIER = "identifier"
    LEXICAL = "lexical"
    SEMANTIC = "semantic"


def nearest_in_meaning(records: Sequence[Record], index: SemanticIndex, encoder: CachedModel) -> dict[str, list[str]]:
    """By record key. The whole list is searched first, so that the graph has left memory before the rest begins."""
    titles = {record.key: fold(record.document.title) for record in records if record.document.title}
    if not (titles and index.version):
        return {}
    hits = index.search(encoder.run(list(titles.values())), _SEMANTIC_HITS)
    index.release()
    return dict(zip(titles, hits, strict=True))


def find_candidates(records: Sequence[Record], registry: Registry, nearest: dict[str, list[str]]) -> pl.DataFrame:
    """A row of CANDIDATES for each pair, in order of `row`, which is the record's place in `records`."""
    documents = [record.document for record in records]
    profiles, pairs = profiles_of(documents), []
    identifiers = IdentifierSearch(registry, records, profiles)
    for row, (record, blended) in enumerate(zip(records, search_documents(documents, profiles, registry), strict=True)):
        declared_as, by_transformer = identifiers.declared(record), nearest.get(record.key, [])
        hits = {
            FoundBy.DECLARED: set(declared_as),
            FoundBy.IDENTIFIER: set(identifiers.by_other_identifiers(row, record)),
            FoundBy.LEXICAL: {hit.nct_id for hit in blended if hit.by_words},
            FoundBy.SEMANTIC: {*by_transformer, *(hit.nct_id for hit in blended if hit.by_meaning)},
        }
        closest = by_transformer[:1] + [hit.nct_id for hit in blended if hit.is_nearest]
        for nct_id in sorted(set().union(*hits.values())):
            sources = " ".join(source for source, found in hits.items() if nct_id in found)
            pairs.append((row, nct_id, sources, declared_as.get(nct_id), nct_id in closest))
    found = pl.DataFrame(pairs, CANDIDATES | {"sources": pl.String}, orient="row")
    return found.with_columns(pl.col("sources").str.split(" "))
