"""Signs that must be heeded, and likenesses that must not, among the 2,000 made-up studies and a few more."""

import polars as pl
import pytest

import linkage
from linkage.settings import Models
from tests.conftest import SMALL_ENCODER
from tests.helpers import append, copy_office, write_dump

EARLY, FECAL, WITHDRAWN, RERUN, CODED, BOUGHT, SURGERY = (f"NCT9790000{n}" for n in (2, 3, 4, 5, 6, 7, 1))
NERVE_BLOCK = "Optimal dose of ropivacaine for nerve block after shoulder surgery"
STUDIES = {
    EARLY: "QZ70113 in patients with early-stage Parkinson's disease",
    FECAL: "A pelvic floor trainer for fecal incontinence",
    WITHDRAWN: NERVE_BLOCK,
    RERUN: f"{NERVE_BLOCK} in day care",
    CODED: "Safety of WX-90417",
    BOUGHT: "Safety and efficacy of tafolimab in familial amyloid neuropathy",
}
ROWS = {
    "drug code": {"Title": "QZ70113 in patients with advanced-stage Parkinson's disease", "Other IDs": "QZ70113"},
    "filler": {"Title": "A pelvic floor trainer for urinary incontinence", "Other IDs": "Protocol version 1.0"},
    "withdrawn": {"Title": NERVE_BLOCK, "NCT ID": WITHDRAWN, "Status": "Completed"},
    "rare code": {"Title": "A Randomized Trial in Veterans, Women and Athletes, With WX-90417"},
    "bought": {"Title": "Tafolimab in transthyretin amyloid neuropathy", "Sponsor": "Giant Holdings"},
    "paraphrase": {"Title": "Bariatric operations for teenagers with obesity"},
    "foreign": {"Title": "Wirksamkeit einer Bewegungstherapie nach Schlaganfall"},
    "foreign, with ID": {"Title": "Tafolimab chez les patients avec une neuropathie amyloïde", "NCT ID": BOUGHT},
    "hopeless": {"Title": "A pelvic floor trainer for urinary incontinence", "NCT ID": FECAL},
    "same title": {"Title": STUDIES[BOUGHT]},
}


@pytest.fixture(scope="module")
def links(crowd, tmp_path_factory):
    office = copy_office(crowd[0], tmp_path_factory.mktemp("signs"))
    studies = pl.read_csv(office.dump / "studies.txt", separator="|")
    added = pl.DataFrame({"nct_id": list(STUDIES), "brief_title": list(STUDIES.values())})
    status = pl.when(nct_id=WITHDRAWN).then(pl.lit("WITHDRAWN"))
    studies = pl.concat([studies, added], how="diagonal").with_columns(overall_status=status)
    studies.write_csv(office.dump / "studies.txt", separator="|")
    append(office.dump / "interventions.txt", f"{EARLY}|QZ70113", f"{BOUGHT}|Tafolimab", f"{BOUGHT}|Questionnaire")
    write_dump(
        office.dump,
        id_information=[("nct_id", "id_value"), (EARLY, "QZ70113"), (FECAL, "Protocol version 1.0")],
        sponsors=[("nct_id", "lead_or_collaborator", "name"), (BOUGHT, "lead", "Foldwell")],
    )
    listing = pl.DataFrame([{"ID": name, **row} for name, row in ROWS.items()])
    found = linkage.match(listing, aact=office.dump, workspace=office.workspace, models=Models(encoder=SMALL_ENCODER))
    return {link["record_id"]: link for link in found.links.iter_rows(named=True)}


@pytest.mark.parametrize(("row", "word"), [("drug code", "early"), ("filler", "fecal")])
def test_a_number_that_names_no_protocol_links_nothing(links, row, word):
    assert links[row]["decision"] != "linked"
    assert word in links[row]["differences"]
    assert "identifier" not in links[row]["reason"]


def test_a_completed_trial_is_not_a_withdrawn_study(links):
    link = links["withdrawn"]
    assert (link["decision"], link["id_status"], link["best_nct_id"]) == ("review", "conflict", RERUN)
    assert '"withdrawn"' in link["reason"]


@pytest.mark.parametrize(("row", "study"), [("rare code", CODED), ("bought", BOUGHT), ("paraphrase", SURGERY)])
def test_one_strong_sign_is_shown_to_a_person(links, row, study):
    assert links[row]["best_nct_id"] == study
    assert links[row]["decision"] != "no_match"


def test_a_study_may_list_more_treatments_than_its_own_title(links):
    assert links["same title"]["nct_id"] == BOUGHT


def test_another_language_is_never_given_up_and_can_be_linked(links):
    assert links["foreign"]["decision"] == "review"
    assert "not in English" in links["foreign"]["reason"]
    assert links["foreign, with ID"]["nct_id"] == BOUGHT


def test_no_hopeless_study_is_proposed(links):
    assert (links["hopeless"]["id_status"], links["hopeless"]["best_nct_id"]) == ("conflict", FECAL)
    assert "may be the trial" not in links["hopeless"]["reason"]
