"""The evidence table: a row for each pair, and a column for each kind, which is null where the kind is absent."""

from collections.abc import Iterable
from types import ModuleType

import polars as pl

from linkage.evidence import abstracts, abstracts_read, close_reading, identity, local, subject, titles
from linkage.evidence.kind import Evidence, Kind
from linkage.evidence.pairs import Pairs


def _defined_in(*modules: ModuleType) -> list[Kind]:
    return [found for module in modules for found in vars(module).values() if isinstance(found, Kind)]


# Quick kinds need only profiles, so every candidate gets them. Close ones need `ReadPairs`.
QUICK = _defined_in(titles, subject, identity)
CLOSE = _defined_in(close_reading)
LOCAL = _defined_in(local)
# Papers get these as well.
QUICK_FOR_PAPERS, CLOSE_FOR_PAPERS = _defined_in(abstracts), _defined_in(abstracts_read)
KINDS = {kind.name: kind for kind in QUICK + CLOSE + LOCAL + QUICK_FOR_PAPERS + CLOSE_FOR_PAPERS}
# The columns of `links`, which the best candidate always gets.
SCORES = [close_reading.title_score, close_reading.criteria_score, close_reading.outcome_score]
# MPNet's cosine costs more than all the rest and tells siblings apart no better. Only models of format 1 use it.
LEARNT_CLOSE = [kind for kind in CLOSE if kind not in (close_reading.meaning, close_reading.meaning_lead)]


def evidence_table(pairs: Pairs, kinds: Iterable[Kind]) -> pl.DataFrame:
    return pl.DataFrame([pl.Series(kind.name, pairs[kind], pl.Float32, nan_to_null=True) for kind in kinds])


def evidence_rows(table: pl.DataFrame) -> list[Evidence]:
    kinds = [KINDS[name] for name in table.columns if name in KINDS]
    return [
        {kind: value for kind, value in zip(kinds, row, strict=True) if value is not None}
        for row in table.select(kind.name for kind in kinds).iter_rows()
    ]
