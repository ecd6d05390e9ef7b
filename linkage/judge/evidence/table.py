"""The evidence table: a row for each pair, and a column for each feature, which is null where that is absent."""

from collections.abc import Iterable
from types import ModuleType

import polars as pl

from linkage.judge.evidence import abstracts, abstracts_read, close_reading, identity, local, subject, titles, whole_row
from linkage.judge.evidence.feature import FIRST_TOPICS, Evidence, Feature
from linkage.judge.evidence.pairs import Pairs


def _defined_in(*modules: ModuleType) -> list[Feature]:
    return [found for module in modules for found in vars(module).values() if isinstance(found, Feature)]


# Quick features need only profiles, so every candidate gets them. Close ones need `ReadPairs`.
QUICK = _defined_in(identity, titles, subject, whole_row, abstracts)
CLOSE = _defined_in(close_reading, abstracts_read)
LOCAL = _defined_in(local)
FEATURES = {feature.name: feature for feature in QUICK + CLOSE + LOCAL}
# The columns of `links`, which the best candidate always gets.
SCORES = [close_reading.title_score, close_reading.criteria_score, close_reading.outcome_score]
# A model of their own gives these, for the best candidate and the declared one.
KINDS = [close_reading.offshoot_chance, close_reading.local_chance]
# MPNet's cosine costs more than all the rest and tells siblings apart no better, so it only gives a hint.
LEARNT_CLOSE = [feature for feature in CLOSE if feature not in (close_reading.meaning, *KINDS)]
_SOME_WORDS = 0.12
_IMPLIED_BY = {"number": "identifier", "name": "acronym", "meaning": "title"}


def evidence_table(pairs: Pairs, features: Iterable[Feature]) -> pl.DataFrame:
    return pl.DataFrame([pl.Series(feature.name, pairs[feature], pl.Float32, nan_to_null=True) for feature in features])


def evidence_rows(table: pl.DataFrame) -> list[Evidence]:
    features = [FEATURES[name] for name in table.columns if name in FEATURES]
    return [
        {feature: value for feature, value in zip(features, row, strict=True) if value is not None}
        for row in table.select(feature.name for feature in features).iter_rows()
    ]


def agreements(evidence: Evidence, most: int | None = None) -> list[str]:
    """Whatever weight the trees gave them. The institution's are never left out: they may be what settled the row."""
    agreeing = [one for one, value in evidence.items() if value >= one.agrees_from]
    topics = [one.topic for one in agreeing if one not in LOCAL]
    if evidence.get(titles.title_cosine, 1) < _SOME_WORDS:  # the reranker can like a bare code or nickname
        topics = [topic for topic in topics if topic != "title"]
    topics = [topic for topic in topics if _IMPLIED_BY.get(topic) not in topics]
    ordered = dict.fromkeys([*(topic for topic in FIRST_TOPICS if topic in topics), *topics])
    return [*ordered][:most] + [one.topic for one in LOCAL if one in agreeing]


def doubts(evidence: Evidence) -> list[str]:
    """What speaks against a pair comes before what only falls short."""
    found = [one for one in FEATURES.values() if one in evidence and one.is_doubtful(evidence[one])]
    return [one.doubt[0] for one in sorted(found, key=lambda one: one.direction) if one.doubt]
