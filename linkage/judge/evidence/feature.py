"""A feature is one kind of evidence: how it is computed, which way it can push, and how it is said to people."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np

# The order in which a reason names agreements. Any other topic comes after these.
FIRST_TOPICS = "identifier acronym name title abstract criteria outcomes sponsor treatments enrolment phase".split()


class Direction(IntEnum):
    """What more of it does to a link."""

    FOR = 1
    AGAINST = -1
    EITHER = 0


FOR, AGAINST, EITHER = Direction


@dataclass(frozen=True, eq=False)
class Feature:
    """`compute` gives a number for each pair of a batch, and NaN where a side lacks the field.

    The trees then see `neutral`, which lies between what right and wrong candidates get. Trees that could see the
    gap would learn which of the training lists have the field, which says nothing about another list.
    A reason says that the `topic` agrees from `agrees_from`, and has the words of `doubt` beyond its value.
    """

    compute: Callable[[Any], np.ndarray]
    topic: str
    direction: Direction
    meaning: str
    neutral: float = 0.0
    agrees_from: float = math.inf
    doubt: tuple[str, float] | None = None

    @property
    def name(self) -> str:
        """In the evidence table, the stored results and the trained model."""
        return self.compute.__name__

    def is_doubtful(self, value: float) -> bool:
        return self.doubt is not None and (value < self.doubt[1] if self.direction == FOR else value >= self.doubt[1])


# The evidence on one pair. A feature that is absent has no entry.
Evidence = dict[Feature, float]


def feature(topic: str, direction: Direction, meaning: str, **more: Any) -> Callable[[Any], Feature]:
    return lambda compute: Feature(compute, topic, direction, meaning, **more)
