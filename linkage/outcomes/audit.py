"""Aligning a record's outcomes with the registered ones, and naming what differs."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from linkage.outcomes.items import Listed
from linkage.outcomes.parts import Outcome, take_apart
from linkage.outcomes.scorer import SAME_FROM, OutcomeScorer
from linkage.outcomes.wording import content, coverage, pair_of

# Each outcome is compared with this many of the other side's, the nearest in wording.
_RIVALS = 6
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


def score_matrix(
    scorer: OutcomeScorer, mine: Sequence[Listed], theirs: Sequence[Listed], context: str = ""
) -> np.ndarray:
    """Pairs that were too far apart in wording to be compared score 0."""
    near = overlaps(mine, theirs)
    compared = np.zeros(near.shape, bool)
    for axis in (0, 1):
        np.put_along_axis(
            compared,
            np.argsort(-near, axis, kind="stable").take(range(min(_RIVALS, near.shape[axis])), axis),
            True,
            axis,
        )
    scores = np.zeros(near.shape)
    pairs = [pair_of(mine[a].outcome.text, theirs[b].outcome.text, context) for a, b in np.argwhere(compared)]
    scores[compared] = scorer.score_pairs(pairs)
    return scores


def audit(mine: Sequence[Listed], registered: Sequence[Listed], scores: np.ndarray) -> list[Finding]:
    findings = []
    for listed, row in zip(mine, scores, strict=True):
        same: list[int] = np.flatnonzero(row >= SAME_FROM).tolist()
        if not same:
            findings.append(_finding(FindingKind.NEW, listed, None, None))
            continue
        # One measure is often registered several times. The entry that differs least is the one that was meant.
        best = min(same, key=lambda at: (len(_changes(listed, registered[at])), -row[at]))
        kinds = _changes(listed, registered[best]) or [FindingKind.MATCHED]
        findings += [_finding(kind, listed, registered[best], float(row[best])) for kind in kinds]
    # A list that gives only primary outcomes has not omitted the rest.
    roles = {listed.role for listed in mine}
    expected = {"primary", "secondary"} if roles & {"", "secondary"} and roles != {"secondary"} else roles
    absent = (one for one, column in zip(registered, scores.T, strict=True) if column.max(initial=0) < SAME_FROM)
    return findings + [_finding(FindingKind.OMITTED, None, one, None) for one in absent if one.role in expected]


def core_set_coverage(scorer: OutcomeScorer, core_set: Sequence[str], registered: Sequence[Listed]) -> list[Finding]:
    core = [Listed("", take_apart(text)) for text in core_set]
    return [
        _finding(FindingKind.CORE_COVERED, listed, registered[row.argmax()], float(row.max()))
        if row.max(initial=0) >= SAME_FROM
        else _finding(FindingKind.CORE_NOT_COVERED, listed, None, None)
        for listed, row in zip(core, score_matrix(scorer, core, registered), strict=True)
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
