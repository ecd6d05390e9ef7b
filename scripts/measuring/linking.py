"""Linking labelled rows as `match` does, without storing anything."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from linkage.evaluation.metrics import Scored
from linkage.links.linker import Linker
from linkage.links.verdict import Verdict, decide
from linkage.settings import DEFAULT_TARGET_PRECISION
from linkage.training.examples import Example


class Judged(NamedTuple):
    example: Example
    verdict: Verdict
    scored: Scored


def link(examples: Sequence[Example], linker: Linker, registry_size: int = 0) -> list[Judged]:
    """With `registry_size`, the thresholds are those for a registry of that size."""
    records = [replace(one.record, key=str(row)) for row, one in enumerate(examples)]
    thresholds = linker.model.thresholds(DEFAULT_TARGET_PRECISION, registry_size or linker.registry.snapshot.studies)
    judged = []
    for example, candidates in zip(
        examples, linker.candidates(records, linker.nearest(records), {}).values(), strict=True
    ):
        verdict = decide(example.record, candidates, thresholds[example.record.document.kind])
        best, was_found = verdict.best and verdict.best.nct_id, any(c.nct_id == example.answer for c in candidates)
        scored = Scored(example.answer, verdict.decision, best or None, verdict.probability or 0, was_found)
        judged.append(Judged(example, verdict, scored))
    return judged
