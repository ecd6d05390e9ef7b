import re
import shutil

import pytest

from linkage.jobs import linking as pipeline
from linkage.judge.judge import is_another_trial
from tests.helpers import ADJUVANT, COHORT_A, COHORT_B, NEOADJUVANT, append, drop_lines, edit


def decide(office, record_id, *said, expect=0):
    return office.run("decide", record_id, *said, "--by", "reviewer", expect=expect)


def state(office, record_id):
    link = office.links()[record_id]
    return link["decision"], link["nct_id"], link["decided_by"]


def test_a_decision_shows_at_once_and_moves_no_other_row(office):
    before = office.links()
    decide(office, "S108", "--accept", COHORT_B.lower(), "--note", "Checked the protocol")
    after = office.links()
    assert state(office, "S108") == ("linked", COHORT_B, "reviewer")
    assert "Checked the protocol" in after.pop("S108")["reason"]
    assert after == {record_id: link for record_id, link in before.items() if record_id != "S108"}
    decide(office, "S108", "--undo")
    assert office.links() == before


def test_it_outlives_new_order_spelling_dump_and_results(office):
    decide(office, "S108", "--accept", COHORT_B)
    decide(office, "S109", "--no-match")
    drop_lines(office.list, "S108")
    append(office.list, "S108|Open|Thoracic|||A platform study of tasquitinib in EGFR mutant lung cancers|||")
    edit(office.dump / "studies.txt", "|60|", "|61|")
    (office.workspace / "results.duckdb").unlink()
    office.match()
    assert state(office, "S108") == ("linked", COHORT_B, "reviewer")
    assert state(office, "S109") == ("no_match", None, "reviewer")


def test_a_rejected_study_is_never_proposed_again(office):
    for nct_id in (COHORT_A, COHORT_B):
        decide(office, "S108", "--reject", nct_id)
        assert office.links()["S108"]["best_nct_id"] != nct_id
        assert office.links()["S108"]["decision"] != "linked"
    office.match()
    assert office.links()["S108"]["best_nct_id"] not in (COHORT_A, COHORT_B)


@pytest.mark.parametrize(
    ("change", "why"),
    [
        (lambda office: edit(office.list, "tasquitinib in EGFR", "lorvastat in EGFR"), "seems to be another trial"),
        (lambda office: drop_lines(office.dump / "studies.txt", COHORT_B), "no longer in the registry"),
    ],
)
def test_it_lapses_with_the_reason(office, change, why):
    decide(office, "S108", "--accept", COHORT_B)
    change(office)
    office.match("--allow-shrink")
    assert state(office, "S108") == ("review", None, "model")
    assert why in office.links()["S108"]["reason"]


def test_one_made_while_a_job_runs_is_in_its_results(office, monkeypatch):
    score = pipeline.judge_rows

    def interrupted(*given, **named):
        assert (
            office.spawn("decide", "S103", "--accept", NEOADJUVANT, "--by", "reviewer")
            .communicate()[1]
            .startswith("S103: linked")
        )
        return score(*given, **named)

    monkeypatch.setattr(pipeline, "judge_rows", interrupted)
    office.match("--target-precision", 0.97)
    assert state(office, "S103") == ("linked", NEOADJUVANT, "reviewer")
    assert {"record_id": "S103", "declared_nct_id": ADJUVANT, "correct_nct_id": NEOADJUVANT}.items() <= office.sql(
        "ids-to-correct"
    )[1].items()


def test_bad_decisions_are_refused(office):
    assert "not in the registry" in decide(office, "S108", "--accept", "NCT98999999", expect=3).stderr
    assert "not one NCT ID" in decide(office, "S108", "--reject", "soon", expect=3).stderr
    assert "Give one of" in decide(office, "S108", "--accept", COHORT_A, "--no-match", expect=2).stderr
    assert office.sql("FROM decisions") == []


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "jsonl"])
def test_export_and_import(office, matched_demo, tmp_path, suffix):
    decide(office, "S108", "--accept", COHORT_B, "--note", '=the "second", arm')
    decide(office, "S109", "--no-match")
    office.run("decisions", "export", tmp_path / f"kept.{suffix}")
    exported = office.sql("FROM decisions")
    shutil.rmtree(office.workspace)
    shutil.copytree(matched_demo.workspace, office.workspace)
    for new in (2, 0):
        assert f"Imported {new} new" in office.run("decisions", "import", tmp_path / f"kept.{suffix}").stderr
    assert office.sql("FROM decisions") == exported


PLATFORM = "Platform study of tasquitinib in EGFR-mutant lung cancer"


def match_rows(office, *lines):
    office.list.write_text("\n".join(lines), encoding="utf-8")
    return office.match("--allow-shrink")


def test_it_never_jumps_to_a_twin_row(office):
    first, second = f"{PLATFORM}|left wing", f"{PLATFORM}|right wing"
    match_rows(office, "Title|Ward", first)
    decide(office, "1", "--accept", COHORT_B)
    match_rows(office, "Title|Ward", second, first)
    assert [state(office, number)[1] for number in "12"] == [None, COHORT_B]
    decide(office, "2", "--undo")
    assert state(office, "2")[1] is None
    decide(office, "2", "--accept", COHORT_A)
    assert "had settled were removed" in match_rows(office, "Title|Ward", second).stderr
    assert state(office, "1") == ("review", None, "model")
    assert office.sql("SELECT record_id, title FROM decisions") == [{"record_id": None, "title": PLATFORM}]


