"""Training on the labelled lists, and linking each row with a model that never saw it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from linkage.evaluation.metrics import Scored
from linkage.registry.reader import Registry
from linkage.scoring.close_reading import Readers
from linkage.scoring.lessons import FOLDS, Label, Lesson, prepare, read_shortlists
from linkage.scoring.matcher import Matcher
from linkage.scoring.training import Trained, by_fold, fit_final, fit_screen, guess
from linkage.scoring.verdict import Verdict, decide
from linkage.settings import DEFAULT_TARGET_PRECISION


class Course(NamedTuple):
    """The rows as they are and with their answer declared, the copies that were learnt from, and what came of them."""

    plain: list[Lesson]
    declared: list[Lesson]
    copies: list[Lesson]
    trained: Trained

    def without(self, evidence: Sequence[str]) -> Trained:
        finals = by_fold(self.copies, lambda lessons: fit_final(lessons, evidence))
        guesses, with_right_id = (
            [guess(lesson, finals[lesson.label.fold]) for lesson in lessons] for lessons in (self.plain, self.declared)
        )
        return replace(self.trained, finals=finals, guesses=guesses, with_right_id=with_right_id)


class Judged(NamedTuple):
    label: Label
    verdict: Verdict
    scored: Scored


def train(registry: Registry, readers: Readers, labels: Sequence[Label]) -> Course:
    matcher = Matcher(registry, readers)
    plain, copies = prepare(matcher, labels)
    with_right_id = [
        replace(one, record=replace(one.record, nct_cell=one.answer)) for one in labels if one.typical and one.answer
    ]
    declared, _ = prepare(matcher, with_right_id, copies=False)
    screens = by_fold(copies, fit_screen)
    read_shortlists(registry, readers, plain + declared + copies, screens.__getitem__)
    untrained = Course(plain, declared, copies, Trained(screens, {}, [], [], registry.snapshot.studies))
    return untrained._replace(trained=untrained.without(()))


def link(matcher: Matcher, labels: Sequence[Label], trained: Trained) -> list[Judged]:
    """As `match` does it, with the default target precision."""
    judged = []
    for fold in range(FOLDS):
        model, own = trained.model(fold), [label for label in labels if label.fold == fold]
        thresholds = model.thresholds(DEFAULT_TARGET_PRECISION, matcher.registry.snapshot.studies)
        for label, candidates in zip(own, matcher.candidates([label.record for label in own], model), strict=True):
            verdict = decide(label.record, candidates, thresholds)
            best, was_found = verdict.best and verdict.best.nct_id, any(c.nct_id == label.answer for c in candidates)
            scored = Scored(label.answer, verdict.decision, best or None, verdict.probability or 0, was_found)
            judged.append(Judged(label, verdict, scored))
    return judged
