"""Labelled records, and the evidence on their candidates as one table."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from linkage.documents.record import Record
from linkage.judge.cascade import shortlist
from linkage.judge.evidence.comparison import Comparison, StudySource, compare
from linkage.judge.evidence.table import LEARNT_CLOSE, evidence_table
from linkage.judge.evidence.transformers import Transformers
from linkage.judge.ranker import Ranker
from linkage.links.linker import Linker
from linkage.progress import in_batches
from linkage.search.search import CANDIDATES, find_candidates
from linkage.text.normalise import digest_number

FOLDS = 5
_ROWS_AT_ONCE = 1_000
_WEIGHT_WITHOUT_ANSWER, _WEIGHT_OF_STRANGERS = 0.5, 0.75
_ONE_STRANGER_IN, _CANDIDATES_OF_STRANGERS = 10, 10
ROW = pl.col("row")
IS_RIVAL_OF_ANSWER = ~pl.col("is_answer") & pl.col("is_answer").any().over(ROW)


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

    def without_answer(self) -> "Example":
        """As it would be if its trial were not registered, while the siblings are."""
        return replace(self, answer=None, weight=_WEIGHT_WITHOUT_ANSWER * self.weight)

    @property
    def source(self) -> str:
        """Equal for examples that are likely to come from one collection."""
        return f"{self.weight} {self.record.document.kind} {bool(self.record.document.sponsor)}"


@dataclass(frozen=True)
class ExampleTable:
    """`table` has a row for each candidate, with its evidence, and its example's place, `fold`, `weight` and `kind`."""

    examples: Sequence[Example]
    table: pl.DataFrame
    source: StudySource

    def without_answers(self) -> "ExampleTable":
        return weigh(
            [one.without_answer() for one in self.examples], self.table.filter(IS_RIVAL_OF_ANSWER), self.source
        )

    def with_strangers(self) -> "ExampleTable":
        """Some examples again, each beside another's candidates. Trees cannot guess what sharing nothing is worth."""
        count, step = len(self.examples), _ONE_STRANGER_IN
        strangers = [replace(one, answer=None, weight=_WEIGHT_OF_STRANGERS) for one in self.examples[::-1][::step]]
        theirs = self.table.filter(ROW % step == 0, pl.int_range(pl.len()).over(ROW) < _CANDIDATES_OF_STRANGERS)
        added = weigh(strangers, theirs.with_columns(ROW // step), self.source).table.with_columns(ROW + count)
        return ExampleTable([*self.examples, *strangers], pl.concat([self.table, added]), self.source)

    def read_closely(self, screen_of_fold: Callable[[int], Ranker], transformers: Transformers) -> pl.DataFrame:
        """The shortlists, with all their evidence."""
        listed = shortlist(scored_by_fold(self.table, screen_of_fold, "screened"))
        read = [
            evidence_table(comparison.with_full_text(np.arange(len(comparison.table)), transformers), LEARNT_CLOSE)
            for comparison in _comparisons(self.examples, listed, self.source)
        ]
        return listed.hstack(pl.concat(read))


def search_and_weigh(examples: Sequence[Example], linker: Linker) -> ExampleTable:
    records = [replace(one.record, key=str(row)) for row, one in enumerate(examples)]
    nearest, found = linker.nearest(records), []
    for rows in in_batches("Searching", range(len(records)), _ROWS_AT_ONCE):
        found.append(
            find_candidates(records[rows[0] : rows[-1] + 1], linker.registry, nearest).with_columns(ROW + rows[0])
        )
    return weigh(examples, pl.concat(found), linker.registry)


def weigh(examples: Sequence[Example], candidates: pl.DataFrame, source: StudySource) -> ExampleTable:
    table = pl.concat(comparison.table for comparison in _comparisons(examples, candidates, source))
    labels = pl.DataFrame(
        [(one.answer or "none", one.fold, one.weight, str(one.record.document.kind)) for one in examples],
        ["answer", "fold", "weight", "kind"],
        orient="row",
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
        yield compare([examples[row].record.document for row in rows], own.with_columns(ROW - rows[0]), source)
