"""A study that was weighed for a record, with all that is needed to explain or decide again without a model."""

from dataclasses import dataclass, field

from linkage.differences.finding import Contrast
from linkage.evidence import close_reading, titles
from linkage.evidence.kind import Evidence

READS_DIFFERENTLY = 0.1
_MOST_WORDS = 0.75


@dataclass(frozen=True)
class Candidate:
    """Only the shortlist has a `score`, the log-odds against no match, and `contributions` to it.

    `declared_as` is the record's own NCT ID, if that leads to this study, and `id_chance` how likely it is to be right.
    """

    nct_id: str
    sources: list[str]
    evidence: Evidence
    score: float | None = None
    contributions: Evidence = field(default_factory=dict)
    declared_as: str | None = None
    title: str | None = None
    id_chance: float | None = None
    contrast: Contrast = field(default_factory=Contrast)

    @property
    def differs(self) -> bool:
        """Where titles share most words, the reranker has learnt which of the rest matter, beyond any list of them."""
        is_near = self.evidence.get(titles.title_cosine, 0) > _MOST_WORDS
        reads_differently = is_near and self.evidence.get(close_reading.title_score, 1) < READS_DIFFERENTLY
        return bool(self.contrast.differences) or reads_differently

    @property
    def baseline(self) -> float:
        """The part of the score that no present evidence accounts for."""
        return (self.score or 0) - sum(self.contributions.values())