def test_a_detached_decision_is_listed_and_can_be_reattached(office):
    decide(office, "S108", "--accept", COHORT_B, "--note", "From the protocol")
    edit(office.list, "S108|Open|Thoracic", "S208|Open|Thoracic")
    edit(office.list, PLATFORM, "The lung platform")
    assert "detached-decisions" in office.match().stderr
    [detached] = office.sql("detached-decisions")
    assert (detached["former_record_id"], detached["title"], detached["nct_id"]) == ("S108", PLATFORM, COHORT_B)
    assert "no detached decision" in decide(office, "S208", "--reattach", "0000", expect=3).stderr
    office.run("decide", "S208", "--reattach", detached["reference"], "--by", "clerk")
    assert state(office, "S208") == ("linked", COHORT_B, "clerk")
    assert re.search("First decided by reviewer on .* From the protocol", office.links()["S208"]["reason"])
    assert office.sql("detached-decisions") == []


def test_a_twin_that_came_later_does_not_inherit_it(office):
    decide(office, "S108", "--accept", COHORT_B)
    append(office.list, f"S300|Open|Thoracic|Harbourside Cancer Group||{PLATFORM}|||")
    office.match()
    drop_lines(office.list, "S108")
    office.match()
    assert state(office, "S300") == ("review", None, "model")


def test_undo_follows_a_row_that_moved(office):
    match_rows(office, "Title", PLATFORM, "Local audit of waiting times")
    decide(office, "1", "--accept", COHORT_B)
    match_rows(office, "Title", "Local audit of waiting times", PLATFORM)
    assert office.sql("SELECT record_id FROM decisions") == [{"record_id": "2"}]
    decide(office, "2", "--undo")
    assert state(office, "2") == ("review", None, "model")


@pytest.mark.parametrize(
    ("old", "new", "is_another"),
    [
        ("Tasquitinib in lung cancer: cohort A", "Tasquitinib in lung cancer: cohort B", True),
        ("Tasquitinib in resectable lung cancer", "Tasquitinib in unresectable lung cancer", True),
        ("Tea for typical migraine", "Tea for atypical migraine", True),
        ("Tea for gout in adults", "Tea for gout in adults: extension", True),
        ("Velotinib with radiotherapy in breast cancer", "Velotinib without radiotherapy in breast cancer", True),
        ("Velotinib in HER2+ breast cancer", "Velotinib in HER2- breast cancer", True),
        ("Velotinib in patients <65 years", "Velotinib in patients >65 years", True),
        ("Velotinib in HER2+ breast cancer", "Velotinib in HER2-positive breast cancer", False),
        ("Velotinib in patients <65 years", "Velotinib in patients under 65 years", False),
        ("Bev + FOLFOX in mCRC", "Bevacizumab + FOLFOX in metastatic colorectal cancer", False),
        ("Bev + FOLFOX in mCRC", "Cetuximab + FOLFOX in mCRC", True),
        ("Texts for smoking cessaton", "Texts for Smoking Cessation", False),
        ("Tea for gout in adults", "A phase II study of tea for gout in adults", False),
    ],
)
def test_what_makes_another_trial(old, new, is_another):
    assert is_another_trial(old, new) == is_another


def test_a_rejection_lapses_too(office):
    decide(office, "S108", "--reject", NEOADJUVANT)
    edit(office.list, PLATFORM, office.links()["S103"]["title"])
    office.match()
    link = office.links()["S108"]
    assert (link["decision"], link["best_nct_id"]) == ("review", NEOADJUVANT)
    assert f"rejected {NEOADJUVANT}, but the record seems to be another trial" in link["reason"]


def test_deciding_one_row_hides_no_other_rows_lost_link(office):
    decide(office, "S108", "--accept", COHORT_B)
    drop_lines(office.dump / "studies.txt", COHORT_B)
    office.run("ingest", "--aact", office.dump, "--allow-shrink")
    decide(office, "S109", "--no-match")
    office.match()
    assert ("S108", "link_lost") in office.changes()


def test_explain_marks_a_rejected_study(office):
    decide(office, "S108", "--reject", COHORT_A)
    assert f"{COHORT_A} (rejected by reviewer)" in office.run("explain", "S108").stdout


def test_importing_for_an_unknown_list_warns(office, tmp_path):
    decide(office, "S109", "--no-match")
    office.run("decisions", "export", tmp_path / "kept.csv")
    edit(tmp_path / "kept.csv", "\nlist,", "\nother,")
    assert "no list called 'other'" in office.run("decisions", "import", tmp_path / "kept.csv").stderr


def test_added_words_that_point_to_a_sibling_send_it_back(office):
    match_rows(office, "ID|Title", "S1|Darolimab in triple-negative breast cancer")
    decide(office, "S1", "--accept", ADJUVANT)
    match_rows(office, "ID|Title", "S1|Neoadjuvant darolimab in triple-negative breast cancer")
    assert state(office, "S1")[:2] == ("review", None)
    assert f"now fits {NEOADJUVANT}" in office.links()["S1"]["reason"]


def test_an_export_spares_a_backup_with_other_decisions(office, matched_demo):
    decide(office, "S108", "--accept", COHORT_B)
    for _ in range(2):
        office.run("decisions", "export", office.folder / "kept.csv")
    assert "workspace lacks (1)" in matched_demo.run("decisions", "export", office.folder / "kept.csv", expect=3).stderr
