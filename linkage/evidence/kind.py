"""A kind of evidence: how it is computed, which way it can push, and how it is said to people."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

import numpy as np


class Direction(IntEnum):
    """What more of it does to a link."""

    FOR = 1
    AGAINST = -1
    EITHER = 0


FOR, AGAINST, EITHER = Direction


@dataclass(frozen=True, eq=False)
class Kind:
    """`compute` gives a number for each pair of a batch, and NaN where a side lacks the field.

    The rankers then see `neutral`, which lies between what right and wrong candidates get. Trees that could see the
    gap would learn which of the training lists have the field, which says nothing about another list.
    """

    name: str
    group: str
    direction: Direction
    meaning: str
    neutral: float
    compute: Callable[[Any], np.ndarray]


# The evidence on one pair. A kind that is absent has no entry.
Evidence = dict[Kind, float]


def kind(
    group: str, direction: Direction, meaning: str, neutral: float = 0.0
) -> Callable[[Callable[[Any], np.ndarray]], Kind]:
    """The function's name is the kind's, in the evidence table, the stored results and the trained models."""
    return lambda compute: Kind(compute.__name__, group, direction, meaning, neutral, compute)
