"""Fitting the decision to one institution's labels, and keeping the result only if it is better."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from linkage.candidates.semantic import SemanticIndex
from linkage.errors import InputError
from linkage.evaluation.metrics import figures, scored_guess
from linkage.evaluation.truth import Truth
from linkage.registry.reader import Registry
from linkage.results.store import Results, reading
from linkage.scoring.close_reading import Readers
from linkage.scoring.lessons import Label, prepare, read_shortlists
from linkage.scoring.matcher import Matcher
from linkage.scoring.model import DecisionModel
from linkage.scoring.training import EVERY_FOLD, Guess, adapt_final, by_fold, guess
from linkage.settings import DEFAULT_TARGET_PRECISION, Models
from linkage.weights import DECISION_MODEL
from linkage.workspace.layout import Workspace

FEWEST_LABELS = 50
# Rows that are already plain can always be made a little plainer, which is no reason to leave the shipped model.
_SMALLEST_GAIN = 0.01


class Outcome(NamedTuple):
    figures: list[tuple[str, str, str]]
    message: str


def train_locally(workspace: Workspace, list_name: str | None, truth: Truth | None, models: Models) -> Outcome:
    with reading(workspace) as results:
        names = [results.choose_list(list_name)] if list_name or truth else results.list_names()
        labels = [label for name in names for label in _labels(results, name, truth or {})]
    if len(labels) < FEWEST_LABELS:
        raise InputError(
            f"Training needs at least {FEWEST_LABELS} rows with a confirmed ID or a person's decision, "
            f"and there are {len(labels)}. Review more rows, or pass --truth."
        )
    shipped, readers = DecisionModel.load(DECISION_MODEL), Readers(models, workspace.score_cache)
    with Registry(workspace) as registry:
        present = registry.current_ids({label.answer for label in labels if label.answer})
        labels = [replace(label, answer=present.get(label.answer or "")) for label in labels]
        index = SemanticIndex(workspace, registry, readers.encoder.model)
        lessons, copies = prepare(Matcher(registry, readers, index), labels)
        read_shortlists(registry, readers, lessons + copies, lambda _: shipped.screen)
        size = registry.snapshot.studies
    # Confirmed IDs are all matches. Each row is also shown without its answer, or "none" would be unlearnt.
    absent = [lesson.without_answer() for lesson in lessons if lesson.label.answer in lesson.read]
    finals = by_fold(copies + absent, lambda some: adapt_final(some, shipped.final))
    before = [guess(lesson, shipped.final) for lesson in lessons + absent]
    after = [guess(lesson, finals[lesson.label.fold]) for lesson in lessons + absent]

    thresholds = shipped.thresholds(DEFAULT_TARGET_PRECISION, size)
    old, new = (
        figures([scored_guess(one, thresholds) for one in guesses[: len(lessons)]]) for guesses in (before, after)
    )
    table = [(name, str(old[name]), str(new[name])) for name in old]
    wrong = [
        sum(one.probability >= thresholds.link and not one.is_right for one in guesses) for guesses in (before, after)
    ]
    table.append(("wrong links, counting rows with their answer hidden", str(wrong[0]), str(wrong[1])))
    table.append(("log loss", f"{_losses(before).mean():.3f}", f"{_losses(after).mean():.3f}"))
    gains = _losses(before) - _losses(after)
    if gains.mean() <= max(_SMALLEST_GAIN, gains.std() / math.sqrt(len(gains))) or wrong[1] > wrong[0]:
        return Outcome(table, f"Trained on {len(labels):,} rows. It is not clearly better, so nothing was changed.")
    replace(shipped, final=finals[EVERY_FOLD]).save(workspace.decision_model)
    return Outcome(
        table,
        f"Trained on {len(labels):,} rows. It is better, and the next match will use it. "
        f"Delete {workspace.decision_model} to go back to the shipped model.",
    )


def _labels(results: Results, list_name: str, truth: Truth) -> list[Label]:
    """The model's own unaided links are no labels. The records' IDs are hidden, since they are the answers."""
    labels = []
    for record, link in zip(
        results.records(list_name),
        results.rows("FROM links WHERE list_name = ? ORDER BY row_number", list_name),
        strict=True,
    ):
        is_confirmed = link["decision"] == "linked" and link["id_status"] != "missing"
        if record.record_id in truth or link["decided_by"] != "model" or is_confirmed:
            answer = truth.get(record.record_id, link["nct_id"])
            labels.append(Label(replace(record, nct_cell=""), answer, answer or record.fingerprint))
    return labels


def _losses(guesses: Sequence[Guess]) -> np.ndarray:
    chances = [
        one.answer_probability if one.lesson.label.answer in one.lesson.read else 1 - one.any_probability
        for one in guesses
    ]
    return -np.log(np.clip(chances, 1e-4, 1)) * [one.lesson.label.weight for one in guesses]
