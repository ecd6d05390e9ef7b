"""Fits the models of a missing outcome and of a major change, and measures the verdicts out of fold."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import polars as pl
from scipy.optimize import minimize
from scipy.special import log_expit
from sklearn.metrics import roc_auc_score

from linkage.evaluation.metrics import share
from linkage.outcomes.case import Case
from linkage.outcomes.comparing import CaseFile, compared, judged
from linkage.outcomes.presence import FEATURES, Comparer, Likeness, Presence
from linkage.outcomes.switching import OVERLAP, Odds, Situation, sides_of, signs_of
from linkage.outcomes.verdict import OutcomeVerdict
from linkage.settings import Models
from linkage.storage.files import write_json
from linkage.text.normalise import digest_number
from linkage.weights import OUTCOME_PRESENCE, OUTCOME_SWITCHING
from scripts.measuring.accuracy_tables import markdown, with_tables

_FILES = ("switching.csv", "registry_versions.csv")
_FOLDS = 5
_PENALTY, _FREEDOM = 0.05, 3
# In log-likelihood.
_LEAST_GAIN = 2
# The share of `major` verdicts that must be right on the trials that are learnt from. A paper's accuses people.
_RIGHT = {Situation.LISTED: 0.55, Situation.ANNOUNCED: 0.62}
_HIGHEST_CUT = 0.6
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
        sides = zip(sides_of(self.case, self.likeness), _ABSENT, strict=False)
        return [(one, bool(re.search(codes, self.codes))) for one, codes in sides]


def read_trials(folder: Path, comparer: Comparer) -> list[Trial]:
    trials = []
    for name in _FILES:
        file = CaseFile(folder / name)
        for case, trial_id, *labels in zip(
            file.cases(), *map(file.column, ("trial_id", "verdict", "changes")), strict=True
        ):
            trials.append(Trial(name, digest_number(trial_id) % _FOLDS, case, comparer.likeness(*case[:3]), *labels))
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


def fit_odds(trials: Sequence[Trial], presence: Presence, *, overlap_alone: bool = False) -> dict[Situation, Odds]:
    models = {}
    for situation in Situation:
        own = [one for one in trials if Situation.of(one.case) == situation]
        found = [compared(one.case, one.likeness, presence)[1] for one in own]
        signs = pl.DataFrame([signs_of(one.case, one.likeness, presence, f) for one, f in zip(own, found, strict=True)])
        is_major = np.array([one.verdict == "major" for one in own])
        odds = _with_best_signs(signs.cast(pl.Float64).select(OVERLAP if overlap_alone else pl.all()), is_major)
        chances = np.array([odds.chance(row) for row in signs.iter_rows(named=True)])
        models[situation] = replace(odds, major_from=_cut_off(chances, is_major, _RIGHT.get(situation, 1)))
    return models


def _with_best_signs(signs: pl.DataFrame, is_major: np.ndarray) -> Odds:
    """From the overlap of stems on, the best sign is added for as long as it earns its place."""

    def fitted(names: list[str]) -> tuple[float, Odds]:
        rows = signs[names].to_numpy()

        def loss(weights: np.ndarray) -> float:
            scores = rows @ weights[1:] + weights[0]
            return float(
                weights[1:] @ weights[1:] / (2 * _FREEDOM) - log_expit(np.where(is_major, scores, -scores)).sum()
            )

        # With so few major changes, only common sense keeps a weight's sign right.
        bounds = [
            (None, 0) if name.endswith("found") else (None, None) if name == "registered" else (0, None)
            for name in names
        ]
        best = minimize(loss, np.zeros(len(names) + 1), bounds=[(None, None), *bounds])
        intercept, *weights = best.x.round(3).tolist()
        return best.fun, Odds(dict(zip(names, weights, strict=True)), intercept, 1)

    loss, odds = fitted(list(OVERLAP))
    while others := [fitted([*odds.weights, name]) for name in signs.columns if name not in odds.weights]:
        if (best := min(others, key=lambda one: one[0]))[0] > loss - _LEAST_GAIN:
            break
        loss, odds = best
    return odds


def _cut_off(chances: np.ndarray, is_major: np.ndarray, right: float) -> float:
    """The lowest at which enough of the calls are right."""
    cuts = (
        cut
        for cut in np.arange(0.15, _HIGHEST_CUT, 0.01)
        if is_major[chances >= cut].sum() >= right * max(1, (chances >= cut).sum())
    )
    return round(float(next(cuts, _HIGHEST_CUT)), 2)


def table(trials: Sequence[Trial]) -> str:
    columns: dict[str, list[tuple[Trial, OutcomeVerdict]]] = {f"`{name}`": [] for name in _FILES}
    by_overlap: dict[str, list[tuple[Trial, OutcomeVerdict]]] = {name: [] for name in columns}
    for fold in range(_FOLDS):
        presence = fit(others := [one for one in trials if one.fold != fold])
        for found, is_plain in ((columns, False), (by_overlap, True)):
            models = fit_odds(others, presence, overlap_alone=is_plain)
            for one in (one for one in trials if one.fold == fold):
                found[f"`{one.file}`"].append((one, judged(one.case, one.likeness, presence, models).verdict))
    figures = [
        _figures(rows) | {"The same by overlap of stems alone": _area(by_overlap[name])}
        for name, rows in columns.items()
    ]
    return markdown(["", *columns], ([name, *(one[name] for one in figures)] for name in figures[0]))


def _area(rows: Sequence[tuple[Trial, OutcomeVerdict]]) -> str:
    return f"{roc_auc_score([one.verdict == 'major' for one, _ in rows], [found.chance or 0 for _, found in rows]):.3f}"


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
        "Major changes that are called `major` or `unclear`": share(
            [found.verdict in ("major", "unclear") for one, found in rows if one.verdict == "major"]
        ),
        "Area under the ROC curve of `chance`": _area(rows),
    }


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), help="A folder for the models, fitted to every trial.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="Write the figures into this page.")
@click.option("--cache", type=click.Path(path_type=Path), help="A file in which to keep the transformers' scores.")
def main(folder: Path, output: Path | None, page: Path | None, cache: Path | None) -> None:
    """Read FOLDER's two files as `outcomes compare` does, and judge each trial with a model that never saw it."""
    trials = read_trials(folder, Comparer.of(Models(), cache))
    click.echo(figures := table(trials))
    if output:
        write_json(output / OUTCOME_PRESENCE.name, presence := fit(trials))
        write_json(output / OUTCOME_SWITCHING.name, fit_odds(trials, presence))
    if page:
        page.write_text(with_tables(page.read_text("utf-8"), {"switching": figures}), "utf-8")


if __name__ == "__main__":
    main()
