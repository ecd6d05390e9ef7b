"""Evidence from long text and from transformers, for the few candidates that could win."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from linkage.documents.cards import card_of
from linkage.documents.document import Kind
from linkage.judge.differences.finding import Contrast, Sort, contrast
from linkage.judge.evidence import titles as of_titles
from linkage.judge.evidence.criteria import CriteriaAlignment
from linkage.judge.evidence.feature import AGAINST, FOR, feature
from linkage.judge.evidence.full_text import FullText
from linkage.judge.evidence.pairs import Pairs
from linkage.judge.evidence.transformers import Transformers
from linkage.judge.row_kinds import RowKind, shipped_kinds, signs_of
from linkage.outcomes.agreement import OutcomeAlignment
from linkage.profiles.items import Items
from linkage.profiles.term_sets import TermSets
from linkage.text.normalise import fold

READS_DIFFERENTLY = 0.1
_OWN_WORDING = 0.6


class ReadPairs(Pairs):
    """Pairs with the full text of both sides."""

    def __init__(self, pairs: Pairs, texts: Sequence[tuple[FullText, FullText]], transformers: Transformers) -> None:
        super().__init__(*pairs.batches, pairs.rows, pairs.others)
        self.texts, self.transformers = texts, transformers

    def only(self, places: np.ndarray) -> "ReadPairs":
        return ReadPairs(super().only(places), [self.texts[at] for at in places], self.transformers)

    @cached_property
    def contrasts(self) -> list[Contrast]:
        return [contrast(record, study) for record, study in self.texts]

    @cached_property
    def kinds(self) -> list[dict[RowKind, float]]:
        return [shipped_kinds().chances(*signs_of(*two)) for two in self.texts]

    @cached_property
    def record_text(self) -> TermSets:
        return _prose_terms([record for record, _ in self.texts])

    @cached_property
    def study_text(self) -> TermSets:
        return _prose_terms([study for _, study in self.texts])

    def aligned(self, alignments: Sequence[Any], read: Callable[[Any], np.ndarray]) -> np.ndarray:
        """Each alignment's score, or NaN for None. The model reads what all of them ask for in one go."""
        judged = iter(read([pair for one in alignments if one for pair in one.pairs_to_read]))
        return np.array(
            [one.score(np.fromiter(judged, float, len(one.pairs_to_read))) if one else np.nan for one in alignments]
        )


def _prose_terms(texts: Sequence[FullText]) -> TermSets:
    distinct, places = np.unique(np.array([text.long_text for text in texts], object), return_inverse=True)
    stemmed = Items.of(pl.Series(distinct.tolist(), dtype=pl.String)).map(fold).stems()
    return TermSets.of(stemmed.map(lambda stem: texts[0].lexicon.term_of_stem(stem)))[places]


@feature("summary", FOR, "Share of the record's title found in all the study's text", neutral=0.85)
def record_words_in_text(pairs: ReadPairs) -> np.ndarray:
    found = (pairs.in_study | pairs.study_text)[pairs.titles.pair]
    return np.where(pairs.study_text.any, pairs.titles.best(pairs.titles.mine.terms.share_in(found)), np.nan)


@feature("summary", AGAINST, "Rarity of the rarest title word that all the study's text lacks", neutral=0.3)
def rarest_absent_from_text(pairs: ReadPairs) -> np.ndarray:
    absent = pairs.titles.mine.terms - (pairs.in_study | pairs.study_text)[pairs.titles.pair]
    return np.where(pairs.study_text.any, pairs.titles.best(absent.heaviest * pairs.titles.is_main), np.nan)


@feature("summary", FOR, "Share of the record's conditions and treatments in that text", neutral=0.6)
def record_lists_in_text(pairs: ReadPairs) -> np.ndarray:
    listed = pairs.record.listed_diseases | pairs.record.listed_treatments
    return np.where(pairs.study_text.any, listed.share_in(pairs.study.anywhere | pairs.study_text), np.nan)


@feature("summary", FOR, "Share of the study's titles found in all the record's text", neutral=0.8)
def study_words_in_text(pairs: ReadPairs) -> np.ndarray:
    share = pairs.study.title_terms.share_in(pairs.in_record | pairs.record_text)
    return np.where(pairs.record_text.any, share, np.nan)


@feature("contrast", AGAINST, "The two say different things")
def contradictions(pairs: ReadPairs) -> np.ndarray:
    return np.array([len(one.differences) for one in pairs.contrasts])


def _has(pairs: ReadPairs, sort: Sort) -> np.ndarray:
    return np.array([sort in one.sorts for one in pairs.contrasts])


