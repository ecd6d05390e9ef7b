"""Training the outcome scorer on labelled pairs, and on those that the registry gives for nothing."""

import random
import re
from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import lightgbm
import numpy as np

from linkage.documents.document import Document
from linkage.documents.outcome_parts import take_apart
from linkage.errors import InputError
from linkage.migrations.workspaces import open_workspace
from linkage.models.loading import Network
from linkage.models.tuning import Example, fine_tune, save_adapter
from linkage.outcomes.scorer import WORDING_MODEL
from linkage.outcomes.wording import Pair, content, coverage, pair_of
from linkage.registries.reader import Registry
from linkage.storage.files import write_json

EPOCHS = 3
_WORDING_SETTINGS = {
    "objective": "binary",
    "num_leaves": 8,
    "learning_rate": 0.05,
    "min_data_in_leaf": 15,
    "feature_fraction": 0.5,
    "lambda_l2": 5,
    "deterministic": True,
    "num_threads": 1,
    "verbose": -1,
}


class Labelled(NamedTuple):
    pair: Pair
    same: bool


def train_outcomes(
    labelled: Sequence[Labelled], free: Sequence[Labelled], base: str, output: Path, *, epochs: int, device: str
) -> None:
    if len({one.same for one in labelled}) < 2:
        raise InputError("Training needs both pairs that are the same and pairs that are not.")
    texts = [[(one.pair.texts, one.same) for one in pairs] for pairs in (labelled, free)]
    save_adapter(tune_transformer(*texts, base=base, epochs=epochs, device=device), base, output)
    write_json(output / WORDING_MODEL, {"trees": fit_wording(labelled).model_to_string()})


def tune_transformer(
    labelled: Sequence[tuple[tuple[str, str], bool]],
    free: Sequence[tuple[tuple[str, str], bool]],
    *,
    base: str,
    epochs: int = EPOCHS,
    device: str = "cpu",
) -> Network:
    """The registry's pairs are noisier, so most come first, and the rest are mixed in lest they be forgotten."""
    chance = random.Random(0)
    share = len(free) // (2 * epochs)
    order = list(free[share * epochs :])
    for epoch in range(epochs):
        mixed = [*labelled, *free[share * epoch : share * (epoch + 1)]]
        order += chance.sample(mixed, len(mixed))
    return fine_tune(base, [Example([texts], [same]) for texts, same in order], device=device)


def fit_wording(labelled: Sequence[Labelled]) -> lightgbm.Booster:
    features = np.array([one.pair.features() for one in labelled], float)
    return lightgbm.train(_WORDING_SETTINGS, lightgbm.Dataset(features, [one.same for one in labelled]), 200)


def registry_pairs(workspace: Path, count: int) -> list[Labelled]:
    """Same: a measure and its description. Different: two outcomes of one study, or one and another's description."""
    if not count:
        return []
    chance = random.Random(0)
    with Registry(open_workspace(workspace)) as registry:
        chosen = registry.query(
            f"SELECT nct_id FROM studies WHERE len(outcomes) > 1 ORDER BY md5(nct_id) LIMIT {count}"
        )
        studies = registry.studies(chosen[0].to_pylist(), ("nct_id", "outcomes"))
    found: list[Labelled] = []
    for nct_id in chosen[0].to_pylist():
        found += [Labelled(pair_of(*texts), same) for texts, same in _pairs_in(studies[nct_id], chance)]
        if len(found) >= count:
            break
    return chance.sample(found, min(count, len(found)))


def _pairs_in(study: Document, chance: random.Random) -> list[tuple[tuple[str, str], bool]]:
    outcomes = [outcome for outcome in study.outcomes if len(outcome.measure) < 120][:12]
    words = [content(take_apart(outcome.measure).timeless) for outcome in outcomes]
    # Where one's words are all in the other, they may be one outcome at two times or in two groups.
    distinct = [(a, b) for a, b in combinations(range(len(outcomes)), 2) if coverage(words[a], words[b])[0] < 1]
    if not distinct:
        return []
    first, second = chance.sample(max(distinct, key=lambda two: coverage(words[two[0]], words[two[1]])[1]), 2)
    pairs = [((outcomes[first].measure, outcomes[second].measure), False)]
    opening = re.split(r"(?<=[a-z)])\. ", outcomes[first].description or "")[0]
    if 10 < len(opening) < 160 and 0 < coverage(words[first], content(opening))[1] < 1:
        pairs.append(((outcomes[first].measure, opening), True))
        if coverage(words[second], content(opening))[0] < 0.6:
            pairs.append(((outcomes[second].measure, opening), False))
    return pairs
