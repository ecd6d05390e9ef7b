"""All the papers and registrations here are made up."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.documents.outcome_lists import outcomes_in_cell
from linkage.documents.outcome_parts import take_apart
from linkage.outcomes.extraction import outcomes_in_prose
from tests.helpers import HIP, edit, read_csv, run, write_table

BOTH = "Overall survival || Progression-free survival"
ISRCTN = (
    "Current primary outcome measure as of 12/05/2016:\nRoland-Morris score\n"
    "Previous primary outcome measure:\npain level"
)
EU = "Primary end point(s): Time to deterioration;Timepoint(s) of evaluation of this end point: Day 90"
# Registered primary and secondary outcomes; a paper's text, or its listed primary outcomes; the verdict and changes.
CASES = [
    (BOTH, "", "", "overall survival and progression-free survival", "none", ""),
    ("Disease-free survival || Overall survival", "", "", "DFS and OS", "none", ""),
    (BOTH, "", "", "Overall survival", "major", "omitted"),
    ("Overall survival", "", "", "Disease-free survival", "major", "new,omitted"),
    ("PASI 75 at week 16", "", "", "PASI 90 at week 16", "major", "new,omitted"),
    ("Major bleeding", "", "", "Minor bleeding", "major", "new,omitted"),
    ("Systolic and diastolic blood pressure", "", "", "Systolic blood pressure", "major", "omitted"),
    ("Mortality", "", "", "Not reported", "unclear", ""),
    ("Pain", "", "The primary outcome was changed from pain to falls.", "", "unclear", "new,omitted"),
    ("Shortness of breath", "", "", "Dyspnoea", "none", ""),
    ("Pain level", "", "", ISRCTN, "major", "new,omitted"),
    ("Roland-Morris score", "", "", ISRCTN, "none", ""),
    ("Time to deterioration [Time Frame: fourteen days]", "", "", EU, "minor", "time_frame_changed"),
    ("Myocardial infarction", "", "The primary outcome was heart attack.", "", "none", ""),
    ("Mortality", "", "Mortality was lower with zinc than with placebo.", "", "unclear", ""),
    ("Mortality", "", "The primary outcome was similar in the two arms.", "", "unclear", ""),
    ("", "", "The primary outcome was mortality.", "", "unclear", ""),
    (
        "Mortality [Time Frame: 28 days] Death from any cause. Counted at the ward.",
        "Length of hospital stay",
        "It had 90 adults. The primary outcome was length of hospital stay. Secondary outcomes included mortality.",
        "",
        "major",
        "promoted,demoted",
    ),
    (
        "Overall survival",
        "Response rate",
        "The original primary outcome was overall survival. The primary outcome was changed to response rate.",
        "",
        "major",
        "omitted,promoted",
    ),
    ("Pain", "", "The co-primary outcomes were pain at 6 months and weight at 6 months.", "", "unclear", "new"),
    ("Composite of death and stroke", "", "", "Composite of death, stroke, angina, or bleeding", "unclear", ""),
]


@pytest.mark.parametrize(
    "passing",
    [
        "Secondary outcomes were falls and a wider composite (the events in the primary outcome, and strokes).",
        "As the primary endpoint of the study was met, this report compares long-term safety.",
    ],
)
def test_a_mention_in_passing_names_no_primary_outcome(passing):
    named = outcomes_in_prose(f"{passing} The primary end point was hip fracture.")
    assert [one.outcome.text for one in named if one.role == "primary"] == ["hip fracture"]


def test_compare_gives_each_row_its_verdict(tmp_path):
    header = ("registered_primary", "Registered secondary", "paper_text", "primary_outcomes")
    source = write_table(tmp_path / "papers.csv", [header, *(case[:4] for case in CASES)])
    said = run("outcomes", "compare", "--input", source, "--output", tmp_path / "out.csv").stderr
    rows = read_csv(tmp_path / "out.csv")
    assert [(row["verdict"], row["changes"]) for row in rows] == [case[4:] for case in CASES]
    assert [rows[at]["reported_primary"] for at in (12, 17)] == [
        "Time to deterioration [Day 90]",
        "length of hospital stay",
    ]
    assert "a lead for a person" in said
    write_table(source, [("registered_primary", "text"), ("a", "b")])
    assert "paper_text" in run("outcomes", "compare", "--input", source, "--output", "x.csv", expect=3).stderr


def test_nothing_is_split_inside_brackets():
    (listed,) = outcomes_in_cell("primary", "Pain level [Baseline, \nSixteen weeks after the first dose. ]")
    assert listed.outcome.days == [112]


@pytest.mark.parametrize(("words", "days"), [("fourteen days", 14), ("twenty-eight days", 28), ("day sixty", 60)])
def test_numbers_in_words(words, days):
    assert take_apart(f"Pain at {words}").days == [days]


def test_an_outcome_has_its_sentences_time_frame():
    (listed,) = outcomes_in_prose("Aim: to test tea. The primary end point, assessed at 12 weeks, was serum urate.")
    assert (listed.outcome.measure, listed.outcome.days) == ("serum urate", [84])


@given(
    st.lists(st.sampled_from(["The primary outcome", " was ", "secondary outcomes", "pain", *". (\n,:"])).map("".join)
)
def test_what_is_found_is_in_the_text(text):
    assert all(one.outcome.text in " ".join(text.split()) for one in outcomes_in_prose(text))


def test_every_linked_paper_gets_a_verdict(office):
    title = "Supervised home exercise to restore walking after hip fracture"
    abstracts = [f"The primary outcome was falls at 12 months. Registered as {HIP}.", f"People walked further ({HIP})."]
    write_table(office.list, [("Title", "Abstract"), *((title, abstract) for abstract in abstracts)])
    office.match("--allow-shrink")
    office.run("outcomes", "audit", "--output", office.folder / "f.csv", "--verdicts", office.folder / "v.csv")
    rows = read_csv(office.folder / "v.csv")
    assert [(row["verdict"], row["reported_primary"]) for row in rows] == [
        ("major", "falls at 12 months"),
        ("unclear", ""),
    ]
    assert all("walk distance" in row["registered_primary"] for row in rows)


@pytest.mark.parametrize("is_from_a_dump", [False, True])
def test_an_outcome_that_the_registry_switched(office, is_from_a_dump):
    other = shutil.copytree(office.dump, office.folder / ("20200131" if is_from_a_dump else "20260301"))
    edit(other / "design_outcomes.txt", "primary|Six-minute walk distance", "primary|Fear of falling")
    if not is_from_a_dump:
        office.run("match", "--input", office.list, "--aact", other)
    office.run("outcomes", "audit", "--output", office.folder / "f.csv", *(["--against", other] * is_from_a_dump))
    (change,) = office.sql("FROM registration_changes")
    dates = ("2020-01-31", "2026-01-05") if is_from_a_dump else ("2026-01-05", "2026-03-01")
    assert (change["nct_id"], change["changed_after"], change["changed_by"]) == (HIP, *dates)
    assert change["before" if is_from_a_dump else "after"].startswith("Fear of falling")
    (row,) = office.sql("FROM outcome_verdicts WHERE registration_change IS NOT NULL")
    assert (row["registration_verdict"], dates[0] in row["registration_change"]) == ("major", True)


def test_a_wrong_earlier_dump_can_be_corrected(office):
    old, audit = office.folder / "20200131", ("outcomes", "audit", "--output", office.folder / "f.csv", "--against")
    outcomes = shutil.copytree(office.dump, old) / "design_outcomes.txt"
    for before, after, changes in (("Six-minute", "Ten-minute", 1), ("Ten-minute", "Six-minute", 0)):
        edit(outcomes, before, after)
        office.run(*audit, old)
        assert len(office.sql("FROM registration_changes")) == changes
    outcomes.unlink()
    assert "has no outcomes" in office.run(*audit, old, expect=3).stderr
