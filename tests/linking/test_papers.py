"""The papers are made up."""

from datetime import date

import pytest

from linkage.records.reader import read_list
from tests.helpers import ROOT, write_table

MUSIC, VITAMIN = "NCT98328089", "NCT98274421"
PAPERS = ROOT / "data/papers.ris"
HEADER = ("id", "title", "abstract", "authors", "year")


def test_from_an_export_to_verdicts(office):
    office.run("match", "--input", PAPERS)
    office.run("outcomes", "audit", "--list", "papers")
    links = office.sql("FROM links WHERE list_name = 'papers'")
    assert [(one["nct_id"], one["id_status"]) for one in links] == [
        (VITAMIN, "confirmed"),
        (MUSIC, "missing"),
        (None, "missing"),
    ]
    assert links[2]["decision"] == "no_match"
    assert "about other work" in links[2]["reason"]
    verdicts = office.sql("FROM outcome_verdicts WHERE list_name = 'papers'")
    assert [one["verdict"] for one in verdicts] == ["major", "none"]
    assert office.sql("FROM runs WHERE list_name = 'papers'")[0]["decision_model"] == "papers"


def test_an_abstract_is_read_into_a_trial():
    trial = read_list(PAPERS).records[1].trial
    assert (trial.enrollment, trial.start_date, trial.published) == (120, date(2019, 11, 15), 2022)


@pytest.mark.parametrize(("ending", "is_too_early"), [("", True), (": a protocol", False)])
def test_results_cannot_come_before_the_trial(office, ending, is_too_early):
    paper = read_list(PAPERS).records[1].trial
    rows = [HEADER, ("early", paper.title + ending, paper.summary, "Ng A", "2018")]
    office.run("match", "--input", write_table(office.folder / "early.csv", rows))
    (link,) = office.sql("FROM links WHERE list_name = 'early'")
    assert link["best_nct_id"] == MUSIC
    assert ("published in 2018" in (link["differences"] or "")) == is_too_early
    assert not (is_too_early and link["nct_id"])
