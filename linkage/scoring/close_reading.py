"""Evidence from transformers and long text, for the few candidates that could win."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from linkage.models.cache import CachedModel
from linkage.models.runtime import Transformer
from linkage.models.spec import ModelSpec
from linkage.outcomes.agreement import OutcomeAlignment
from linkage.outcomes.items import Listed, outcomes_of_study, outcomes_of_trial
from linkage.outcomes.scorer import OutcomeScorer
from linkage.records.record import Trial
from linkage.registry.study import Study
from linkage.scoring.criteria import CriteriaAlignment, Item, criteria_items
from linkage.scoring.evidence import Evidence
from linkage.scoring.profile import Profile
from linkage.scoring.quick import add_lead, closest_titles, found_terms, share
from linkage.settings import Models
from linkage.text.normalise import digest
from linkage.weights import RERANKER_ADAPTER

_MOST_CHARACTERS = 6_000


class Readers:
    """The three transformers. None is loaded until it has something new to read."""

    def __init__(self, models: Models, cache: Path | None) -> None:
        def cached(source: str, kind: Any, label: str) -> CachedModel:
            return CachedModel(Transformer(ModelSpec(source, kind), models.device), cache, label)

        self.encoder = cached(models.encoder, "encoder", "Encoding titles")
        self.reranker = cached(models.reranker or str(RERANKER_ADAPTER), "pair", "Reranking")
        self.outcomes = OutcomeScorer(models, cache)

    @property
    def identity(self) -> str:
        return digest(self.encoder.model.identity, self.reranker.model.identity, self.outcomes.identity)

    def judge(self, pairs: Sequence[tuple[str, str]]) -> np.ndarray:
        return 1 / (1 + np.exp(-self.reranker.run(pairs)[:, 0].astype(float)))


@dataclass
class Side:
    """A record or a study with its long text, which is parsed when first needed."""

    profile: Profile
    source: Trial | Study

    @cached_property
    def criteria(self) -> list[Item]:
        return criteria_items(self.source.criteria or "", self.profile.lexicon)

    @cached_property
    def outcomes(self) -> list[Listed]:
        return outcomes_of_trial(self.source) if isinstance(self.source, Trial) else outcomes_of_study(self.source)

    @cached_property
    def text_terms(self) -> set[str]:
        source = self.source
        if isinstance(source, Trial):
            parts = [source.summary, source.primary_outcomes, source.criteria[: _MOST_CHARACTERS // 3]]
        else:
            measures = " ; ".join(outcome["measure"] for outcome in source.outcomes if outcome["role"] == "primary")
            parts = [source.summary or "", measures, (source.criteria or "")[: _MOST_CHARACTERS // 3]]
        return {term for part in parts for term in self.profile.lexicon.terms(part[:_MOST_CHARACTERS])}


def close_evidence(readers: Readers, rows: Sequence[tuple[Side, Sequence[Side]]]) -> list[list[Evidence]]:
    """For each record, the further evidence on each of its shortlisted studies. Models read all rows in one go."""
    pairs = [(record, study) for record, studies in rows for study in studies]
    evidence = [_compare_text(*pair) for pair in pairs]
    titled = [
        (each, a.profile, b.profile)
        for each, (a, b) in zip(evidence, pairs, strict=True)
        if a.profile.titles and b.profile.titles
    ]
    _read_titles(readers, titled)
    criteria = [
        (each, CriteriaAlignment(a.criteria, b.criteria))
        for each, (a, b) in zip(evidence, pairs, strict=True)
        if a.criteria and b.criteria
    ]
    _read_alignments("criteria_score", criteria, readers.judge)
    outcomes = [
        (each, OutcomeAlignment(a.outcomes, b.outcomes))
        for each, (a, b) in zip(evidence, pairs, strict=True)
        if a.outcomes and b.outcomes
    ]
    _read_alignments("outcome_score", outcomes, readers.outcomes.score_pairs)
    by_row = _regrouped(evidence, [len(studies) for _, studies in rows])
    for row in by_row:
        add_read_leads(row)
    return by_row


def add_read_leads(row: Sequence[Evidence]) -> None:
    add_lead(row, "title_score", "title_score_lead")
    add_lead(row, "meaning", "meaning_lead")


def _regrouped(flat: Any, sizes: list[int]) -> list[Any]:
    return [flat[end - size : end] for size, end in zip(sizes, accumulate(sizes), strict=True)]


def _read_titles(readers: Readers, titled: list[tuple[Evidence, Profile, Profile]]) -> None:
    closest = [closest_titles(record, study) for _, record, study in titled]
    wanted = [
        [(mine.folded, title.folded) for title in study.titles]
        for (mine, _), (*_, study) in zip(closest, titled, strict=True)
    ]
    judged = _regrouped(readers.judge([pair for pairs in wanted for pair in pairs]), list(map(len, wanted)))
    vectors = readers.encoder.run([title.folded for two in closest for title in two])
    for at, (evidence, *_) in enumerate(titled):
        evidence["title_score"] = float(judged[at].max())
        evidence["meaning"] = float(vectors[2 * at] @ vectors[2 * at + 1])


def _read_alignments(name: str, alignments: list[tuple[Evidence, Any]], read: Callable[[Any], np.ndarray]) -> None:
    judged = read([pair for _, alignment in alignments for pair in alignment.pairs_to_read])
    sizes = [len(alignment.pairs_to_read) for _, alignment in alignments]
    for (evidence, alignment), scores in zip(alignments, _regrouped(judged, sizes), strict=True):
        evidence[name] = alignment.score(scores)


def _compare_text(record: Side, study: Side) -> Evidence:
    mine, theirs = record.profile, study.profile
    evidence = {}
    if mine.titles and study.text_terms:
        found = found_terms(mine.title_weights, mine, theirs) | study.text_terms
        evidence["record_words_in_text"] = max(share(title.weights, found, mine) for title in mine.titles)
        absent = (weight for term, weight in mine.titles[0].weights.items() if term not in found)
        evidence["rarest_absent_from_text"] = max(absent, default=0)
        if listed := mine.listed_diseases | mine.listed_treatments:
            evidence["record_lists_in_text"] = share(listed, theirs.anywhere | study.text_terms, mine)
    if theirs.titles and record.text_terms:
        found = found_terms(theirs.title_weights, theirs, mine) | record.text_terms
        evidence["study_words_in_text"] = share(theirs.title_weights, found, theirs)
    return evidence
