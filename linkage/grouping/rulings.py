"""People's "same" and "different". Each is stored as two decisions, so that each half follows its own row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from linkage.grouping.member import Member
from linkage.verdicts.history import is_another_trial
from linkage.workspace.decisions import Action


class Ruling(NamedTuple):
    """`by` has the person's name and the day."""

    first: Member
    second: Member
    is_same: bool
    by: str
    has_lapsed: bool = False


def rulings_among(members: Sequence[Member], halves: Sequence[Mapping[str, Any]]) -> list[Ruling]:
    """The latest first. One lapses when either row has become another trial, and is gone if either has left."""
    at, whole = {one.place: one for one in members}, defaultdict(list)
    for half in sorted(halves, key=lambda half: (half["decided_at"], half["pair"]), reverse=True):
        if member := at.get((half["list_name"], half["record_key"])):
            whole[half["pair"]].append((member, half))
    return [_ruling(both) for both in whole.values() if len(both) == 2]


def _ruling(both: Sequence[tuple[Member, Mapping[str, Any]]]) -> Ruling:
    (first, half), (second, _) = sorted(both, key=lambda side: side[0].order)
    has_lapsed = any(is_another_trial(said["title"], member.record.title) for member, said in both)
    by = f"{half['decided_by']} ({half['decided_at'][:10]})"
    return Ruling(first, second, half["action"] == Action.SAME, by, has_lapsed)
