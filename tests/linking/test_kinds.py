"""A row's kind is read from its own cells, and one judge serves every kind. The rows are made up."""

import polars as pl
import pytest

import linkage
from linkage.judge.judge import is_another_trial
from linkage.readers.lists import read_list
from linkage.readers.records.kinds import review_sign
from linkage.readers.records.mentions import mentions_in_paper
from tests.helpers import DEMO_DUMP, DEMO_LIST, ROOT, VERITY, write_table

MUSIC = "NCT98328089"
PAPER = read_list(ROOT / "data/papers.ris").records[1].document


def links_of(office, rows):
    return linkage.match(pl.DataFrame(rows), workspace=office.workspace, list_name="other").links.to_dicts()


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ({"Author": "Ng A"}, "trial"),
        ({"Author": "Ng A; Li B", "Year": "2020", "Sponsor": "Eastmere", "Status": "Open"}, "trial"),
        ({"Abstract": "We will give tea.", "Year": "2020"}, "trial"),
        ({"Journal": "Tea and Health", "PI": "Ng A", "Status": "Closed"}, "trial"),
        ({"Author": "", "Journal": ""}, "trial"),
        ({"Author": "NCT98126834", "Journal": "https://clinicaltrials.gov/show/NCT98126834", "Year": "2020"}, "trial"),
        ({"Journal": "Tea and Health"}, "paper"),
        ({"Abstract": "We gave tea. Results: pain fell (p = 0.01)."}, "paper"),
        ({"Author": "Ng A; Li B; Wu C", "Year": "2020"}, "paper"),
        ({"Author": "Ng A, Li B, Wu C", "Year": "2020"}, "paper"),
        ({"Author": "Ng et al.", "Year": "2020"}, "paper"),
        ({"Author": "Ng A; Li B", "Year": "2020", "Description": "A local study."}, "trial"),
        ({"Author": "Nct,", "Journal": "https://clinicaltrials.gov/show/NCT98126834"}, "trial"),
    ],
)
def test_the_cells_decide_and_not_the_columns(cells, kind):
    assert read_list(pl.DataFrame([{"Title": "Tea for gout"} | cells])).records[0].document.kind == kind


def test_a_column_of_authors_changes_no_verdict(office):
    rows = [record.cells for record in read_list(DEMO_LIST).records]
    plain, signed = (links_of(office, [row | more for row in rows]) for more in ({}, {"Author": "Ng A"}))
    assert [(one["decision"], one["reason"]) for one in signed] == [(one["decision"], one["reason"]) for one in plain]


def test_a_registration_is_judged_alike_alone_and_among_papers(office):
    title = office.links()["S101"]["registry_official_title"]
    copy = {"Title": title, "Authors": VERITY, "Journal": f"https://clinicaltrials.gov/show/{VERITY}", "Abstract": ""}
    paper = {"Title": PAPER.title, "Authors": "Ng A", "Journal": "Endoscopy Today", "Abstract": PAPER.abstract}
    (alone,), (among, cited) = links_of(office, [copy]), links_of(office, [copy, paper])
    assert [(one["kind"], one["nct_id"]) for one in (among, cited)] == [("trial", VERITY), ("paper", MUSIC)]
    assert (among["id_status"], among["probability"]) == ("confirmed", alone["probability"])


@pytest.mark.parametrize("cells", [{"Author": "Ng A"}, {"Authors": "Ng A; Li B", "Journal": "Ageing"}])
def test_a_trial_of_reviewing_medication_is_no_review(cells):
    row = {"Title": "Review of medication by pharmacists in care homes"} | cells
    assert read_list(pl.DataFrame([row])).records[0].review_sign == ""


