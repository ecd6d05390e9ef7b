"""The chance that a primary outcome was added, omitted, promoted or demoted."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import msgspec
import numpy as np
from scipy.special import expit, logit

from linkage.documents.outcome_lists import Listed
from linkage.outcomes.audit import Finding, FindingKind
from linkage.outcomes.case import Case
from linkage.outcomes.presence import Likeness, Presence, features
from linkage.outcomes.wording import content, share_found
from linkage.weights import OUTCOME_SWITCHING

# The plain overlap of stems. A further sign is used only if it beats these.
OVERLAP = ("registered_found", "reported_found")


class Situation(StrEnum):
    """Outcomes are listed in a table's cell, or prose names them, or it names none."""

    LISTED = "listed"
    ANNOUNCED = "announced"
    UNANNOUNCED = "unannounced"

    @classmethod
    def of(cls, case: Case) -> "Situation":
        return cls.UNANNOUNCED if not _primary(case.mine) else cls.ANNOUNCED if case.prose else cls.LISTED


@dataclass(frozen=True)
class Odds:
    """A logistic model, and the chance from which a change is called major."""

    weights: dict[str, float]
    intercept: float
    major_from: float

    def chance(self, signs: dict[str, float]) -> float:
        return float(expit(self.intercept + sum(weight * signs[name] for name, weight in self.weights.items())))


@cache
def shipped_odds() -> dict[Situation, Odds]:
    return msgspec.json.decode(OUTCOME_SWITCHING.read_bytes(), type=dict[Situation, Odds])


def signs_of(case: Case, likeness: Likeness, presence: Presence, findings: Sequence[Finding]) -> dict[str, float]:
    mine, registered = _primary(case.mine), _primary(case.registered)
    said = _words(mine) or content(" ".join(case.quotes) or case.prose)
    theirs, own = (
        [share_found(content(one.outcome.measure), others) for one in side] or [1.0]
        for side, others in ((registered, said), (mine, _words(registered)))
    )
    kinds = {one.kind for one in findings if "primary" in (one.record_role, one.registry_role)}
    gains, loses = (
        bool(kinds & {FindingKind.NEW, FindingKind.PROMOTED}),
        bool(kinds & {FindingKind.OMITTED, FindingKind.DEMOTED}),
    )
    absences = np.concatenate([[], *(presence.absence(rows) for rows in sides_of(case, likeness))])
    return {
        "registered_found": min(theirs),
        "reported_found": min(own),
        "most_registered_found": float(np.mean(theirs)),
        "most_reported_found": float(np.mean(own)),
        "any_absent": float(logit(np.clip(1 - np.prod(1 - absences), 0.02, 0.98))) / 3,
        "counts_differ": not _counts(mine) & _counts(registered),
        "ratio_of_counts": abs(float(np.log((1 + len(mine)) / (1 + len(registered))))),
        "registered": float(np.log(max(1, len(registered)))),
        "gains": gains,
        "loses": loses,
        "moves": bool(kinds & {FindingKind.PROMOTED, FindingKind.DEMOTED}),
    }


def sides_of(case: Case, likeness: Likeness) -> list[np.ndarray]:
    """The features of each side's primary outcomes against the other's."""
    mine, registered = case.mine, case.registered
    own, theirs = ([at for at, one in enumerate(side) if one.role == "primary"] for side in (mine, registered))
    if not (own and theirs):
        return []
    return [
        features(likeness, mine, registered, theirs)[own],
        features(likeness.turned(), registered, mine, own)[theirs],
    ]


def _primary(outcomes: Sequence[Listed]) -> list[Listed]:
    return [one for one in outcomes if one.role == "primary"]


def _counts(outcomes: Sequence[Listed]) -> set[int]:
    """ "DFS and OS" may count as one outcome or as two."""
    return {len(outcomes), sum(max(1, len(one.outcome.parts)) for one in outcomes)}


def _words(outcomes: Sequence[Listed]) -> frozenset[str]:
    return frozenset().union(*(content(f"{one.outcome.text} {one.description}") for one in outcomes))
