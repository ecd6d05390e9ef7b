"""Which rows a few edits to the registry could decide differently. The others keep their scores."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import logit

from linkage.candidates.search import find_candidates
from linkage.evidence.comparison import compare
from linkage.ranking.candidate import Candidate
from linkage.ranking.cascade import IS_DECLARED, shortlist
from linkage.ranking.model import Thresholds
from linkage.ranking.ranker import Ranker, probabilities
from linkage.records.record import Record
from linkage.registry.reader import Registry

# Any edit moves every word's rarity a little, and so every score. In log-odds.
_DRIFT = 0.3


class Earlier(NamedTuple):
    """A row's stored candidates, all that its searches `found`, and the studies that were `edited` since."""

    candidates: list[Candidate]
    found: set[str]
    edited: set[str]

    @property
    def shortlisted(self) -> set[str]:
        return {one.nct_id for one in self.candidates if one.score is not None}

    def is_shaken(self, thresholds: Thresholds) -> bool:
        """One of its likely studies was edited, or it stands near a threshold."""
        chances = probabilities(np.array([one.score for one in self.candidates if one.score is not None]))
        tests = [(chances.max(initial=0), thresholds.link), (chances.sum(), thresholds.no_match)]
        tests += [(one.id_chance, thresholds.confirm) for one in self.candidates if one.id_chance]
        is_near = any(abs(logit(chance) - logit(threshold)) < _DRIFT for chance, threshold in tests)
        return is_near or not self.edited.isdisjoint(self.shortlisted)


def challenged(
    records: Sequence[Record],
    earlier: Mapping[str, Earlier],
    registry: Registry,
    nearest: dict[str, list[str]],
    screen: Ranker,
) -> set[str]:
    """The keys of the rows whose shortlist would change. Only new and edited hits are screened, beside the old one."""
    before = [earlier[record.key] for record in records]
    shortlists = [one.shortlisted for one in before]
    hits = find_candidates(records, registry, nearest)
    pairs = hits.select("row", "nct_id").rows()
    hits = hits.with_columns(
        was_listed=pl.Series([n in shortlists[row] for row, n in pairs], dtype=pl.Boolean),
        is_new=pl.Series([n in before[row].edited or n not in before[row].found for row, n in pairs], dtype=pl.Boolean),
    )
    still_found = np.bincount(hits.filter("was_listed")["row"].to_numpy(), minlength=len(records))
    rows = {row for row, listed in enumerate(shortlists) if still_found[row] < len(listed)}
    is_challenger = (pl.col("is_new") | pl.col("is_nearest") | IS_DECLARED) & ~pl.col("was_listed")
    contest = hits.filter(is_challenger.any().over("row") & (is_challenger | pl.col("was_listed")))
    if contest.height:
        table = compare([record.trial for record in records], contest, registry).table
        rows.update(shortlist(table.with_columns(screened=screen.scores(table))).filter(~pl.col("was_listed"))["row"])
    return {records[row].key for row in rows}
