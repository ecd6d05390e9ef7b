import pytest

from linkage.scoring.matcher import Matcher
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
    candidates = Matcher.candidates

    def interrupted(*given, **named):
        assert (
            office.spawn("decide", "S103", "--accept", NEOADJUVANT, "--by", "reviewer")
            .communicate()[1]
            .startswith("S103: linked")
        )
        return candidates(*given, **named)

    monkeypatch.setattr(Matcher, "candidates", interrupted)
    office.match()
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
def test_export_and_import(office, tmp_path, suffix):
    decide(office, "S108", "--accept", COHORT_B, "--note", '=the "second", arm')
    decide(office, "S109", "--no-match")
    office.run("decisions", "export", tmp_path / f"kept.{suffix}")
    exported = office.sql("FROM decisions")
    (office.workspace / "decisions.sqlite").unlink()
    for new in (2, 0):
        assert f"Imported {new} new" in office.run("decisions", "import", tmp_path / f"kept.{suffix}").stderr
    assert office.sql("FROM decisions") == exported
