"""Every paper, author and number here is made up."""

import json
import random

import bibtexparser
import polars as pl
import pytest
import rispy
from hypothesis import given
from hypothesis import strategies as st

from linkage.documents.citation import authors_in
from linkage.groups.member import Member
from linkage.groups.publications import find_copies
from linkage.readers.lists import read_list
from linkage.text.identifiers import publication_keys
from tests.helpers import HOSTILE, Office, read_csv, write_table

TITLE = "Rooibos tea for gout flares in postmenopausal women: a randomised trial"
ARTICLE = {
    "title": TITLE,
    "authors": "Quennell, Ada; Brisco, Tam; Oyelaran, Femi",
    "year": "2021",
    "journal": "Journal of Joint Research",
    "volume": "14",
    "issue": "3",
    "pages": "1158-1170",
    "doi": "",
    "pmid": "",
}
NOWHERE = {"volume": "", "issue": "", "pages": ""}
ABSTRACT = {"journal": "Rheumatology Meetings", "year": "2020", "volume": "7", "issue": "Suppl 2", "pages": "S41"}
DOI = {"doi": "10.5555/jjr.14"}
COLUMN = {"title": "In this issue", **NOWHERE}


def copies(*changes):
    records = read_list(pl.DataFrame([{"id": str(at)} | ARTICLE | one for at, one in enumerate(changes)])).records
    found = find_copies([Member("list", record) for record in records], [])
    return {frozenset(int(one.record.record_id) for one in group) for group in found.groups}, found.doubts


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, {"journal": "J Joint Res", "authors": "Quennell A, Brisco T, et al.", "pages": "1158-70"}),
        ({}, {"authors": "Ada, Q.; Tam, B.; Femi, O.", **NOWHERE}),
        ({}, {"title": f"RETRACTED: {TITLE} (Retracted article. See vol. 9, pg. 4, 2023)", **NOWHERE}),
        ({}, {"title": f"{TITLE.upper()}. [Review] [31 refs]", "pages": "Nov-70"}),
        ({}, {"title": "Rooibostee gegen Gichtanfälle nach den Wechseljahren"}),
        ({}, {"year": "2020", **NOWHERE}),
        (DOI, {"doi": "https://doi.org/10.5555/JJR.14", "title": "Rooibos tea for gout flares", "authors": ""}),
        (COLUMN | {"authors": ""}, COLUMN | {"authors": ""}),
    ],
)
def test_copies(first, second):
    assert copies(first, second) == ({frozenset((0, 1))}, [])


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({}, ABSTRACT),
        ({}, {"journal": "medRxiv", **NOWHERE}),
        ({}, {"issue": "Suppl 1", "pages": "S12"}),
        ({}, {"title": f"Correction: {TITLE}", **NOWHERE}),
        ({"title": f"{TITLE}. Part 1", **NOWHERE}, {"title": f"{TITLE}. Part 2", **NOWHERE}),
        (ABSTRACT, ABSTRACT | {"title": TITLE.replace("women", "men").replace("postmenopausal", "older")}),
        (ABSTRACT | DOI, ABSTRACT | DOI | {"title": TITLE.replace("Rooibos tea", "Yoga"), "authors": "Vance, Una"}),
        (COLUMN | DOI, COLUMN | {"doi": "10.5555/jjr.15"}),
        ({"volume": "", "pages": "CD009911"}, {"volume": "", "pages": "CD009911", "year": "2022", "issue": "8"}),
    ],
)
def test_distinct_publications(first, second):
    assert len(copies(first, second)[0]) == 2


@pytest.mark.parametrize("seed", range(5))
def test_a_thin_citation_bridges_no_two_publications_in_any_order(seed):
    changes = [{}, {"journal": "J Joint Res"}, ABSTRACT | {"year": "2021"}, {"journal": "", **NOWHERE}]
    order = random.Random(seed).sample(range(4), 4)
    groups = {frozenset(order[at] for at in group) for group in copies(*(changes[at] for at in order))[0]}
    assert {group - {3} for group in groups} == {frozenset((0, 1)), frozenset((2,))}


@given(st.lists(st.from_regex(r"[A-Z][a-z]{3,8}", fullmatch=True), min_size=1, max_size=6), st.sampled_from(range(4)))
def test_bylines_in_any_style(surnames, style):
    form, between = [("{} AB", ", "), ("{}, A. B.", ", "), ("{}, Ann", "; "), ("{}, A", " and ")][style]
    assert [name.split()[0].strip(",") for name in authors_in(between.join(map(form.format, surnames)))] == surnames


def test_letters_under_one_doi_and_title_go_to_a_person():
    groups, doubts = copies(DOI | {"pages": "2160"}, DOI | {"pages": "2160-2161", "authors": "Kim, Hana; Lee, Min"})
    assert (len(groups), ["authors differ" in one.reason for one in doubts]) == (2, [True])


