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


def rulings_among(members: Sequence[Member], halves: Sequence[Mapping[str, Any]]) -> list[Ruling]:
    """The latest first. One lapses when either row has left its list, or has become another trial."""
    at, whole = {one.place: one for one in members}, defaultdict(list)
    for half in sorted(halves, key=lambda half: (half["decided_at"], half["pair"]), reverse=True):
        member = at.get((half["list_name"], half["record_key"]))
        if member and not is_another_trial(half["title"], member.record.title):
            whole[half["pair"]].append((member, half))
    return [
        Ruling(first, rest[0][0], half["action"] == Action.SAME, f"{half['decided_by']} on {half['decided_at'][:10]}")
        for (first, half), *rest in whole.values()
        if rest
    ]
