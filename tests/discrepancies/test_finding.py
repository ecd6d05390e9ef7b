from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.discrepancies.finding import Link, Office, discrepancies
from linkage.discrepancies.sponsors import is_same_sponsor
from linkage.discrepancies.stages import stage_of
from linkage.documents.document import Document, Place, SiteInvestigator
from linkage.readers.lists import read_list
from tests.helpers import write_table

HERE, AWAY, HIDDEN = ("Westholm Hospital", "Westholm"), ("Eastmere Clinic", "Eastmere"), ("Research Site", "Westholm")
SPELLINGS = {
    "open": ["Open", "OPEN TO ACCRUAL", "Active", "Recruiting", "ENROLLING_BY_INVITATION", "Open - pending amendment"],
    "closed": [
        "Closed to Accrual",
        "Active, not recruiting",
        "ACTIVE_NOT_RECRUITING",
        "LTFU",
        "In follow-up",
        "Terminé",
    ],
    "paused": ["Temporarily closed", "On hold", "SUSPENDED", "Open (suspended)"],
    "pending": ["Not yet recruiting", "In set-up", "Pending activation"],
    None: ["", "UNKNOWN", "Not known", "See notes"],
}


@pytest.fixture
def link(tmp_path):
    def made(cells, **study):
        listing = read_list(write_table(tmp_path / "one.csv", [("Title", *cells), ("A trial", *cells.values())]))
        return Link(listing.records[0], Document(**study), Office(listing.mapping, {HERE}, {HIDDEN}))

    return made


def fields(link):
    return [one.field for one in discrepancies(link)]


@pytest.mark.parametrize("stage", SPELLINGS)
def test_statuses_in_many_words(stage):
    assert [stage_of(status) for status in SPELLINGS[stage]] == [stage] * len(SPELLINGS[stage])


@pytest.mark.parametrize(
    ("mine", "status", "place", "expected", "is_open"),
    [
        ("Open", "RECRUITING", (*HERE, "RECRUITING"), [], True),
        ("Open", "COMPLETED", (*AWAY, None), ["status"], False),
        ("Closed", "RECRUITING", (*HERE, None), ["status"], False),
        ("Closed", "RECRUITING", (*HERE, "RECRUITING"), ["status", "site_status"], False),
        ("Closed", "RECRUITING", (*HERE, "COMPLETED"), [], False),
        ("Open", "RECRUITING", (*HERE, "WITHDRAWN"), ["site_status"], False),
        ("Open", "RECRUITING", (*AWAY, "RECRUITING"), ["site_status"], True),
        ("Open", "RECRUITING", (*HIDDEN, "RECRUITING"), [], True),
        ("In set-up", "RECRUITING", (*AWAY, "RECRUITING"), [], False),
        ("Open", "UNKNOWN", (*HERE, None), [], False),
        ("", "RECRUITING", (*AWAY, "RECRUITING"), ["site_status"], False),
    ],
)
def test_status_goes_both_ways_and_by_site(link, mine, status, place, expected, is_open):
    one = link({"Status": mine}, status=status, places=(Place(*place),))
    assert (fields(one), one.is_open_here) == (expected, is_open)


@pytest.mark.parametrize(
    ("header", "same", "other", "study"),
    [
        ("Phase", ["I/II", "Phase 1b/2", "1-2", ""], "II", {"phase": "PHASE1/PHASE2"}),
        ("Phase", ["0", "I", "Pilot"], "III", {"phase": "EARLY_PHASE1"}),
        ("Enrollment", ["1,200", "n=1200", "TBD"], "120", {"enrollment": 1200}),
        ("Start date", ["2021", "March 2021", "Mar-21", "14/03/2021"], "May-21", {"start_date": date(2021, 3, 31)}),
        ("Open date", ["2022-01-20"], "2020-01-20", {"start_date": date(2021, 3, 31)}),
        ("Sponsor", ["GSK", "Glaxo SmithKline plc", "Industry"], "Pfizer", {"sponsor": "GlaxoSmithKline"}),
        ("Funding source", ["Pfizer Inc."], "Amgen", {"sponsor": "Yale University", "collaborators": ("Pfizer",)}),
        ("PI", ["Dr. Okafor", "OKAFOR, N.", "TBD"], "Ann Lee", {"investigators": ("Ngozi Okafor, MD",)}),
    ],
)
def test_only_another_value_is_a_discrepancy(link, header, same, other, study):
    assert [fields(link({header: cell}, **study)) for cell in same] == [[]] * len(same)
    assert [one.list_value for one in discrepancies(link({header: other}, **study))] == [other]
    assert fields(link({header: other})) == []


def test_a_status_that_cannot_be_read_is_not_open(link):
    assert [link({"Status": cell}, status="RECRUITING").is_open_here for cell in ("", "See notes")] == [True, False]


def test_a_local_investigator_is_not_set_against_the_lead_of_many_sites(link):
    study = {"places": (Place(*HERE, None), Place(*AWAY, None)), "investigators": ("Ngozi Okafor",)}
    assert fields(link({"PI": "Ann Lee"}, **study)) == []
    study["site_investigators"] = (SiteInvestigator(HERE[0], "Tom Berg"), SiteInvestigator(AWAY[0], "Eva Ruiz"))
    assert [one.registry_value for one in discrepancies(link({"PI": "Ann Lee"}, **study))] == ["Tom Berg"]


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("MSKCC", "Memorial Sloan Kettering Cancer Center", True),
        ("MD Anderson", "M.D. Anderson Cancer Center", True),
        ("Fred Hutch", "Fred Hutchinson Cancer Center", True),
        ("Yale University", "Yale University School of Medicine", True),
        ("University of Virginia", "West Virginia University", False),
        ("Peking University", "Peking Union Medical College", False),
        ("Roche", "Hoffmann-La Roche", True),
        ("NCI", "National Cancer Institute (NCI)", True),
        ("University of California, Irvine", "University of California, San Diego", False),
        ("National Cancer Institute", "Dana-Farber Cancer Institute", False),
    ],
)
def test_sponsors(first, second, is_same):
    assert is_same_sponsor(first, second) == is_same_sponsor(second, first) == is_same


@given(st.lists(st.text("abcdefgh", min_size=4, max_size=9), min_size=1, max_size=4))
def test_case_and_a_legal_form_make_no_other_sponsor(words):
    assert is_same_sponsor(" ".join(words).upper(), f"{' '.join(words).title()}, Inc.")
