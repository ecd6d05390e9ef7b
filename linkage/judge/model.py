"""The judge's weights, and the probabilities at which each kind of document is linked or given up."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import msgspec
import numpy as np

from linkage.documents.document import Document, Kind
from linkage.errors import InputError, StorageError
from linkage.judge.evidence.table import FEATURES
from linkage.judge.id_check import IdCheck
from linkage.judge.ranker import Ranker
from linkage.weights import JUDGE_MODEL

TARGET_PRECISIONS = (0.8, 0.85, 0.9, 0.93, 0.95, 0.96, 0.97, 0.98, 0.985, 0.99, 0.995, 0.999)
_LONGEST_NICKNAME, _NICKNAME_ODDS = 4, 2


@dataclass(frozen=True)
class Thresholds:
    """`link` and `no_match` are for chances by the text alone, and `confirm` for the chance of the list's own ID."""

    link: float
    no_match: float
    confirm: float

    def for_row(self, document: Document) -> Self:
        """Other trials share a nickname more often than the chances say, so a row with no more takes longer odds."""
        if len(document.title.split()) > _LONGEST_NICKNAME:
            return self
        odds = _NICKNAME_ODDS * self.link / (1 - self.link)
        return replace(self, link=odds / (1 + odds))


ThresholdsByKind = dict[Kind, Thresholds]


@dataclass(frozen=True)
class Calibration:
    """`link_from` and `confirm_from` have a chance for each of the target precisions."""

    link_from: list[float]
    no_match_below: float
    id_check: IdCheck
    confirm_from: list[float]


@dataclass(frozen=True)
class JudgeModel:
    """`screen` scores any pair on quick evidence, and `final` scores a shortlist on all the evidence.

    `missed` gives the log-odds that a trial is registered, if it is none of the shortlist, by the best one's evidence.
    `correction` is what a workspace's own trials have taught, and adds to their final scores.
    """

    screen: Ranker
    final: Ranker
    missed: Ranker
    calibrations: dict[Kind, Calibration]
    registry_size: int
    growth_power: float = 0.0
    correction: Ranker | None = None

    @classmethod
    def load(cls, path: Path = JUDGE_MODEL) -> Self:
        return msgspec.json.decode(path.read_bytes(), type=cls)

    def with_correction(self, path: Path) -> Self:
        if not path.exists():
            return self
        try:
            correction = msgspec.json.decode(path.read_bytes(), type=Ranker)
            if unknown := set(correction.features) - FEATURES.keys():
                raise ValueError(min(unknown))
        except (msgspec.DecodeError, ValueError) as error:
            raise StorageError(f"{path} is damaged. Delete it to use the shipped model, or train again.") from error
        return replace(self, correction=correction)

    def thresholds(self, target_precision: float, registry_size: int) -> ThresholdsByKind:
        """A registry larger than the one in training holds more look-alikes, so it takes longer odds to link."""
        check_target_precision(target_precision)
        growth, found = max(1, registry_size / self.registry_size) ** self.growth_power, {}
        for kind, one in self.calibrations.items():
            link, confirm = (
                float(np.interp(target_precision, TARGET_PRECISIONS, chances))
                for chances in (one.link_from, one.confirm_from)
            )
            odds = link / (1 - link) * growth
            found[kind] = Thresholds(odds / (1 + odds), one.no_match_below, confirm)
        return found


def check_target_precision(target: float) -> None:
    if not TARGET_PRECISIONS[0] <= target <= TARGET_PRECISIONS[-1]:
        raise InputError(f"The target precision must be from {TARGET_PRECISIONS[0]} to {TARGET_PRECISIONS[-1]}.")
