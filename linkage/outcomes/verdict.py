"""One verdict on a paper's or a record's primary outcomes, beside the registered ones."""

import re
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from linkage.documents.outcome_lists import Listed
from linkage.outcomes.audit import Finding, FindingKind
from linkage.outcomes.case import Case

_BETWEEN_PARTS = re.compile(r"(?:,(?! (?:and|or) )| (?:and|or) )(?![^(\[]*[)\]])")
_MAJOR = (FindingKind.NEW, FindingKind.OMITTED, FindingKind.PROMOTED, FindingKind.DEMOTED)
_MINOR = (FindingKind.TIME_FRAME_CHANGED, FindingKind.TOOL_CHANGED, FindingKind.METRIC_CHANGED)


class Switching(StrEnum):
    MAJOR = "major"
    MINOR = "minor"
    NONE = "none"
    UNCLEAR = "unclear"


class OutcomeVerdict(NamedTuple):
    """`chance` is that of a major change."""

    reported_primary: str | None
    registered_primary: str | None
    verdict: Switching
    changes: str | None
    reason: str
    primary_quote: str | None = None
    chance: float | None = None


def verdict_on(case: Case, findings: Sequence[Finding], chance: float, major_from: float) -> OutcomeVerdict:
    """A false `major` accuses real authors, so it takes both a finding and a high chance."""
    reported, registered, quotes = (
        primary_in_words(case.mine),
        primary_in_words(case.registered),
        " || ".join(case.quotes),
    )
    unclear = OutcomeVerdict(reported, registered, Switching.UNCLEAR, None, "", quotes or None, round(chance, 3))
    if not registered:
        return unclear._replace(reason="This copy of the registration has no primary outcome.", chance=None)
    if not reported:
        unread = "No outcome could be picked out of the quoted sentence. Compare it with the registered ones."
        return unclear._replace(reason=unread if quotes else "The record or paper names no primary outcome.")
    verdict, changes, reason = in_sum(findings)
    if verdict == Switching.MAJOR and chance < major_from:
        return unclear._replace(changes=changes, reason=f"Check whether this is so, or only other wording. {reason}")
    if verdict != Switching.MAJOR and chance >= major_from:
        doubt = "Each outcome has a partner, but their words or their number differ much. Check that none came or went."
        return unclear._replace(changes=changes, reason=doubt)
    if verdict != Switching.MAJOR and _composites_differ(reported, registered):
        return unclear._replace(changes=changes, reason="One composite has more parts than the other. Compare them.")
    return unclear._replace(verdict=verdict, changes=changes, reason=reason)


def _composites_differ(*sides: str) -> bool:
    """A count of commas is often out by one."""
    parts = [len(_BETWEEN_PARTS.findall(side)) for side in sides if "composite of" in side.lower() and "||" not in side]
    return len(parts) == len(sides) and max(parts) - min(parts) > 1


def in_sum(findings: Sequence[Finding]) -> tuple[Switching, str | None, str]:
    """The verdict, the kinds of change and the reason, if the findings are right."""
    changed = [
        one for one in findings if "primary" in (one.record_role, one.registry_role) and one.kind in _MAJOR + _MINOR
    ]
    kinds = [kind for kind in _MAJOR + _MINOR if any(one.kind == kind for one in changed)]
    if not kinds:
        return Switching.NONE, None, "The primary outcomes are the registered ones."
    reason = " ".join(dict.fromkeys(map(_in_words, sorted(changed, key=lambda one: one.kind not in _MAJOR))))
    return Switching.MAJOR if kinds[0] in _MAJOR else Switching.MINOR, ",".join(kinds), reason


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