@feature("contrast", AGAINST, "Other words stand in the same place of the titles")
def words_swapped(pairs: ReadPairs) -> np.ndarray:
    return _has(pairs, Sort.SWAP)


@feature("contrast", AGAINST, "One title has a drug more")
def drug_added(pairs: ReadPairs) -> np.ndarray:
    return _has(pairs, Sort.ADDED_DRUG)


@feature("contrast", AGAINST, "Opposite words or other numbers stand beside the same word")
def words_opposed(pairs: ReadPairs) -> np.ndarray:
    return _has(pairs, Sort.OPPOSITE)


@feature("contrast", AGAINST, "The two name other people, settings or routes")
def facet_opposed(pairs: ReadPairs) -> np.ndarray:
    return _has(pairs, Sort.FACET)


@feature("contrast", AGAINST, "Only one says that it is an extension, a sub-study or the like")
def offshoot_unsaid(pairs: ReadPairs) -> np.ndarray:
    return _has(pairs, Sort.OFFSHOOT)


@feature(
    "title",
    FOR,
    "How alike the titles read",
    agrees_from=0.5,
    doubt=("a title that reads differently", READS_DIFFERENTLY),
)
def title_score(pairs: ReadPairs) -> np.ndarray:
    titles = pairs.titles
    closest = zip(titles.mine.folded[titles.closest], titles.theirs.folded[titles.closest], strict=True)
    return titles.of_closest(pairs.transformers.rerank(list(closest)))


@feature("lead", FOR, "Lead over the next best study in how alike the titles read")
def title_score_lead(pairs: ReadPairs) -> np.ndarray:
    return pairs.lead(title_score)


@feature("whole row", FOR, "How alike the whole row and the whole study read", neutral=0.5)
def row_score(pairs: ReadPairs) -> np.ndarray:
    """Only for a list's own wording. Where a title is near a study's, this adds nothing and costs much."""
    is_trial = [record.document.kind == Kind.TRIAL for record, _ in pairs.texts]
    places = np.flatnonzero(
        (pairs.nth_among_rivals(pairs[of_titles.title_cosine], 0) < _OWN_WORDING) & np.array(is_trial, bool)
    )
    scores = np.full(len(pairs), np.nan)
    if len(places):
        scores[places] = pairs.transformers.rerank(
            [(card_of(a.document), card_of(b.document)) for a, b in map(pairs.texts.__getitem__, places.tolist())]
        )
    return scores


@feature("lead", FOR, "Lead over the next best study in how alike the whole row reads")
def row_score_lead(pairs: ReadPairs) -> np.ndarray:
    return pairs.lead(row_score)


@feature("title", FOR, "Likeness of the titles' meaning")
def meaning(pairs: ReadPairs) -> np.ndarray:
    titles = pairs.titles
    mine, theirs = (
        pairs.transformers.encoder.run(side.folded[titles.closest].to_list()) for side in (titles.mine, titles.theirs)
    )
    return titles.of_closest((mine * theirs).sum(1))


@feature(
    "criteria",
    FOR,
    "Agreement of the criteria, item by item",
    neutral=0.5,
    agrees_from=0.5,
    doubt=("different criteria", 0.2),
)
def criteria_score(pairs: ReadPairs) -> np.ndarray:
    alignments = [
        CriteriaAlignment(a.criteria, b.criteria) if a.criteria and b.criteria else None for a, b in pairs.texts
    ]
    return pairs.aligned(alignments, pairs.transformers.rerank)


@feature("outcomes", FOR, "Agreement of the aligned outcomes", neutral=0.3, agrees_from=0.6)
def outcome_score(pairs: ReadPairs) -> np.ndarray:
    alignments = [
        OutcomeAlignment(a.outcomes, b.outcomes) if a.outcomes and b.outcomes else None for a, b in pairs.texts
    ]
    return pairs.aligned(alignments, pairs.transformers.outcomes.score_pairs)


@feature("kind", AGAINST, "The chance that the row is an offshoot of this study, such as a sub-study")
def offshoot_chance(pairs: ReadPairs) -> np.ndarray:
    return _chance_of(pairs, RowKind.OFFSHOOT)


@feature("kind", AGAINST, "The chance that the row is a local project, such as a chart review")
def local_chance(pairs: ReadPairs) -> np.ndarray:
    return _chance_of(pairs, RowKind.LOCAL)


def _chance_of(pairs: ReadPairs, kind: RowKind) -> np.ndarray:
    is_paper = [record.document.kind == Kind.PAPER for record, _ in pairs.texts]
    return np.where(is_paper, np.nan, [chances[kind] for chances in pairs.kinds])
