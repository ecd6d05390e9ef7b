"""Linking labelled rows as `match` does, without storing anything."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from linkage.engine import Engine
from linkage.evaluation.metrics import Scored
from linkage.pipeline import score
from linkage.settings import DEFAULT_TARGET_PRECISION
from linkage.training.examples import Example
from linkage.verdicts.verdict import Verdict, decide


class Judged(NamedTuple):
    example: Example
    verdict: Verdict
    scored: Scored


def link(examples: Sequence[Example], engine: Engine, registry_size: int = 0) -> list[Judged]:
    """With `registry_size`, the thresholds are those for a registry of that size."""
    records = [replace(one.record, key=str(row)) for row, one in enumerate(examples)]
    thresholds = engine.model.thresholds(DEFAULT_TARGET_PRECISION, registry_size or engine.registry.snapshot.studies)
    judged = []
    for example, candidates in zip(examples, score(records, engine, {}).values(), strict=True):
        verdict = decide(example.record, candidates, thresholds)
        best, was_found = verdict.best and verdict.best.nct_id, any(c.nct_id == example.answer for c in candidates)
        scored = Scored(example.answer, verdict.decision, best or None, verdict.probability or 0, was_found)
        judged.append(Judged(example, verdict, scored))
    return judged
