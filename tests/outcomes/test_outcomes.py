import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.documents.outcome_lists import outcomes_in_cell
from linkage.documents.outcome_parts import take_apart
from linkage.outcomes.wording import pair_of
from tests.helpers import edit, read_csv, run, write_table

PAIRS = [
    ("patient satisfaction", "patient comfort", "false"),
    ("systolic blood pressure", "diastolic blood pressure", "false"),
    ("overall survival", "progression-free survival", "false"),
    ("overall survival", "", "false"),
    ("HbA1c", "glycated haemoglobin", "true"),
    ("PFS", "Progression-free survival at 2 years", "true"),
    ("Change from baseline in body weight at week 12", "body weight", "true"),
    ("Pain measured by a visual analogue scale", "pain", "true"),
]
SCRAPS = st.lists(st.sampled_from([*"aB1 ;,()[]-", " at 3 weeks", " OS ", " using ", "pain"]), max_size=12).map("".join)


def score(tmp_path, rows, *more):
    pairs = write_table(tmp_path / "pairs.csv", [("text_a", "text_b"), *rows])
    run("outcomes", "score", "--input", pairs, "--output", tmp_path / "scored.csv", *more)
    return read_csv(tmp_path / "scored.csv")


def test_same_is_about_what_is_measured_in_either_order(tmp_path):
    forward, backward = (score(tmp_path, [(pair[a], pair[b]) for pair in PAIRS]) for a, b in ((0, 1), (1, 0)))
    assert [(row["text_a"], row["text_b"], row["same"]) for row in forward] == PAIRS
    assert [row["score"] for row in forward] == [row["score"] for row in backward]


def test_an_outcome_is_taken_apart():
    outcome = take_apart("Change from baseline in pain and stiffness, measured by the WOMAC index at 12 weeks")
    assert (outcome.measure, outcome.tool, outcome.metric, outcome.days) == (
        "pain and stiffness",
        "WOMAC index",
        "change",
        [84],
    )
    assert {"pain", "stiffness"} <= set(outcome.variants)
    assert take_apart("6-minute walk distance").time_frame == ""


def test_context_defines_an_abbreviation():
    assert pair_of("QZS", "quiet zone score", "We used the quiet zone score (QZS).").is_identical


@given(SCRAPS, SCRAPS)
def test_any_two_texts_pair_the_same_either_way(first, second):
    assert pair_of(first, second) == pair_of(second, first)
    assert all(one.outcome.text.strip() for one in outcomes_in_cell("primary", first))


def findings(office, *more):
    office.run("outcomes", "audit", "--output", office.folder / "findings.csv", *more)
    rows = office.sql("FROM outcome_findings")
    assert len(read_csv(office.folder / "findings.csv")) == len(rows)
    assert {row["registry_date"] for row in rows} == {"2026-01-05"}
    return {(row["record_id"], row["kind"], row["record_outcome"] or row["registry_outcome"]) for row in rows}


def test_the_audit_names_each_kind(office):
    edit(office.list, "PFS at 3 years", "PFS at 3 years; Quality of life measured by EQ-5D")
    edit(office.list, "Body weight;", "Proportion of patients with body weight;")
    office.match()
    assert findings(office) >= {
        ("S101", "promoted", "Overall survival at 5 years"),
        ("S101", "demoted", "PFS at 3 years"),
        ("S101", "tool_changed", "Quality of life measured by EQ-5D"),
        ("S102", "matched", "Objective response rate"),
        ("S102", "omitted", "Overall survival"),
        ("S105", "time_frame_changed", "Change in glycated haemoglobin at week 52"),
        ("S105", "metric_changed", "Proportion of patients with body weight"),
        ("S105", "new", "Diastolic blood pressure"),
    }


def test_a_core_outcome_set(office):
    (office.folder / "core.txt").write_text("Outcome\n\nOverall survival\n")
    found = findings(office, "--core-set", office.folder / "core.txt")
    assert {record_id for record_id, kind, _ in found if kind == "core_covered"} == {"S101", "S102"}
    assert ("S106", "core_not_covered", "Overall survival") in found


def test_a_trained_model_learns_its_labels(tmp_path, matched_demo):
    things = ("sleep", "appetite", "mood", "balance", "memory", "vision")
    rows = [(f"{a} diary", f"{b} rating", int("sleep" in (a, b))) for a in things for b in things] * 3
    labelled = write_table(tmp_path / "labelled.csv", [("text_a", "text_b", "label"), *rows])
    matched_demo.run(
        "outcomes",
        "train",
        "--input",
        labelled,
        "--output",
        tmp_path / "model",
        "--epochs",
        "6",
        "--registry-pairs",
        "5",
    )
    scored = score(
        tmp_path,
        [("sleep diary", "vision rating"), ("memory diary", "vision rating")],
        "--outcome-model",
        tmp_path / "model",
    )
    assert [row["same"] for row in scored] == ["true", "false"]


@pytest.mark.parametrize(
    ("header", "cause"), [(("a", "b"), "no column text_a"), (("text_a", "text_b"), "no column label")]
)
def test_a_missing_column_is_named(tmp_path, header, cause):
    pairs = write_table(tmp_path / "pairs.csv", [header, ("x", "y")])
    assert cause in run("outcomes", "train", "--input", pairs, "--output", tmp_path / "model", expect=3).stderr
