import json

import numpy as np
import pytest
from scipy.special import expit

from linkage.errors import InputError
from linkage.evaluation.metrics import Scored, Share, calibration_error, recall_at_precision
from linkage.evaluation.model_comparison import separation
from linkage.evaluation.truth import read_truth
from scripts.measuring.growth import growth_power
from tests.helpers import ADJUVANT, NEOADJUVANT, VERITY, write_table


def scored(is_right, probability):
    return Scored("A", "linked", "A" if is_right else "B", probability, True)


def test_wilsons_interval():
    assert Share(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)  # Newcombe's (1998) first example


def test_calibration_error():
    assert calibration_error([scored(at < 7, 0.9) for at in range(10)]) == pytest.approx(0.2)


def test_a_threshold_cannot_part_equal_scores():
    assert (
        recall_at_precision([scored(True, 0.9), scored(True, 0.8), scored(False, 0.8), scored(True, 0.1)], 0.9) == 0.25
    )


def test_growth_power_is_recovered():
    runs = {
        size: [scored(at < 1000 * expit(2 - 0.5 * np.log(size)), expit(2)) for at in range(1000)] for size in (1, 2, 4)
    }
    assert growth_power(runs) == pytest.approx(0.5, abs=0.01)


def test_separation_of_two_normal_samples():
    right = np.arange(4000) < 2000
    figures = separation(np.random.default_rng(0).normal(2.0 * right), right)
    expected = {"median_difference": 2, "kde_overlap": 0.32, "median_accuracy": 0.84, "youden_accuracy": 0.84}
    assert {name: figures[name] for name in expected} == pytest.approx(expected, rel=0.06)


def test_evaluate_counts_a_run_against_the_truth(office):
    answers = [("S101", VERITY), ("S102", ADJUVANT), ("S103", NEOADJUVANT), ("S110", "")]
    truth = write_table(office.folder / "truth.csv", [("Record ID", "NCT_ID"), *answers], ";")
    result = office.run("evaluate", "--truth", truth, "--format", "json")
    counts = {row["figure"]: (row["rows"], row["of"]) for row in json.loads(result.stdout)}
    assert [counts[name] for name in ("top_1", "precision", "recall", "review_share")] == [
        (2, 3),
        (1, 2),
        (1, 3),
        (1, 4),
    ]
    assert "8 rows are left out" in result.stderr


def test_an_open_question_in_a_truth_file_is_not_read_as_no_match(tmp_path):
    rows = [("record_id", "nct_id"), ("A", "None"), ("B", "nct 98126834")]
    assert read_truth(write_table(tmp_path / "truth.csv", rows)) == {"A": None, "B": "NCT98126834"}
    with pytest.raises(InputError, match=r"Line 4 .* has 'pending'"):
        read_truth(write_table(tmp_path / "truth.csv", [*rows, ("C", "pending")]))
