"""A batch of pairs of profiles, and the steps of comparing them that several features share."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import polars as pl

from linkage.judge.evidence.feature import Feature
from linkage.profiles.profile import ProfileBatch, Profiles, Titles
from linkage.profiles.term_sets import TermSets
from linkage.profiles.term_vectors import nearest_cosines

_ENOUGH_CREDIT = 0.66


class Pairs:
    """`rows` and `others` give each pair's place in the two batches. A row's pairs lie together, and are rivals.

    The two sides are called record and study, though either may be any profile.
    """

    def __init__(self, records: ProfileBatch, studies: ProfileBatch, rows: np.ndarray, others: np.ndarray) -> None:
        self.batches, self.rows, self.others = (records, studies), rows, others
        self.record, self.study = records.profiles[rows], studies.profiles[others]
        self.abstracts = records.abstracts
        self._values: dict[Feature, np.ndarray] = {}

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, feature: Feature) -> np.ndarray:
        if feature not in self._values:
            self._values[feature] = np.asarray(feature.compute(self), float)
        return self._values[feature]

    def only(self, places: np.ndarray) -> "Pairs":
        return Pairs(*self.batches, self.rows[places], self.others[places])

    @cached_property
    def told_in_study(self) -> TermSets:
        """The record's terms that the study has: as they are, abbreviated, spelt out or nearly so."""
        return _found(self.record.told, self.batches[0].stand_ins, self.study)

    @cached_property
    def told_in_record(self) -> TermSets:
        return _found(self.study.told, self.batches[1].stand_ins, self.record)

    @cached_property
    def in_study(self) -> TermSets:
        return self.record.title_terms & self.told_in_study

    @cached_property
    def in_record(self) -> TermSets:
        return self.study.title_terms & self.told_in_record

    @cached_property
    def unexplained(self) -> tuple[TermSets, TermSets]:
        """Each side's terms that the other lacks. One weighs less, the nearer the other side comes in meaning."""
        mine, theirs = self.record.meant, self.study.meant
        cosines = nearest_cosines(mine, theirs, self.rows, (self.batches[0].term_vectors, self.batches[1].term_vectors))
        left = [
            side.with_weights(side.matrix.data * (1 - near.clip(0, 1)))
            for side, near in zip((mine, theirs), cosines, strict=True)
        ]
        return left[0] - self.told_in_study, left[1] - self.told_in_record

    @cached_property
    def stressed(self) -> TermSets:
        return self.abstracts.stressed[self.rows]

    @cached_property
    def titles(self) -> "TitlePairs":
        return TitlePairs(self)

    def nth_among_rivals(self, values: np.ndarray, place: int) -> np.ndarray:
        """For each pair, the value that comes `place` after the highest of its row. NaN if there are too few."""
        ranked = pl.col("value").fill_nan(None).sort(descending=True, nulls_last=True).get(place, null_on_oob=True)
        return pl.DataFrame({"row": self.rows, "value": values}).select(ranked.over("row")).to_series().to_numpy()

    def lead(self, feature: Feature) -> np.ndarray:
        """Over the best other candidate of the same row."""
        first, second = (self.nth_among_rivals(self[feature], place) for place in (0, 1))
        return self[feature] - np.where(self[feature] == first, second, first)

    def rivals_reaching(self, values: np.ndarray, margin: float) -> np.ndarray:
        """How many other candidates of the same row come within `margin` of each pair's value, or pass it."""
        spaced = self.rows * (np.ptp(values) + 2 * margin + 1) + values
        ends = np.searchsorted(self.rows, self.rows, "right")
        return np.asarray(ends - np.searchsorted(np.sort(spaced), spaced - margin) - 1)

    def shared_out(self, terms: TermSets) -> np.ndarray:
        """Each pair's total, when a term's weight is divided among the rivals that have it."""
        found = terms.entries()
        rivals_with = found.with_columns(row=self.rows[found["row"].to_numpy()]).select(pl.len().over("row", "term"))
        return terms.total(found["weight"].to_numpy() / rivals_with.to_series().to_numpy())

    def best_likeness(self, mine: pl.Series, theirs: pl.Series, likeness: Callable[[str, str], float]) -> np.ndarray:
        """Of any item of one side's list to any of the other's. NaN where a list is empty."""
        both = pl.DataFrame({"mine": mine, "theirs": theirs}).with_row_index("pair")
        both = both.explode("mine").drop_nulls().explode("theirs").drop_nulls()
        distinct = both.select("mine", "theirs").unique()
        scores = pl.Series([likeness(*two) for two in distinct.iter_rows()], dtype=pl.Float64)
        scored = both.join(distinct.with_columns(score=scores), ["mine", "theirs"])
        return _highest(scored["score"].to_numpy(), scored["pair"].to_numpy(), len(self))


class TitlePairs:
    """Each of a record's titles beside each of a study's. Evidence is NaN for a pair that has none."""

    def __init__(self, pairs: Pairs) -> None:
        counts = pairs.record.title_count * pairs.study.title_count
        self.pair, self._pair_count = np.repeat(np.arange(len(pairs)), counts), len(pairs)
        place = np.arange(len(self.pair)) - (np.cumsum(counts) - counts)[self.pair]
        mine, theirs = np.divmod(place, pairs.study.title_count[self.pair])
        self.mine: Titles = pairs.batches[0].titles[pairs.record.first_title[self.pair] + mine]
        self.theirs: Titles = pairs.batches[1].titles[pairs.study.first_title[self.pair] + theirs]
        self.is_main = mine == 0
        shared = (self.mine.terms & self.theirs.terms).squared_weight
        self.cosines = shared / np.sqrt(self.mine.terms.squared_weight * self.theirs.terms.squared_weight)
        by_likeness = np.lexsort((-self.cosines.round(6), self.pair))
        self.closest = by_likeness[np.unique(self.pair, return_index=True)[1]]

    def best(self, values: np.ndarray) -> np.ndarray:
        return _highest(values, self.pair, self._pair_count)

    def of_closest(self, values: np.ndarray) -> np.ndarray:
        """`values` has one for each pair of titles, or one for each of the closest."""
        chosen = values[self.closest] if len(values) == len(self.pair) else values
        return _highest(chosen, self.pair[self.closest], self._pair_count)

    def where_titled(self, values: np.ndarray) -> np.ndarray:
        return self.best(values[self.pair])


def _highest(values: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
    found = np.full(count, np.nan)
    np.fmax.at(found, places, values.astype(float))
    return found


def _found(terms: TermSets, stand_ins: pl.DataFrame, other: Profiles) -> TermSets:
    plain = terms & (other.anywhere | other.spellable)
    rest = terms - plain
    options = rest.entries().with_row_index("entry").join(stand_ins, "term")
    is_met = (other.anywhere | other.fragments).has(options["row"].to_numpy(), options["stand_in"].to_numpy())
    credits = options.filter(is_met).group_by("entry", "way").agg(pl.sum("credit"))
    is_found = np.zeros(rest.count.sum(), bool)
    is_found[credits.filter(pl.col("credit") >= _ENOUGH_CREDIT)["entry"].to_numpy()] = True
    return plain | rest.where(is_found)
