"""Fits the model of whether an outcome is present, and measures the verdicts out of fold for docs/outcomes.md."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
from scipy.optimize import minimize
from scipy.special import log_expit

from linkage.evaluation.metrics import share
from linkage.outcomes.audit import audit
from linkage.outcomes.comparing import Case, CaseFile
from linkage.outcomes.presence import FEATURES, Comparer, Likeness, Presence, features
from linkage.outcomes.verdict import OutcomeVerdict, verdict_on
from linkage.settings import Models
from linkage.storage.files import write_json
from linkage.text.normalise import digest_number
from scripts.measuring.accuracy_tables import markdown, with_tables

_FILES = ("switching.csv", "registry_versions.csv")
_FOLDS = 5
_PENALTY = 0.05
# The raters' codes for a reported primary outcome that was not a registered one, and for the reverse.
_ABSENT = ("new_primary|primary_from_secondary", "primary_omitted|primary_to_secondary")


class Trial(NamedTuple):
    file: str
    fold: int
    case: Case
    likeness: Likeness
    verdict: str
    codes: str

    def sides(self) -> list[tuple[np.ndarray, bool]]:
        """Each side's primary outcomes against the other's, and whether the raters found one of them absent."""
        mine, registered, _ = self.case
        own, theirs = ([at for at, one in enumerate(side) if one.role == "primary"] for side in (mine, registered))
        if not (own and theirs):
            return []
        rows = features(self.likeness, mine, registered, theirs)[own]
        turned = features(self.likeness.turned(), registered, mine, own)[theirs]
        return [(one, bool(re.search(codes, self.codes))) for one, codes in zip((rows, turned), _ABSENT, strict=True)]

    def judged(self, presence: Presence) -> OutcomeVerdict:
        mine, registered, _ = self.case
        findings = audit(mine, registered, self.likeness, presence) if mine and registered else []
        return verdict_on(mine, registered, findings)


def read_trials(folder: Path, comparer: Comparer) -> list[Trial]:
    trials = []
    for name in _FILES:
        file = CaseFile(folder / name)
        for case, trial_id, *labels in zip(
            file.cases(), *map(file.column, ("trial_id", "verdict", "changes")), strict=True
        ):
            trials.append(Trial(name, digest_number(trial_id) % _FOLDS, case, comparer.likeness(*case), *labels))
    return trials


def fit(trials: Sequence[Trial]) -> Presence:
    """The raters say only that some outcome is absent, so a side's chance is that of any of its outcomes."""
    sides = [side for trial in trials for side in trial.sides()]
    rows, labels = np.concatenate([one for one, _ in sides]), np.array([label for _, label in sides])
    side_of = np.repeat(np.arange(len(sides)), [len(one) for one, _ in sides])

    def loss(weights: np.ndarray) -> float:
        none_absent = np.bincount(side_of, log_expit(-(rows @ weights[1:] + weights[0])))
        fitted = np.where(labels, np.log(-np.expm1(none_absent) + 1e-9), none_absent)
        return float(_PENALTY * weights[1:] @ weights[1:] - fitted.sum())

    intercept, *weights = minimize(loss, np.zeros(len(FEATURES) + 1)).x.round(3).tolist()
    presence = Presence(weights, intercept, 0.5)
    compared = [trial for trial in trials if trial.sides()]
    worst = np.array([max(presence.absence(rows).max() for rows, _ in trial.sides()) for trial in compared])
    is_major = np.array([trial.verdict == "major" for trial in compared])
    cuts = np.arange(0.05, 0.7, 0.01)
    f1 = [2 * (is_major & (worst >= cut)).sum() / (is_major.sum() + (worst >= cut).sum()) for cut in cuts]
    return replace(presence, absent_from=round(float(cuts[np.argmax(f1)]), 2))


def table(trials: Sequence[Trial]) -> str:
    models = {fold: fit([one for one in trials if one.fold != fold]) for fold in range(_FOLDS)}
    judged = [(one, one.judged(models[one.fold])) for one in trials]
    columns = {f"`{name}`": [two for two in judged if two[0].file == name] for name in _FILES}
    columns["`switching.csv`, without `unclear`"] = [
        two for two in columns["`switching.csv`"] if two[1].verdict != "unclear"
    ]
    figures = [_figures(rows) for rows in columns.values()]
    return markdown(["", *columns], ([name, *(one[name] for one in figures)] for name in figures[0]))


def _figures(rows: Sequence[tuple[Trial, OutcomeVerdict]]) -> dict[str, object]:
    def is_retimed(found: OutcomeVerdict) -> bool:
        return "time_frame_changed" in (found.changes or "")

    recall = share([found.verdict == "major" for one, found in rows if one.verdict == "major"])
    specificity = share([found.verdict != "major" for one, found in rows if one.verdict != "major"])
    return {
        "Trials": len(rows),
        "Called `unclear`": sum(found.verdict == "unclear" for _, found in rows),
        "Called `major`, and rightly": share(
            [one.verdict == "major" for one, found in rows if found.verdict == "major"]
        ),
        "Major changes that are found": recall,
        "Balanced accuracy, major against the rest": f"{((recall.value or 0) + (specificity.value or 0)) / 2:.3f}",
        "Called `none`, but major": share([one.verdict == "major" for one, found in rows if found.verdict == "none"]),
        "Changed time frames that are found": share([is_retimed(f) for one, f in rows if "change_timing" in one.codes]),
        "Called `time_frame_changed`, and rightly": share(["timing" in one.codes for one, f in rows if is_retimed(f)]),
    }


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), help="Write the model, fitted to every trial, here.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="Write the figures into this page.")
@click.option("--cache", type=click.Path(path_type=Path), help="A file in which to keep the transformers' scores.")
def main(folder: Path, output: Path | None, page: Path | None, cache: Path | None) -> None:
    """Read FOLDER's two files as `outcomes compare` does, and judge each trial with a model that never saw it."""
    trials = read_trials(folder, Comparer.of(Models(), cache))
    click.echo(figures := table(trials))
    if output:
        write_json(output, asdict(fit(trials)))
    if page:
        page.write_text(with_tables(page.read_text("utf-8"), {"switching": figures}), "utf-8")


if __name__ == "__main__":
    main()
