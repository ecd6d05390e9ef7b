"""Hospitals' own wording: shorthand, notes, offshoots and local projects."""

import random

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.documents.document import Document
from linkage.documents.record import Record
from linkage.readers.lists import read_list
from linkage.readers.spelling_out import Writer
from linkage.text.shorthand import Shorthand
from tests.helpers import NEOADJUVANT, VERITY, write_table

KIDNEY = "Velotinib Versus Sunitinib in Untreated Metastatic Renal Cell Carcinoma"


def match(office, header, *rows, more=()):
    write_table(office.list, [header, *rows])
    office.match("--allow-shrink", *more)
    return office.sql("FROM links WHERE list_name = 'list'")


def spelt_out(title, own=None, **cells):
    record = Record(
        record_id="1",
        key="1",
        fingerprint="",
        row_number=1,
        line=1,
        title=title,
        document=Document(title=title, **cells),
    )
    return Writer({"all": 900, "map": 90}, own).with_twin(record, "Title").document.spelt_out


@pytest.mark.parametrize(
    ("title", "twin"),
    [
        ("Taxol +/- Tykerb 1L MBC", "paclitaxel +/- lapatinib first-line metastatic breast cancer"),
        ("Ipi/nivo w/ SBRT", "ipilimumab/nivolumab with stereotactic body radiation therapy"),
        ("Exercise for all in stage IV disease", ""),
        ("Hydroxyurea and transfusion in SCD", "Hydroxyurea and transfusion in sickle cell disease"),
        ("Defibrillators to prevent SCD", "Defibrillators to prevent sudden cardiac death"),
    ],
)
def test_shorthand_is_spelt_out_by_its_context(title, twin):
    assert spelt_out(title) == twin


def test_an_offices_own_meaning_comes_first():
    own = Shorthand.read("# ours\nmbc = male breast cancer\n\nbig V = velotinib")
    assert spelt_out("Big V in MBC", own) == "velotinib in male breast cancer"


@given(st.text(max_size=60))
def test_any_title_can_be_spelt_out(title):
    assert "\n" not in spelt_out(title)


def test_a_file_of_shorthand_changes_the_next_run(office):
    own, row = office.folder / "ours.txt", ("Big V vs Sutent, 1L mRCC",)
    own.write_text("Big V = velotinib\n")
    assert match(office, ("Title",), row)[0]["nct_id"] is None
    assert match(office, ("Title",), row, more=["--shorthand", own])[0]["nct_id"] == VERITY


@pytest.mark.parametrize(
    ("content", "cause"), [(b"a = b\nbev bevacizumab", "line 2"), (b"\xff\xfe", "UTF-8"), (None, "Cannot read")]
)
def test_a_bad_file_of_shorthand_is_named(office, content, cause):
    own = office.folder / "ours.txt"
    if content:
        own.write_bytes(content)
    assert cause in office.match("--shorthand", own, expect=3).stderr


def test_a_note_a_tag_or_a_further_true_cell_does_not_undo_a_link(crowded):
    chance = random.Random(0)
    studies = chance.sample(sorted(crowded.studies.items()), 30)
    notes = ("{} (Dr. Q)", "CLOSED - {}", "{} [on hold]", "24-1187 {}", "{}, amendment 2", "{}")
    rows = [
        (
            chance.choice(notes).format(f"A Randomized Trial of {t} in {p} With {d}"),
            *chance.choice([(d, t), (d, ""), ("", t)]),
        )
        for _, (t, d, p) in studies
    ]
    links = match(crowded, ("Title", "Disease", "Treatment"), *rows)
    assert [link["nct_id"] for link in links] == [nct_id for nct_id, _ in studies]


def test_a_field_that_the_study_lacks_changes_nothing(crowded):
    titles = [f"{t} for {d}, {p}" for t, d, p in random.Random(1).sample(sorted(crowded.studies.values()), 15)]
    header = ("Title", "Enrollment", "Start date", "Phase")
    bare, full = (
        match(crowded, header, *((title, *cells) for title in titles))
        for cells in (("",) * 3, ("120", "2021-03-15", "2"))
    )
    assert [link["probability"] for link in bare] == [link["probability"] for link in full]


@pytest.mark.parametrize("own_id", ["", VERITY])
def test_an_offshoot_never_takes_its_parents_id(office, own_id):
    (link,) = match(office, ("Title", "NCT"), (f"Biomarker sub-study of {KIDNEY}", own_id))
    assert (link["nct_id"], link["kind"], link["parent_nct_id"]) == (None, "offshoot", VERITY)
    assert (link["decision"], link["id_status"]) == (("review", "conflict") if own_id else ("no_match", "missing"))


def test_a_person_may_say_that_an_offshoot_is_the_trial(office):
    match(office, ("ID", "Title"), ("A1", f"Biomarker sub-study of {KIDNEY}"))
    office.run("decide", "A1", "--accept", VERITY)
    link = office.links()["A1"]
    assert (link["nct_id"], link["kind"], link["parent_nct_id"]) == (VERITY, "trial", None)


def test_a_chart_review_is_local(office):
    (link,) = match(
        office, ("Title",), ("Retrospective chart review of our patients given darolimab for breast cancer",)
    )
    assert (link["decision"], link["kind"], link["parent_nct_id"]) == ("no_match", "local", None)
    assert "local project" in link["reason"]
    assert NEOADJUVANT not in link["reason"]


def test_a_bare_code_goes_to_review(office):
    bare, told = match(
        office,
        ("ID", "Title"),
        (1, "ZK-8830"),
        (
            2,
            "Zinc lozenges versus placebo for the common cold in firefighters",
        ),
    )
    assert (bare["decision"], told["decision"]) == ("review", "no_match")
    assert "says too little" in bare["reason"]


@pytest.mark.parametrize(
    ("typed", "matched"),
    [
        ("CLOSED - Tea for gout (Dr. Q), amendment 2", "Tea for gout"),
        ("24-1187: Tea for gout [on hold]", "Tea for gout"),
        ("Closed Loop Insulin Delivery (Open Label)", "Closed Loop Insulin Delivery (Open Label)"),
        ("Closed", "Closed"),
    ],
)
def test_only_a_note_that_is_set_apart_is_dropped(typed, matched):
    (record,) = read_list(pl.DataFrame({"Title": [typed]})).records
    assert (record.title, record.document.title) == (typed, matched)


@pytest.mark.parametrize("line", ["a == b", "a => b", "a = b; c = d", '"ov" = "ovarian"', "wkly, qw = weekly", "= b"])
def test_a_line_of_shorthand_that_would_be_misread_is_refused(line):
    with pytest.raises(ValueError, match="line 2"):
        Shorthand.read(f"bev = bevacizumab # as Dr. X types it\n{line}")
    assert Shorthand.read("bev = bevacizumab # as Dr. X types it").meanings == {"bev": ["bevacizumab"]}


@pytest.mark.parametrize("cell", ["RCC - urine biomarker sub-study", "none - retrospective chart review"])
def test_another_cell_can_say_that_a_row_is_no_trial(office, cell):
    plain, labelled = match(office, ("ID", "Title", "Disease"), (1, KIDNEY, "RCC"), (2, KIDNEY, cell))
    assert (plain["nct_id"], labelled["nct_id"]) == (VERITY, None)


def test_what_a_row_says_in_shorthand_is_not_said_to_be_lacking(office):
    (link,) = match(office, ("Title", "Treatment"), ("Velotinib in untreated kidney cancer, phase 3", "Sutent"))
    assert link["best_nct_id"] == VERITY
    assert "Sunitinib" not in link["reason"]
