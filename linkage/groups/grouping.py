"""Rows in groups, at either level: the copies of one publication, or all that is about one trial."""

from enum import StrEnum
from typing import NamedTuple

from linkage.decisions.store import ON_PUBLICATIONS, Action
from linkage.groups.member import Member


class Level(StrEnum):
    PUBLICATION = "publication"
    TRIAL = "trial"

    def action(self, *, is_same: bool) -> Action:
        """What a person decides, in answer to this level's question."""
        yes, no = (Action.SAME, Action.DIFFERENT) if self == Level.TRIAL else ON_PUBLICATIONS
        return yes if is_same else no


class Doubt(NamedTuple):
    first: Member
    second: Member
    chance: float | None
    reason: str


class Grouping(NamedTuple):
    """`reasons` say what first joined each row to another."""

    groups: list[list[Member]]
    reasons: dict[Member, str]
    doubts: list[Doubt]
