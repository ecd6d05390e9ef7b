"""The evidence on a candidate, in a few words."""

from collections import Counter

from linkage.scoring.candidate import Candidate
from linkage.scoring.evidence import KINDS, Evidence

# Each is said only when the evidence itself shows it, whatever weight the model gave it.
_AGREEMENTS = {
    "identifier": ("identifier_shared", 0.3),
    "acronym": ("name_shared", 0.6),
    "title": ("title_score", 0.5),
    "criteria": ("criteria_score", 0.5),
    "outcomes": ("outcome_score", 0.6),
    "sponsor": ("sponsor_agrees", 0.85),
    "treatments": ("treatments_shared", 0.3),
    "phase": ("phase_agrees", 1),
    "site": ("site_listed", 1),
    "investigator": ("investigator_agrees", 1),
}
_DIFFERENCES = {
    "another protocol number": ("identifier_differs", 1),
    "another acronym": ("names_differ", 0.3),
    "another part or sequel": ("sequel_differs", 1),
    "a treatment that the study lacks": ("treatments_only_in_record", 0.4),
    "a treatment that the record lacks": ("treatments_only_in_study", 0.4),
    "another population": ("clinical_contrasts", 1),
    "another design": ("design_contrasts", 1),
    "an extension or sub-study": ("offshoot_differs", 1),
    "start dates years apart": ("years_apart", 2),
    "a very different enrolment": ("enrollment_apart", 1.1),
}
_SHORTFALLS = {
    "another phase": ("phase_agrees", -0.5),
    "another sponsor": ("sponsor_agrees", 0.5),
    "a title that reads differently": ("title_score", 0.1),
    "different criteria": ("criteria_score", 0.2),
    "no site of this name": ("site_listed", 0.5),
}


def agreements(evidence: Evidence) -> list[str]:
    return [what for what, (name, least) in _AGREEMENTS.items() if evidence.get(name, -1) >= least]


def differences(evidence: Evidence) -> list[str]:
    found = [what for what, (name, least) in _DIFFERENCES.items() if evidence.get(name, 0) >= least]
    return found + [what for what, (name, below) in _SHORTFALLS.items() if evidence.get(name, 1) < below]


def in_words(evidence: Evidence, *, with_doubts: bool) -> str:
    agreed, doubts = agreements(evidence)[:4], differences(evidence)[:2]
    sentence = f"Agrees in {_series(agreed)}" if agreed else "Some words agree"
    if not with_doubts:
        return f"{sentence}."
    return f"{sentence}, but has {_series(doubts)}." if doubts else f"{sentence}, which is not enough to be sure."


def weight_by_group(candidate: Candidate) -> list[tuple[str, float]]:
    """What each kind of evidence added to the log-odds, the weightiest first."""
    totals: Counter[str] = Counter()
    for name, weight in candidate.contributions.items():
        if name in KINDS:
            totals[KINDS[name].group] += weight  # type: ignore[assignment]
    return sorted(totals.items(), key=lambda total: -abs(total[1]))


def _series(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
