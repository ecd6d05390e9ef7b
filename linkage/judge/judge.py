"""The judge. Linking, the check of IDs, grouping and the following of decisions ask it, and nothing else."""

from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from linkage.documents.document import Document
from linkage.documents.lexicon import Lexicon
from linkage.judge import cascade
from linkage.judge.candidate import Candidate
from linkage.judge.differences.finding import Difference, contrast
from linkage.judge.differences.statement import Statement
from linkage.judge.differences.usage import telling_terms
from linkage.judge.evidence import identity, titles
from linkage.judge.evidence.comparison import Comparison
from linkage.judge.evidence.pairs import Pairs
from linkage.judge.evidence.table import QUICK, agreements, evidence_rows, evidence_table
from linkage.judge.evidence.transformers import Transformers
from linkage.judge.model import JudgeModel
from linkage.judge.reports import Reports, agreed_in, shipped_reports
from linkage.judge.siblings import protocol_numbers
from linkage.profiles.profile import weigh_profiles
from linkage.progress import in_batches
from linkage.text.language import is_foreign
from linkage.text.respelling import in_like_words, without_likes
from linkage.text.vocabulary import FILLER
from linkage.text.words import stem, words

# Two rows have no rivals to lead, and a number that they share is weighed apart.
_OF_RIVALS = [
    f
    for f in QUICK
    if f.topic == "lead" or f in (identity.identifier_shared, identity.identifier_quoted, identity.number_resembles)
]
_SHARES_SOME_WORDS, _SHARES_MOST_WORDS = 0.2, 0.6
# In log-odds. Some grants look like protocol numbers, so one can only tip a pair that is likely without it.
_PROTOCOL_NUMBER_WORTH = 1.3
_PAIRS_AT_ONCE = 20_000
_RELATED = 0.2
# A decision must not lapse because the registry's vocabulary changed overnight.
_NO_REGISTRY = Lexicon(1, {}, {}, {}, {})


class Judgement(NamedTuple):
    """On two rows: the chance that they are one trial, and what agrees."""

    chance: float
    agreements: list[str]


class Judge:
    def __init__(self, model: JudgeModel, lexicon: Lexicon) -> None:
        self.model, self.lexicon = model, lexicon
        self._statement = cache(lambda document: Statement(document, lexicon))
        self.difference = cache(self._difference)

    def rank(
        self, comparison: Comparison, transformers: Transformers, rejected: Sequence[Collection[str]]
    ) -> list[list[Candidate]]:
        """Which of its candidates each document is, if any."""
        return cascade.rank(comparison, self.model, transformers, rejected)

    def compare(
        self, documents: Sequence[Document], profiles: pl.DataFrame, pairs: Sequence[tuple[int, int]], least: float
    ) -> Iterator[tuple[int, int, Judgement]]:
        """Whether two documents are one trial, for the `pairs` of places whose chance is `least` or more."""
        batch, protocols = weigh_profiles(profiles, self.lexicon, {}), list(map(protocol_numbers, documents))
        for some in in_batches("Comparing rows", pairs, _PAIRS_AT_ONCE):
            near = Pairs(batch, batch, *np.array(some).T)
            near = near.only(np.flatnonzero(near[titles.title_cosine] >= _SHARES_SOME_WORDS))
            if not len(near):
                continue
            ways = [alone(evidence_table(way, QUICK)) for way in (near, Pairs(batch, batch, near.others, near.rows))]
            are_alike = near[titles.title_cosine] >= _SHARES_MOST_WORDS
            shares = are_alike & [
                bool(protocols[a] & protocols[b]) for a, b in zip(near.rows, near.others, strict=True)
            ]
            chances = expit(sum(map(self.model.screen.scores, ways)) / 2 + _PROTOCOL_NUMBER_WORTH * shares)
            kept = np.flatnonzero(chances >= least)
            for at, evidence in zip(kept, evidence_rows(ways[0][kept]), strict=True):
                agreed = ["title"] * int(are_alike[at]) + ["protocol number"] * int(shares[at]) + agreements(evidence)
                yield near.rows[at], near.others[at], Judgement(round(float(chances[at]), 4), agreed)

    def compare_reports(self, papers: Sequence[Document], least: float) -> Iterator[tuple[int, int, Judgement]]:
        """The same for papers with bylines, among which it finds the likely pairs itself."""
        reports = Reports(papers)
        pairs = reports.likely_pairs()
        evidence = reports.evidence(pairs)
        kept = np.flatnonzero((chances := shipped_reports().chances(evidence)) >= least)
        for at, found in zip(kept, evidence[kept].iter_rows(named=True), strict=True):
            yield pairs[at, 0], pairs[at, 1], Judgement(round(float(chances[at]), 4), agreed_in(found))

    def are_unrelated(self, one: Document, other: Document) -> bool:
        """Next to nothing of either title is anywhere in the other document."""
        if one.title == other.title or not all(each.title and not is_foreign(each.title) for each in (one, other)):
            return False
        mine, theirs = self._statement(one), self._statement(other)
        return not (_is_partly_in(mine, theirs) or _is_partly_in(theirs, mine))

    def _difference(self, one: Document, other: Document) -> Difference | None:
        """The first of those that `rank` would find, with either in the study's place."""
        if is_foreign(one.title) or is_foreign(other.title):
            return None
        mine, theirs = self._statement(one), self._statement(other)
        back = (Difference(*found[::-1]) for found in contrast(theirs, mine).differences)
        return next(chain(contrast(mine, theirs).differences, back), None)


def alone(table: pl.DataFrame) -> pl.DataFrame:
    """The quick evidence as it is for pairs that are each judged by themselves."""
    return table.with_columns(pl.lit(None, pl.Float32).alias(feature.name) for feature in _OF_RIVALS)


def is_another_trial(old_title: str, new_title: str) -> bool:
    """Of an edited row. Mended spelling, whole words or a few more leave it the same; a swapped word does not."""
    if old_title == new_title:
        return False
    old_title, new_title = in_like_words(old_title, new_title)
    old, new = ({word for word in words(title) if stem(word) not in FILLER} for title in (old_title, new_title))
    lost, gained = without_likes(old, new), without_likes(new, old)
    return (
        bool(lost and gained)
        or 2 * len(lost) > len(old)
        or 2 * len(gained) > len(new)
        or any(len(word) == 1 for word in lost | gained)
        or bool(contrast(*(Statement(Document(title=t), _NO_REGISTRY) for t in (old_title, new_title))).differences)
    )


def _is_partly_in(mine: Statement, theirs: Statement) -> bool:
    telling = telling_terms(mine.title_terms)
    enough = _RELATED * len(telling)
    return len(telling & theirs.terms) >= enough or len(telling & {*theirs.terms, *theirs.prose}) >= enough
