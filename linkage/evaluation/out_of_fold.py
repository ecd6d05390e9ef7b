"""Training on the labelled lists, and linking each row with a model that never saw it."""

from collections.abc import Sequence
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
    """The rows as they are, the copies that were learnt from, and what came of them."""

    plain: list[Lesson]
    copies: list[Lesson]
    trained: Trained

    def without(self, evidence: Sequence[str]) -> Trained:
        finals = by_fold(self.copies, lambda lessons: fit_final(lessons, evidence))
        guesses = [guess(lesson, finals[lesson.label.fold]) for lesson in self.plain]
        return Trained(self.trained.screens, finals, guesses, self.trained.registry_size)


class Judged(NamedTuple):
    label: Label
    verdict: Verdict
    scored: Scored


def train(registry: Registry, readers: Readers, labels: Sequence[Label]) -> Course:
    plain, copies = prepare(Matcher(registry, readers), labels)
    screens = by_fold(copies, fit_screen)
    read_shortlists(registry, readers, plain + copies, screens.__getitem__)
    untrained = Course(plain, copies, Trained(screens, {}, [], registry.snapshot.studies))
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
