"""One verdict on a paper's or a record's primary outcomes, beside the registered ones."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from linkage.documents.outcome_lists import Listed
from linkage.outcomes.audit import Finding, FindingKind

_MAJOR = (FindingKind.NEW, FindingKind.OMITTED, FindingKind.PROMOTED, FindingKind.DEMOTED)
_MINOR = (FindingKind.TIME_FRAME_CHANGED, FindingKind.TOOL_CHANGED, FindingKind.METRIC_CHANGED)


class Switching(StrEnum):
    MAJOR = "major"
    MINOR = "minor"
    NONE = "none"
    UNCLEAR = "unclear"


class OutcomeVerdict(NamedTuple):
    reported_primary: str | None
    registered_primary: str | None
    verdict: Switching
    changes: str | None
    reason: str


def verdict_on(mine: Sequence[Listed], registered: Sequence[Listed], findings: Sequence[Finding]) -> OutcomeVerdict:
    texts = primary_in_words(mine), primary_in_words(registered)
    if not all(texts):
        side = "This copy of the registration has" if texts[0] else "The record or paper names"
        return OutcomeVerdict(*texts, Switching.UNCLEAR, None, f"{side} no primary outcome.")
    changed = [
        one for one in findings if "primary" in (one.record_role, one.registry_role) and one.kind in _MAJOR + _MINOR
    ]
    kinds = [kind for kind in _MAJOR + _MINOR if any(one.kind == kind for one in changed)]
    if not kinds:
        return OutcomeVerdict(*texts, Switching.NONE, None, "The primary outcomes are the registered ones.")
    reason = " ".join(dict.fromkeys(map(_in_words, sorted(changed, key=lambda one: one.kind not in _MAJOR))))
    return OutcomeVerdict(*texts, Switching.MAJOR if kinds[0] in _MAJOR else Switching.MINOR, ",".join(kinds), reason)


def primary_in_words(outcomes: Sequence[Listed]) -> str | None:
    """With a time frame that was given apart from the outcome's own words."""
    primary = [one.outcome for one in outcomes if one.role == "primary"]
    is_apart = [
        bool(one.time_frame) and not all(word in one.text for word in one.time_frame.split()) for one in primary
    ]
    texts = (
        f"{one.text} [{one.time_frame}]" if apart else one.text for one, apart in zip(primary, is_apart, strict=True)
    )
    return " || ".join(texts) or None


def _in_words(finding: Finding) -> str:
    mine, theirs = f'"{finding.record_outcome}"', f'"{finding.registry_outcome}"'
    return {
        FindingKind.NEW: f"{mine} is not registered.",
        FindingKind.OMITTED: f"The registered {theirs} is not named.",
        FindingKind.PROMOTED: f"{mine} is registered, but not as primary.",
        FindingKind.DEMOTED: f"The registered primary {theirs} is given as secondary.",
        FindingKind.TIME_FRAME_CHANGED: f'{mine} is registered with the time frame "{finding.registry_time_frame}".',
    }.get(finding.kind, f"{mine} is registered with another {finding.kind.partition('_')[0]}, as {theirs}.")
