import math

import polars as pl
import pytest

import linkage
from tests import helpers as ids
from tests.helpers import append, edit, write_table


@pytest.mark.parametrize(
    ("record_id", "decision", "best", "id_status"),
    [
        ("S101", "linked", ids.VERITY, "confirmed"),
        ("S102", "linked", ids.VELOTINIB, "missing"),
        ("S103", "review", ids.NEOADJUVANT, "conflict"),
        ("S104", "linked", ids.SMOKING, "repaired"),
        ("S105", "linked", ids.ZENITH, "missing"),
        ("S106", "linked", ids.HIP, "retired"),
        ("S107", "linked", ids.PROTON, "repaired"),
        ("S108", "review", ids.COHORT_A, "missing"),
        ("S109", "review", None, "unknown"),
        ("S110", "no_match", None, "missing"),
    ],
)
def test_each_kind_of_id_cell(matched_demo, record_id, decision, best, id_status):
    link = matched_demo.links()[record_id]
    assert (link["decision"], link["id_status"]) == (decision, id_status)
    assert link["best_nct_id"] == best if best else link["probability"] < 0.2
    assert link["nct_id"] == (best if decision == "linked" else None)


def test_a_row_that_fits_two_cohorts_says_so(matched_demo):
    reason = matched_demo.links()["S108"]["reason"]
    assert 'says "Cohort A"' in reason
    assert f"tells it from {ids.COHORT_B}" in reason


def test_a_score_is_empty_where_a_side_lacks_the_field(matched_demo):
    links = matched_demo.links()
    assert (links["S107"]["criteria_score"], links["S107"]["outcome_score"]) == (None, None)
    assert min(links["S102"][name] for name in ("criteria_score", "outcome_score")) > 0.4


def test_a_missing_field_is_never_shown_as_evidence(matched_demo):
    [best] = matched_demo.sql("FROM candidates WHERE record_id = 'S108' AND rank = 1")
    assert "criteria_score" not in best["evidence"]
    assert set(best["contributions"]) - set(best["evidence"]) == {"baseline"}


def test_contributions_add_up_to_the_probability(matched_demo):
    read = matched_demo.sql("FROM candidates WHERE record_id = 'S108' AND probability IS NOT NULL")
    odds = [math.exp(sum(one["contributions"].values())) for one in read]
    assert [one["probability"] for one in read] == pytest.approx([each / (1 + sum(odds)) for each in odds])


def test_siblings_are_told_apart(office):
    titles = {
        "Weekly zentaglide versus placebo in children with type 2 diabetes": "NCT98207336",
        "Adjuvant darolimab in triple-negative breast cancer": ids.ADJUVANT,
        "Velotinib open-label extension": ids.EXTENSION,
        "Platform study of tasquitinib in EGFR-mutant lung cancer: cohort B": ids.COHORT_B,
        "Phase 2 trial in kidney cancer (protocol QX4417-201)": ids.VELOTINIB,
    }
    links = linkage.match(pl.DataFrame({"title": list(titles)}), workspace=office.workspace, list_name="other").links
    assert links["best_nct_id"].to_list() == list(titles.values())


def test_of_several_ids_in_a_cell_the_one_that_fits_is_taken(office):
    edit(office.list, "|NCT98167085|", "|NCT98167085; https://clinicaltrials.gov/study/NCT98153668|")
    office.match()
    link = office.links()["S103"]
    assert (link["nct_id"], link["declared_nct_id"]) == (ids.NEOADJUVANT, ids.NEOADJUVANT)


def test_the_last_of_many_criteria_still_counts(office):
    filler = [f"Laboratory value {letter}{number} is normal" for letter in "kmz" for number in range(25)]
    telling = "Inclusion criteria:\n" + "\n".join(f"- {item}" for item in filler)
    title = "Early mobilisation after cardiac surgery"
    rows = [("a", title, telling), ("b", title, telling + "\n- Elective coronary bypass surgery")]
    write_table(office.list, [("ID", "Title", "Criteria"), *rows])
    office.match()
    assert office.links()["b"]["criteria_score"] > office.links()["a"]["criteria_score"] + 0.2


def test_a_higher_target_needs_more_and_no_scoring(office):
    office.match("--target-precision", "0.999")
    first, second = office.sql("FROM runs ORDER BY run_id")
    assert second["link_threshold"] > first["link_threshold"]
    assert second["records_scored"] == 0
    assert "from 0.8 to 0.999" in office.match("--target-precision", "98", expect=3).stderr


def test_a_row_scores_the_same_in_any_company(office):
    title = "Vitamin D against asthma attacks"
    append(office.list, f"S113|Open|Chest|||{title}|||")
    office.match()
    office.workspace.joinpath("score-cache.sqlite").unlink()
    alone = linkage.match(pl.DataFrame({"title": [title]}), workspace=office.workspace, list_name="alone").links
    assert alone["probability"][0] == office.links()["S113"]["probability"]


def test_explain_names_sources_and_weights(matched_demo):
    text = matched_demo.run("explain", "S103").stdout
    assert f"{ids.ADJUVANT} conflict" in text
    assert "the list's ID, words, meaning" in text
    assert "lexical" not in text
    assert text.index(f"evidence on {ids.NEOADJUVANT}") < text.index(f"evidence on {ids.ADJUVANT}")
    assert "no record 'S999'" in matched_demo.run("explain", "S999", expect=3).stderr
