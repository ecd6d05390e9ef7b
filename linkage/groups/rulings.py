"""People's "same" and "different". Each is stored as two decisions, so that each half follows its own row."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from linkage.decisions.store import ON_PUBLICATIONS, Action, Decision
from linkage.groups.member import Member
from linkage.judge.judge import is_another_trial


class Ruling(NamedTuple):
    """`by` has the person's name and the day."""

    first: Member
    second: Member
    is_same: bool
    by: str
    has_lapsed: bool = False
    is_on_publications: bool = False
    is_by_language_model: bool = False


def rulings_among(halves: Mapping[Decision, Member]) -> list[Ruling]:
    """People's come first, and the latest first.

    One lapses when either row has become another trial, and is gone if either has left.
    """
    whole = defaultdict(list)
    for half in sorted(
        halves, key=lambda half: (not half.is_by_language_model, half.decided_at, half.pair), reverse=True
    ):
        whole[half.pair].append((halves[half], half))
    return [_ruling(both) for both in whole.values() if len(both) == 2]


def _ruling(both: Sequence[tuple[Member, Decision]]) -> Ruling:
    (first, half), (second, _) = sorted(both, key=lambda side: side[0].order)
    has_lapsed = any(is_another_trial(said.title, member.record.title) for member, said in both)
    is_same, by = half.action in (Action.SAME, Action.DUPLICATE), f"{half.decided_by} ({half.decided_at[:10]})"
    return Ruling(first, second, is_same, by, has_lapsed, half.action in ON_PUBLICATIONS, half.is_by_language_model)