@pytest.mark.parametrize("names", [["van der Berg, Anna"], ["Garcia Lopez, Ana", "Brisco, Tam"]])
def test_a_surname_of_several_words_is_one_author(names):
    assert list(authors_in("\n".join(names))) == names


def test_pubmeds_doi_and_pages_are_written_whole(tmp_path):
    (tmp_path / "a.nbib").write_text(f"PMID- 31234\nTI  - {TITLE}\nPG  - 301-7\nLID - 10.5555/jjr.14 [doi]\n")
    Office(tmp_path).run("dedupe", tmp_path / "a.nbib", "--output", tmp_path / "unique.csv")
    assert [(row["doi"], row["pages"]) for row in read_csv(tmp_path / "unique.csv")] == [("10.5555/jjr.14", "301-307")]


def test_a_doi_is_not_cut_at_its_semicolon():
    old = "10.5555/(sici)1097-0142(199601)77:1<1::aid-x1>3.0.co;2-x"
    assert publication_keys(f"{old}; 10.5555/a;10.5555/b") == {f"DOI:{doi}" for doi in (old, "10.5555/a", "10.5555/b")}


def test_a_number_after_its_registers_name_needs_no_prefix():
    abstract = "We randomised 90 adults. International Standard Randomised Controlled Trial Number 48151623."
    assert read_list(pl.DataFrame([ARTICLE | {"abstract": abstract}])).records[0].numbers == ("ISRCTN48151623",)


@pytest.fixture
def review(tmp_path):
    office = Office(tmp_path)
    rows = [
        ARTICLE | {"pmid": "98400017"},
        ARTICLE | ABSTRACT,
        ARTICLE | {"title": f"{HOSTILE} 50% {{x", "authors": "Vance U", "pages": "9"},
        ARTICLE | {"title": "Teas for gout: a systematic review", "authors": "Lark E", "pages": "20-31"},
        ARTICLE | {"pages": "e77", "issue": ""},
    ]
    table = [("id", *ARTICLE, "Shelf"), *((f"A{at}", *row.values(), "top") for at, row in enumerate(rows))]
    (tmp_path / "embase.ris").write_text(
        f"TY  - JOUR\nTI  - {TITLE}\nAU  - Quennell, A.\nPY  - 2021\nJO  - J Joint Res\nVL  - 14\nSP  - 1158\n"
        "AB  - We randomised 90 women.\nAD  - Eastmere\nLA  - English\nER  - \n"
    )
    office.files = write_table(tmp_path / "medline.csv", table), tmp_path / "embase.ris"
    office.dedupe = lambda name, *more: office.run("dedupe", *office.files, "--output", tmp_path / name, *more)
    return office


def test_dedupe_writes_each_publication_once_and_obeys_people(review):
    counts = json.loads(review.dedupe("unique.ris", "--summary", "-").stdout)["prisma"]
    expected = {"records": 6, "duplicates": 1, "publications": 5, "reviews": 1, "reports": 4, "trials": 2}
    assert expected.items() <= counts.items()
    assert counts["sources"] == {"embase": 1, "medline": 5}
    assert {"lists": ["embase", "medline"], "publications": 1} in counts["overlap"]
    article, abstract, hostile, *_ = rispy.load(review.folder / "unique.ris", encoding="utf-8")
    assert (article["author_address"], article["abstract"]) == ("Eastmere", "We randomised 90 women.")
    assert "98400017" in article["urls"][0] and "sources: medline (A0); embase (1)" in article["notes"]
    assert article["notes"][-2] == abstract["notes"][-2] != hostile["notes"][-2]
    assert "Shelf: top" in abstract["notes"]
    assert [row["question"] for row in review.sql("FROM doubtful_pairs")] == ["publication"]

    review.run("decide", "A4", "--duplicate", "A0")
    review.dedupe("unique.bib")
    entries = bibtexparser.parse_file(review.folder / "unique.bib").entries
    assert [len(entries), entries[1]["author"]] == [4, "Quennell, Ada and Brisco, Tam and Oyelaran, Femi"]
    assert entries[2]["title"].endswith(r"50\% {\textbraceleft}x")
    assert read_list(review.folder / "unique.bib").records[2].title.endswith("50% {x")

    review.run("decide", "A4", "--undo")
    review.run("decide", "A0", "--not-duplicate", "1")
    review.dedupe("unique.csv")
    rows = read_csv(review.folder / "unique.csv")
    assert (len(rows), rows[2]["title"][:2], rows[3]["trial_group"], rows[0]["Shelf"]) == (6, "'=", "", "top")
    review.run("report", "--list", "embase", "--output", review.folder / "report.html")
    assert "Duplicate records removed (n = 0)" in (review.folder / "report.html").read_text()
