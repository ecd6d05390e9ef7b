"""Labelled records, and the evidence on their candidates as one table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkage.candidates.search import CANDIDATES, find_candidates, nearest_in_meaning
from linkage.engine import Engine
from linkage.evidence.comparison import Comparison, StudySource, compare
from linkage.evidence.readers import Readers
from linkage.evidence.table import CLOSE_FOR_PAPERS, LEARNT_CLOSE, evidence_table
from linkage.progress import in_batches
from linkage.ranking.cascade import shortlist
from linkage.ranking.ranker import Ranker
from linkage.records.record import Record
from linkage.text.normalise import digest_number

FOLDS = 5
_ROWS_AT_ONCE = 1_000
_WEIGHT_WITHOUT_ANSWER = 0.5
ROW = pl.col("row")


@dataclass(frozen=True)
class Example:
    """Records of one `group` are about one trial, and stay in one fold."""

    record: Record
    answer: str | None
    group: str
    weight: float = 1.0

    @property
    def fold(self) -> int:
        return digest_number(self.group) % FOLDS


@dataclass(frozen=True)
class ExampleTable:
    """`table` has a row for each candidate, with its evidence, and its example's place, `fold` and `weight`."""

    examples: Sequence[Example]
    table: pl.DataFrame
    source: StudySource

    def without_answers(self) -> "ExampleTable":
        """The examples as they would be if their trials were not registered, while the siblings are."""
        examples = [replace(one, answer=None, weight=_WEIGHT_WITHOUT_ANSWER * one.weight) for one in self.examples]
        return weigh(
            examples, self.table.filter(~pl.col("is_answer") & pl.col("is_answer").any().over(ROW)), self.source
        )

    def read_closely(self, screen_of_fold: Callable[[int], Ranker], readers: Readers) -> pl.DataFrame:
        """The shortlists, with all their evidence."""
        listed = shortlist(scored_by_fold(self.table, screen_of_fold, "screened"))
        kinds = LEARNT_CLOSE + CLOSE_FOR_PAPERS * any(one.record.trial.is_paper for one in self.examples)
        read = [
            evidence_table(comparison.with_full_text(np.arange(len(comparison.table)), readers), kinds)
            for comparison in _comparisons(self.examples, listed, self.source)
        ]
        return listed.hstack(pl.concat(read))


def search_and_weigh(examples: Sequence[Example], engine: Engine) -> ExampleTable:
    records = [replace(one.record, key=str(row)) for row, one in enumerate(examples)]
    nearest = nearest_in_meaning(records, engine.index, engine.readers.encoder)
    return weigh(examples, find_candidates(records, engine.registry, nearest), engine.registry)


def weigh(examples: Sequence[Example], candidates: pl.DataFrame, source: StudySource) -> ExampleTable:
    table = pl.concat(comparison.table for comparison in _comparisons(examples, candidates, source))
    labels = pl.DataFrame(
        [(one.answer or "none", one.fold, one.weight) for one in examples], ["answer", "fold", "weight"], orient="row"
    )[candidates["row"]]
    # A study with fields hidden has more after its ID.
    is_answer = pl.col("nct_id").str.starts_with(pl.col("answer"))
    return ExampleTable(examples, table.hstack(labels).with_columns(candidates["row"], is_answer=is_answer), source)


def scored_by_fold(table: pl.DataFrame, ranker_of_fold: Callable[[int], Ranker], column: str) -> pl.DataFrame:
    scores = np.zeros(len(table))
    for fold in table["fold"].unique():
        own = table["fold"] == fold
        scores[own.to_numpy()] = ranker_of_fold(fold).scores(table.filter(own))
    return table.with_columns(pl.Series(column, scores))


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """One table, in which the rows of each are numbered apart."""
    step = max(table.select(ROW.max()).item() or 0 for table in tables) + 1
    return pl.concat(table.with_columns(ROW + at * step) for at, table in enumerate(tables))


def _comparisons(examples: Sequence[Example], candidates: pl.DataFrame, source: StudySource) -> Iterator[Comparison]:
    for rows in in_batches("Weighing examples", range(len(examples)), _ROWS_AT_ONCE):
        own = candidates.filter(ROW.is_between(rows[0], rows[-1])).select(list(CANDIDATES))
        yield compare([examples[row].record.trial for row in rows], own.with_columns(ROW - rows[0]), source)
