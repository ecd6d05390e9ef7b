"""Measuring the outcome scorer, the audit and the abbreviation finder as they ship."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn import metrics

from linkage.documents.outcome_lists import outcomes_in_cell
from linkage.evaluation.outcome_measures import stem_overlap
from linkage.outcomes.audit import FindingKind
from linkage.outcomes.case import case_of
from linkage.outcomes.comparing import judge
from linkage.outcomes.pair_files import PairFile
from linkage.outcomes.presence import Comparer
from linkage.outcomes.scorer import SAME_FROM, OutcomeScorer
from linkage.text.abbreviations import defined_abbreviations

# Only primary outcomes are on either side, so a promoted outcome looks new, and a demoted one omitted.
_CODES = {
    FindingKind.NEW: "new_primary|primary_from_secondary",
    FindingKind.OMITTED: "primary_omitted|primary_to_secondary",
    FindingKind.TIME_FRAME_CHANGED: "(change|added|omitted)_timing",
    FindingKind.TOOL_CHANGED: "(change|added|omitted)_measurement",
    FindingKind.METRIC_CHANGED: "(change|added|omitted)_aggregation",
}
_AS_CODED = {FindingKind.DEMOTED: FindingKind.OMITTED}


class Result(NamedTuple):
    data: str
    method: str
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    balanced_accuracy: float | None = None


def result_of(data: str, method: str, truth: np.ndarray, guessed: np.ndarray) -> Result:
    figures = metrics.precision_recall_fscore_support(truth, guessed, average="binary", zero_division=0)[:3]
    balanced = metrics.balanced_accuracy_score(truth, guessed) if len(set(truth)) > 1 else None
    return Result(
        data, method, *(None if figure is None else round(float(figure), 3) for figure in (*figures, balanced))
    )


def best_cut_off(values: np.ndarray, truth: np.ndarray, goal: str) -> float:
    """The cut-off with the best "f1", or otherwise the best balanced accuracy, which is Youden's."""
    false_rate, recall, cuts = metrics.roc_curve(truth, values, drop_intermediate=False)
    hits, false_alarms = recall * truth.sum(), false_rate * (~truth).sum()
    return float(
        cuts[np.argmax(2 * hits / (hits + false_alarms + truth.sum()) if goal == "f1" else recall - false_rate)]
    )


def on_unseen_pairs(path: Path, scorer: OutcomeScorer) -> list[Result]:
    file = PairFile(path)
    labels, overlaps = np.array(file.labels()), np.array([stem_overlap(*texts) for texts in file.texts])
    return [
        result_of(
            path.stem,
            "stems, best cut-off for these pairs",
            labels,
            overlaps >= best_cut_off(overlaps, labels, "youden"),
        ),
        result_of(path.stem, "trial-link", labels, scorer.score_pairs(file.pairs()) >= SAME_FROM),
    ]


def on_changes(path: Path, comparer: Comparer) -> list[Result]:
    """Positive means changed. Rows that a rater flagged are skipped."""
    file = PairFile(path)
    columns = zip(file.texts, file.labels(), file.column("changes"), file.column("rater_note"), strict=True)
    rows = [row for row in columns if row[-1] != "1"]
    changed = np.array([not same for _, same, _, _ in rows])
    truth = [{kind for kind, pattern in _CODES.items() if re.search(pattern, codes)} for _, _, codes, _ in rows]
    found = [_audit_kinds(comparer, *texts) for texts, *_ in rows]
    distance = np.array([1 - stem_overlap(*texts) for texts, *_ in rows])
    by_stems = np.zeros(len(rows), bool)
    for fold in range(3):
        test = np.arange(len(rows)) % 3 == fold
        by_stems[test] = distance[test] >= best_cut_off(distance[~test], changed[~test], "youden")
    results = [
        result_of(path.stem, "any change: stems, cut-off from other folds", changed, by_stems),
        result_of(path.stem, "any change: trial-link", changed, np.array([bool(kinds) for kinds in found])),
    ]
    for kind in _CODES:
        flags = (np.array([kind in kinds for kinds in side]) for side in (truth, found))
        results.append(result_of(path.stem, f"{kind}: trial-link", *flags))
    return results


def on_abbreviations(texts: Path, defined: Path) -> list[Result]:
    """The rules were worked out on texts with even numbers, so the odd ones are the test."""
    text_rows, defined_rows = (
        pl.read_csv(p, separator="\t", quote_char=None, infer_schema=False) for p in (texts, defined)
    )
    truth = set(defined_rows.select("group", "short_form", "long_form").iter_rows())
    found = {
        (group, *pair)
        for group, text in text_rows.select("group", "text").iter_rows()
        for pair in defined_abbreviations(text)
    }
    results = []
    for name, digits in (("odd-numbered texts (unseen)", "13579"), ("all texts", "0123456789")):
        either = sorted(item for item in truth | found if item[0][-1] in digits)
        flags = (np.array([item in side for item in either]) for side in (truth, found))
        results.append(result_of(f"{defined.stem}, {name}", "trial-link", *flags)._replace(balanced_accuracy=None))
    return results


def _audit_kinds(comparer: Comparer, registered: str, passage: str) -> set[FindingKind]:
    findings = judge(case_of([], passage, outcomes_in_cell("primary", registered)), comparer).findings
    return {
        _AS_CODED.get(one.kind, one.kind) for one in findings if "primary" in (one.record_role, one.registry_role)
    } - {FindingKind.MATCHED}
