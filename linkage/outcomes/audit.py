"""Aligning a record's outcomes with the registered ones, and naming what differs."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from linkage.documents.outcome_lists import Listed
from linkage.documents.outcome_parts import Outcome, take_apart
from linkage.outcomes.presence import Comparer, Likeness, Presence
from linkage.outcomes.scorer import SAME_FROM
from linkage.outcomes.wording import content, coverage, pair_of

_AS_ALIKE = 0.1
# Twelve weeks and three months are the same time.
_TIME_TOLERANCE = 0.12


class FindingKind(StrEnum):
    MATCHED = "matched"
    NEW = "new"
    OMITTED = "omitted"
    PROMOTED = "promoted"
    DEMOTED = "demoted"
    TIME_FRAME_CHANGED = "time_frame_changed"
    TOOL_CHANGED = "tool_changed"
    METRIC_CHANGED = "metric_changed"
    CORE_COVERED = "core_covered"
    CORE_NOT_COVERED = "core_not_covered"
    NONE_REGISTERED = "none_registered"


class Finding(NamedTuple):
    kind: FindingKind
    record_role: str | None = None
    record_outcome: str | None = None
    registry_role: str | None = None
    registry_outcome: str | None = None
    registry_time_frame: str | None = None
    score: float | None = None


def overlaps(mine: Sequence[Listed], theirs: Sequence[Listed]) -> np.ndarray:
    rows = [[np.mean(coverage(content(a.outcome.timeless), content(b.outcome.timeless))) for b in theirs] for a in mine]
    return np.array(rows, float).reshape(len(mine), len(theirs))


def audit(
    mine: Sequence[Listed], registered: Sequence[Listed], likeness: Likeness, presence: Presence
) -> list[Finding]:
    """A primary outcome is looked for among the other side's primary ones first, and then among the rest."""
    findings, cited = [], set()
    for at, partners in enumerate(_partners(mine, registered, likeness, presence)):
        if not partners:
            findings.append(_finding(FindingKind.NEW, mine[at], None, None))
            continue
        # One measure is often registered several times. The entry that differs least is the one that was meant.
        best = min(partners, key=lambda other: len(_changes(mine[at], registered[other])))
        cited.add(best)
        findings += _paired(mine[at], registered[best], float(likeness.score[at, best]))
    # A list that gives only primary outcomes has not omitted the rest.
    roles = {listed.role for listed in mine}
    expected = {"primary", "secondary"} if roles & {"", "secondary"} and roles != {"secondary"} else roles
    for at, partners in enumerate(_partners(registered, mine, likeness.turned(), presence)):
        if not partners and registered[at].role in expected and at not in cited:
            findings.append(_finding(FindingKind.OMITTED, None, registered[at], None))
        elif partners and registered[at].role == "primary" and at not in cited:
            # It is one of several that an item names, or the same measure at another time.
            kind = FindingKind.DEMOTED if mine[partners[0]].role == "secondary" else FindingKind.MATCHED
            findings.append(_finding(kind, mine[partners[0]], registered[at], float(likeness.score[partners[0], at])))
    return findings


def _partners(
    mine: Sequence[Listed], theirs: Sequence[Listed], likeness: Likeness, presence: Presence
) -> list[list[int]]:
    """For each of `mine`, the places in `theirs` that it could be, the likeliest first."""
    primary, rest = ([at for at, one in enumerate(theirs) if (one.role == "primary") == flag] for flag in (True, False))
    is_primary, is_other = (presence.is_present(likeness, mine, theirs, among) for among in (primary, rest))
    found = []
    for at, (listed, overall) in enumerate(zip(mine, likeness.overall, strict=True)):
        choices = [among for among, is_in in ((primary, is_primary[at]), (rest, is_other[at])) if is_in]
        among = choices[0 if listed.role == "primary" else -1] if choices else []
        among = primary + rest if choices and not listed.role else among
        best = max(overall[among], default=0)
        found.append(
            sorted((other for other in among if overall[other] >= best - _AS_ALIKE), key=lambda n: -overall[n])
        )
    return found


def _paired(mine: Listed, registered: Listed, score: float) -> list[Finding]:
    return [_finding(kind, mine, registered, score) for kind in _changes(mine, registered) or [FindingKind.MATCHED]]


def core_set_coverage(comparer: Comparer, core_set: Sequence[str], registered: Sequence[Listed]) -> list[Finding]:
    core = [Listed("", take_apart(text)) for text in core_set]
    return [
        _finding(FindingKind.CORE_COVERED, listed, registered[row.argmax()], float(row.max()))
        if row.max(initial=0) >= SAME_FROM
        else _finding(FindingKind.CORE_NOT_COVERED, listed, None, None)
        for listed, row in zip(core, comparer.likeness(core, registered).score, strict=True)
    ]


def _changes(mine: Listed, registered: Listed) -> list[FindingKind]:
    """What only one side states is not a change."""
    first, second = mine.outcome, registered.outcome
    tests = {
        FindingKind.PROMOTED: mine.role == "primary" and registered.role != "primary",
        FindingKind.DEMOTED: mine.role == "secondary" and registered.role == "primary",
        FindingKind.TIME_FRAME_CHANGED: _times_differ(first, second),
        FindingKind.TOOL_CHANGED: bool(first.tool and second.tool) and _tools_differ(first, registered),
        FindingKind.METRIC_CHANGED: bool(first.metric and second.metric) and first.metric != second.metric,
    }
    return [kind for kind, differs in tests.items() if differs]


def _times_differ(first: Outcome, second: Outcome) -> bool:
    if not (first.days and second.days):
        return False
    last = max(first.days)
    return not any(abs(last - days) <= _TIME_TOLERANCE * max(last, days) for days in second.days)


def _tools_differ(mine: Outcome, registered: Listed) -> bool:
    tools = pair_of(mine.tool, registered.outcome.tool, f"{mine.text}. {registered.outcome.text}")
    described = content(mine.tool) <= content(f"{registered.outcome.text} {registered.description}")
    return not described and coverage(*map(content, tools.texts))[0] < 0.6


def _finding(kind: FindingKind, mine: Listed | None, registered: Listed | None, score: float | None) -> Finding:
    role, text = (mine.role or None, mine.outcome.text) if mine else (None, None)
    if registered is None:
        return Finding(kind, role, text, score=score)
    return Finding(
        kind, role, text, registered.role, registered.outcome.text, registered.outcome.time_frame or None, score
    )
