"""The comparison of Koroleva et al. (2019): single measures, classifiers over them, and a fine-tuned transformer."""

import logging
import warnings
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import ensemble, gaussian_process, neighbors, neural_network, svm, tree
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

from linkage.errors import InputError
from linkage.evaluation.outcome_checks import Result, best_cut_off, result_of
from linkage.evaluation.outcome_measures import Resources, measures
from linkage.models.runtime import run_in_batches
from linkage.outcomes.pair_files import PairFile
from linkage.outcomes.scorer import SAME_FROM, combine
from linkage.text.normalise import fold
from linkage.training.outcomes import Labelled, fit_wording, tune_transformer

log = logging.getLogger(__name__)

FOLDS = 3
_PAPER_FOLDS = "random folds"
_CUT = np.log(SAME_FROM / (1 - SAME_FROM))
Split = tuple[np.ndarray, np.ndarray]

# The paper's settings, where it gives them.
_CLASSIFIERS: dict[str, Callable[[], Any]] = {
    "random forest": lambda: ensemble.RandomForestClassifier(300, max_depth=25, min_samples_split=5, random_state=0),
    "extra trees": lambda: ensemble.ExtraTreesClassifier(random_state=0),
    "gradient boosting": lambda: ensemble.GradientBoostingClassifier(random_state=0),
    "AdaBoost": lambda: ensemble.AdaBoostClassifier(random_state=0),
    "decision tree": lambda: tree.DecisionTreeClassifier(random_state=0),
    "nearest neighbours": lambda: neighbors.KNeighborsClassifier(13, p=1),
    "support vectors": lambda: svm.SVC(C=1000, gamma=0.001),
    "perceptron": lambda: neural_network.MLPClassifier((50, 100, 50), "tanh", random_state=0),
    "Gaussian process": lambda: gaussian_process.GaussianProcessClassifier(optimizer=None),
}


def compare_methods(path: Path, resources: Resources, free: Sequence[Labelled], base: str, device: str) -> list[Result]:
    """Models and the simple measures' cut-offs are out of fold. The trained scorers keep their shipped cut-offs."""
    file = PairFile(path)
    pairs, labels = file.pairs(), np.array(file.labels())
    if min(labels.sum(), (~labels).sum()) < 5 * FOLDS:
        raise InputError(f"Cross-validation needs at least {5 * FOLDS} pairs of each label.")
    available = measures([text for texts in file.texts for text in texts], resources)
    values = {
        name: np.array([measure(*texts) for texts in file.texts]) for name, measure in available.items() if measure
    }
    labelled = list(map(Labelled, pairs, labels.tolist()))
    results = []
    for name, splits in _splits(file, labels):
        data = f"{path.stem}, {name}"
        guesses = _by_measures(values, labels, splits)
        if name == _PAPER_FOLDS:
            as_given = [(fold(first), fold(second)) for first, second in file.texts]
            guesses["transformer, without variants"] = (
                _tuned_logits(as_given, labelled, (), splits, base, device) >= _CUT
            )
        tuned = _tuned_logits([pair.texts for pair in pairs], labelled, free, splits, base, device)
        wording = _wording_logits(labelled, splits)
        guesses["transformer, with variants"], guesses["wording model, with variants"] = tuned >= _CUT, wording >= _CUT
        guesses["trial-link (both of those)"] = combine(pairs, tuned, wording) >= SAME_FROM
        results += [result_of(data, method, labels, guessed) for method, guessed in guesses.items()]
        results += [Result(data, f"{method} (not run)") for method in available if method not in values]
    return results


def _splits(file: PairFile, labels: np.ndarray) -> Iterator[tuple[str, list[Split]]]:
    yield _PAPER_FOLDS, list(StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(labels, labels))
    if file.has("group"):
        by_group = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=0)
        yield "folds by group", list(by_group.split(labels, labels, file.column("group")))


def _by_measures(values: dict[str, np.ndarray], labels: np.ndarray, splits: list[Split]) -> dict[str, np.ndarray]:
    guesses = {name: np.zeros(len(labels), bool) for name in (*values, *_CLASSIFIERS)}
    table = np.column_stack(list(values.values()))
    for train, test in splits:
        for name, value in values.items():
            guesses[name][test] = value[test] >= best_cut_off(value[train], labels[train], "f1")
        for name, make in _CLASSIFIERS.items():
            with warnings.catch_warnings(action="ignore"):
                guesses[name][test] = make().fit(table[train], labels[train]).predict(table[test])
    return guesses


def _tuned_logits(
    texts: list[tuple[str, str]],
    labelled: list[Labelled],
    free: Sequence[Labelled],
    splits: list[Split],
    base: str,
    device: str,
) -> np.ndarray:
    logits, extra = np.zeros(len(texts)), [(one.pair.texts, one.same) for one in free]
    for number, (train, test) in enumerate(splits, 1):
        log.info("Fine-tuning for fold %s of %s.", number, len(splits))
        network = tune_transformer([(texts[at], labelled[at].same) for at in train], extra, base=base, device=device)
        logits[test] = run_in_batches(network, [texts[at] for at in test], 64)[:, 0]
    return logits


def _wording_logits(labelled: list[Labelled], splits: list[Split]) -> np.ndarray:
    logits = np.zeros(len(labelled))
    for train, test in splits:
        features = np.array([labelled[at].pair.features() for at in test], float)
        logits[test] = fit_wording([labelled[at] for at in train]).predict(features, raw_score=True)
    return logits
