"""The papers are made up."""

from datetime import date

import pytest

from linkage.readers.lists import read_list
from tests.helpers import ROOT, write_table

MUSIC, VITAMIN = "NCT98328089", "NCT98274421"
PAPERS = ROOT / "data/papers.ris"
HEADER = ("id", "title", "abstract", "authors", "year")


def test_from_an_export_to_verdicts(office):
    office.run("match", "--input", PAPERS)
    office.run("outcomes", "audit", "--list", "papers", "--output", office.folder / "findings.csv")
    links = office.sql("FROM links WHERE list_name = 'papers'")
    assert [(one["nct_id"], one["id_status"]) for one in links] == [
        (VITAMIN, "confirmed"),
        (MUSIC, "missing"),
        (None, "missing"),
    ]
    assert links[2]["decision"] == "no_match"
    assert "no trial of its own" in links[2]["reason"]
    verdicts = office.sql("FROM outcome_verdicts WHERE list_name = 'papers'")
    assert [one["verdict"] for one in verdicts] == ["major", "none"]
    assert office.sql("FROM runs WHERE list_name = 'papers'")[0]["decision_model"] == "shipped"
    assert {one["kind"] for one in links} == {"paper"}


def test_an_abstract_is_read_into_a_trial():
    trial = read_list(PAPERS).records[1].document
    assert (trial.enrollment, trial.start_date, trial.published) == (120, date(2019, 11, 15), 2022)


@pytest.mark.parametrize(("ending", "is_too_early"), [("", True), (": a protocol", False)])
def test_results_cannot_come_before_the_trial(office, ending, is_too_early):
    paper = read_list(PAPERS).records[1].document
    rows = [HEADER, ("early", paper.title + ending, paper.abstract, "Ng A", "2018")]
    office.run("match", "--input", write_table(office.folder / "early.csv", rows))
    (link,) = office.sql("FROM links WHERE list_name = 'early'")
    assert link["best_nct_id"] == MUSIC
    assert ("published in 2018" in (link["differences"] or "")) == is_too_early
    assert not (is_too_early and link["nct_id"])


@pytest.mark.parametrize(
    "abstract",
    [f"We used data from {VITAMIN} and {MUSIC}.", f"Our design follows that of VIDA ({VITAMIN}). We randomised 80."],
)
def test_a_cited_number_is_not_the_papers_own(office, abstract):
    path = write_table(office.folder / "cites.csv", [HEADER, ("a", "Vitamin C for asthma", abstract, "Ng A", "2024")])
    office.run("match", "--input", path)
    assert office.sql("SELECT nct_id FROM links WHERE kind = 'paper'") == [{"nct_id": None}]


def test_a_paper_that_differs_from_a_study_does_not_join_its_group(office):
    paper = read_list(PAPERS).records[1].document
    rows = [
        ("right", paper.title, paper.abstract, "Ng A", "2022"),
        ("old", paper.title, paper.abstract, "Ng A", "2009"),
    ]
    rows.append(("later", paper.title, paper.abstract.replace("2019", "2023"), "Ng A", "2025"))
    office.run("match", "--input", write_table(office.folder / "three.csv", [HEADER, *rows]))
    assert office.sql(f"SELECT record_id FROM links WHERE trial_group = '{MUSIC}'") == [{"record_id": "right"}]
