"""The decision model: two rankers, and the probabilities at which a row is linked or given up."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from linkage.errors import InputError, StorageError
from linkage.evidence.table import KINDS
from linkage.ranking.id_check import IdCheck
from linkage.ranking.ranker import Ranker
from linkage.text.normalise import digest
from linkage.weights import DECISION_MODEL
from linkage.workspace.files import read_json, write_json

TARGET_PRECISIONS = (0.8, 0.85, 0.9, 0.93, 0.95, 0.96, 0.97, 0.98, 0.985, 0.99, 0.995, 0.999)


@dataclass(frozen=True)
class Thresholds:
    """`link` and `no_match` are for chances by the text alone, and `confirm` for the chance of the list's own ID."""

    link: float
    no_match: float
    confirm: float

    def facts(self) -> dict[str, object]:
        """Its columns of the view `runs`."""
        return {f"{name}_threshold": threshold for name, threshold in asdict(self).items()}


@dataclass(frozen=True)
class DecisionModel:
    """`screen` picks the shortlist from quick evidence, and `final` scores it from all the evidence."""

    screen: Ranker
    final: Ranker
    link_from: list[float]
    no_match_below: float
    id_check: IdCheck
    registry_size: int
    growth_power: float = 0.0

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            content = read_json(path)
            content.pop("confirm_from", None)  # a model of format 1 has that, and no check of IDs
            parts = {name: Ranker(**content[name]) for name in ("screen", "final")}
            id_check = IdCheck(**content.get("id_check") or read_json(DECISION_MODEL)["id_check"])
            model = cls(**content | parts | {"id_check": id_check})
            if unknown := {*model.screen.features, *model.final.features} - KINDS.keys():
                raise KeyError(min(unknown))
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise StorageError(f"{path} is damaged. Delete it to use the shipped model, or train again.") from error
        return model

    def save(self, path: Path) -> None:
        write_json(path, asdict(self))

    @property
    def identity(self) -> str:
        return digest(self.screen.trees, self.final.trees, self.id_check.weights)

    def thresholds(self, target_precision: float, registry_size: int) -> Thresholds:
        """A registry larger than the one in training holds more look-alikes, so it takes longer odds to link."""
        check_target_precision(target_precision)
        link = float(np.interp(target_precision, TARGET_PRECISIONS, self.link_from))
        odds = link / (1 - link) * max(1, registry_size / self.registry_size) ** self.growth_power
        confirm = float(np.interp(target_precision, TARGET_PRECISIONS, self.id_check.confirm_from))
        return Thresholds(odds / (1 + odds), self.no_match_below, confirm)


def check_target_precision(target: float) -> None:
    if not TARGET_PRECISIONS[0] <= target <= TARGET_PRECISIONS[-1]:
        raise InputError(f"The target precision must be from {TARGET_PRECISIONS[0]} to {TARGET_PRECISIONS[-1]}.")