@pytest.mark.parametrize(
    ("sentence", "status"),
    [
        ("Patient-reported pain was the focus of the trial ({}) at two hospitals.", "confirmed"),
        ("The trial, whose design was described previously ({}) at two hospitals.", "confirmed"),
        (f"Our design follows that of VERITY ({VERITY}) in its timing of visits.", "missing"),
    ],
)
def test_the_judge_says_whose_a_number_in_passing_is(office, sentence, status):
    row = {"Title": PAPER.title, "Journal": "Endoscopy Today", "Abstract": f"{PAPER.abstract} {sentence.format(MUSIC)}"}
    assert [(one["nct_id"], one["id_status"]) for one in links_of(office, [row])] == [(MUSIC, status)]


@pytest.mark.parametrize("has_registry", [True, False])
@pytest.mark.parametrize("journal", ["", "Endoscopy Today"])
def test_linking_and_grouping_agree_on_a_sub_study(office, tmp_path, has_registry, journal):
    """A paper on a sub-study reports its parent trial. A sub-study that a list holds as a trial is another one."""
    number = MUSIC if has_registry else "ISRCTN90440869"
    rows = [("ID", "Title", "Journal", "Registration number"), ("parent", PAPER.title, "", number)]
    rows.append(("part", f"{PAPER.title}: a sub-study", journal, number))
    workspace = office.workspace if has_registry else tmp_path / "empty"
    parent, part = linkage.match(
        write_table(tmp_path / "two.csv", rows), workspace=workspace, no_registry=True
    ).links.to_dicts()
    assert (part["trial_group"] == parent["trial_group"]) == bool(journal)
    assert part["nct_id"] == (MUSIC if has_registry and journal else None)


def test_python_takes_the_registry_by_the_commands_name(tmp_path):
    assert linkage.match(DEMO_LIST, registry=DEMO_DUMP, workspace=tmp_path / "space").summary["registry_studies"] == 20
    with pytest.raises(linkage.TrialLinkError, match="Give one"):
        linkage.match(DEMO_LIST, registry=DEMO_DUMP, aact=DEMO_DUMP, workspace=tmp_path / "space")


@pytest.mark.parametrize(
    ("sentence", "is_claimed"),
    [
        ("This trial enrolled people not previously treated ({}).", True),
        ("This trial enrolled adults over 18 years old ({}).", True),
        ("Trial registration: ClinicalTrials.gov, see {}.", True),
        ("Pain was a key end point (ClinicalTrials.gov identifier: {}).", True),
        ("Our trial contradicts an earlier trial ({}).", False),
        ("Unlike a large registered trial ({}) we found benefit.", False),
        ("Replaces {}.", False),
    ],
)
def test_no_wording_throws_a_papers_number_away(sentence, is_claimed):
    assert mentions_in_paper(f"We gave tea. {sentence.format(MUSIC)}") == (MUSIC * is_claimed, MUSIC)


@pytest.mark.parametrize(
    ("title", "abstract", "is_review"),
    [
        ("Tea for gout", "Electronic databases were searched. Six trials were pooled.", True),
        ("Tea for gout: where are we now?", "Here we summarise recent evidence.", True),
        ("Tea for gout: a Cochrane review", "", True),
        ("Tea for gout: a Bayesian meta-analysis", "", True),
        ("A review of medication in care homes: a randomized controlled trial", "", False),
    ],
)
def test_signs_of_a_review(title, abstract, is_review):
    assert bool(review_sign(title, abstract, "")) == is_review


@pytest.mark.parametrize("spelt", ["sub-study", "substudy", "sub study"])
def test_a_sub_study_however_spelt(spelt):
    assert is_another_trial("Tea for gout in adults with diabetes", f"Tea for gout in adults with diabetes: a {spelt}")


@pytest.mark.parametrize(("joint", "is_claimed"), [("and extends the parent trial", False), ("and as", True)])
def test_a_sentence_may_claim_one_number_and_cite_another(joint, is_claimed):
    claimed = mentions_in_paper(f"This trial is registered as ISRCTN90440869 {joint} {MUSIC}.").claimed
    assert claimed == "ISRCTN90440869" + f"; {MUSIC}" * is_claimed
