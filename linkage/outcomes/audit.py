"""Aligning a record's outcomes with the registered ones, and naming what differs."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

import msgspec
import numpy as np
from scipy.optimize import linear_sum_assignment

from linkage.documents.outcome_lists import Listed
from linkage.documents.outcome_parts import Outcome, take_apart
from linkage.outcomes.presence import Comparer, Likeness, Presence
from linkage.outcomes.scorer import SAME_FROM
from linkage.outcomes.wording import content, coverage, pair_of

# Places among the record's outcomes and among the registered ones.
Pairing = list[tuple[int, int]]

_AS_ALIKE, _FAR_MORE, _PRIMARY_FIRST = 0.1, 0.25, 0.1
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


_OF_ROLE = (FindingKind.PROMOTED, FindingKind.DEMOTED)


class Finding(NamedTuple):
    kind: FindingKind
    record_role: str | None = None
    record_outcome: str | None = None
    registry_role: str | None = None
    registry_outcome: str | None = None
    registry_time_frame: str | None = None
    score: float | None = None


@dataclass(frozen=True)
class Alignment:
    """It is stored, so that a person can correct its pairs with no model at hand."""

    mine: list[Listed]
    registered: list[Listed]
    pairs: Pairing

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @classmethod
    def from_json(cls, text: str) -> "Alignment":
        return msgspec.json.decode(text, type=cls)


def overlaps(mine: Sequence[Listed], theirs: Sequence[Listed]) -> np.ndarray:
    rows = [[np.mean(coverage(content(a.outcome.timeless), content(b.outcome.timeless))) for b in theirs] for a in mine]
    return np.array(rows, float).reshape(len(mine), len(theirs))


def aligned(mine: Sequence[Listed], registered: Sequence[Listed], likeness: Likeness, presence: Presence) -> Pairing:
    """One to one, for the most likeness in all. A leftover then joins an outcome of which it is a part or a repeat."""
    forth, back = (
        _could_be(mine, registered, likeness, presence),
        _could_be(registered, mine, likeness.turned(), presence),
    )
    # A primary outcome is paired in another role only if it finds itself there.
    mine_lead, theirs_lead = (np.array([one.role == "primary" for one in side]) for side in (mine, registered))
    allowed = np.where(mine_lead[:, None] == theirs_lead, forth | back.T, np.where(theirs_lead, back.T, forth))
    worth = (likeness.overall + [[_bonus(one, other) for other in registered] for one in mine]) * allowed
    pairs = [
        (int(a), int(b)) for a, b in zip(*linear_sum_assignment(worth, maximize=True), strict=True) if worth[a, b] > 0
    ]
    taken = [{pair[side] for pair in pairs} for side in (0, 1)]
    pairs += _leftovers(mine, registered, taken[0], worth)
    taken[1] |= {b for _, b in pairs}
    return pairs + [(a, b) for b, a in _leftovers(registered, mine, taken[1], worth.T)]


def _could_be(mine: Sequence[Listed], theirs: Sequence[Listed], likeness: Likeness, presence: Presence) -> np.ndarray:
    """Each is looked for among their primary outcomes. A primary one that is there must be far more like another."""
    found, best = np.zeros(likeness.overall.shape, bool), np.zeros(len(mine))
    for is_primary in (True, False):
        if among := [at for at, one in enumerate(theirs) if (one.role == "primary") == is_primary]:
            overall, is_present = likeness.overall[:, among], presence.is_present(likeness, mine, theirs, among)
            is_present &= overall.max(1) >= best
            found[:, among] = is_present[:, None] & (overall >= overall.max(1, keepdims=True) - _AS_ALIKE)
            best = (overall.max(1) + _FAR_MORE) * is_present * [one.role == "primary" for one in mine]
            if not is_primary:
                found[np.ix_(best > 0, [one.role == "primary" for one in theirs])] = False
    return found


def _bonus(mine: Listed, registered: Listed) -> float:
    """Primary outcomes choose first. One measure is often registered several times, and the least changed was meant."""
    roles = [mine.role, registered.role]
    return _PRIMARY_FIRST * roles.count("primary") ** 2 + _AS_ALIKE / (1 + len(_changes(mine, registered)))


def _leftovers(mine: Sequence[Listed], theirs: Sequence[Listed], taken: set[int], worth: np.ndarray) -> Pairing:
    """An outcome in another role is shared only if it names several, or it would be both matched and demoted."""
    found = []
    for at in set(range(len(mine))) - taken:
        shared = [
            (mine[at].role == "primary") == (one.role == "primary") or len(one.outcome.parts) > 1 for one in theirs
        ]
        if (choices := worth[at] * shared).max() > 0:
            found.append((at, int(choices.argmax())))
    return sorted(found)


def findings_on(
    mine: Sequence[Listed], registered: Sequence[Listed], pairs: Pairing, scores: np.ndarray | None = None
) -> list[Finding]:
    """Of an outcome's pairs, only the first says how its details changed."""
    findings, seen = [], set()
    for a, b in sorted(pairs, key=lambda pair: pair[0]):
        kinds = [kind for kind in _changes(mine[a], registered[b]) if a not in seen or kind in _OF_ROLE]
        score = None if scores is None else float(scores[a, b])
        if kinds or a not in seen or registered[b].role == "primary":
            findings += [_finding(kind, mine[a], registered[b], score) for kind in kinds or [FindingKind.MATCHED]]
        seen.add(a)
    findings += [_finding(FindingKind.NEW, one, None, None) for at, one in enumerate(mine) if at not in seen]
    # A list that gives only primary outcomes has not omitted the rest.
    roles, cited = {listed.role for listed in mine}, {b for _, b in pairs}
    expected = {"primary", "secondary"} if roles & {"", "secondary"} and roles != {"secondary"} else roles
    omitted = (one for at, one in enumerate(registered) if at not in cited and one.role in expected)
    return findings + [_finding(FindingKind.OMITTED, None, one, None) for one in omitted]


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
