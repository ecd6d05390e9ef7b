"""What literature databases and reference managers export, and files that were joined."""

import json

import pytest

from linkage.errors import InputError
from linkage.readers.lists import read_list
from linkage.readers.records.values import read_count, read_phases
from linkage.text.identifiers import registry_numbers
from tests.helpers import VERITY

TEA, OATS = "Green tea for gout: a randomised trial", "Oat baths for itch in older people"
RIS = "TY  - JOUR\nTI  - {}\nAU  - Varley, P.\n{}ER  - "
BIBTEX = r"""Scopus
EXPORT DATE: 12 March 2026

@ARTICLE{Li2020,
    author = {M{\"u}ller, A. and {Tea and Gout Group}},
    title = {Green {tea} for
        gout: a randomised trial},
    year = 2020, doi = {10.5555/a\_b}, pmid = {98400011},
    abstract = {Pain fell by 5% \& more (p \textless 0.05). Trial registration: NCT98126834.}
}@ARTICLE{Li2020, title = {Oat baths for itch in older people}, author = {Li, B.}}
"""
TAGGED = """FN Clarivate Analytics Web of Science
VR 1.0
PT J
AU Muller, A
AF Müller, A.
   Tea and Gout Group
TI Green tea for
   gout: a randomised trial
AB Pain fell by 5% & more (p < 0.05). Trial registration:
   NCT98126834.
CR Other A, 2001, DOI 10.5555/cited
PY 2020
DI 10.5555/a_b
PM 98400011
UT WOS:1
ER

PT J
AU Li, B.
TI Oat baths for itch in older people
UT WOS:2
ER

EF"""


def read(tmp_path, text):
    (path := tmp_path / "export.txt").write_text(text, encoding="utf-8")
    return read_list(path).records


@pytest.mark.parametrize("text", [BIBTEX, TAGGED], ids=["BibTeX", "Web of Science"])
def test_a_citation_is_read_whole_and_a_cut_one_is_refused(tmp_path, text):
    first, second = read(tmp_path, text)
    assert (first.title, second.title, *second.document.investigators) == (TEA, OATS, "Li, B.")
    assert (*first.document.investigators, first.document.published) == ("Müller, A.; Tea and Gout Group", 2020)
    assert (first.document.publications, first.nct_cell) == (("DOI:10.5555/a_b", "PMID:98400011"), VERITY)
    assert first.document.abstract.startswith("Pain fell by 5% & more (p < 0.05)")
    with pytest.raises(InputError, match="cut short"):
        read(tmp_path, text[: text.index("baths")])


@pytest.mark.parametrize(
    "text",
    [
        RIS.format(TEA, "") + RIS.format(OATS, ""),
        RIS.format(TEA, "").strip() + RIS.format(OATS, ""),
        (RIS.format(TEA, "") + "\n" + RIS.format(OATS, "")).replace("  - ", " - "),
        f"TI  - {TEA}\nTY  - JOUR\nPY  - 2020\nER  - \n\nAN  - 2\nTI  - {OATS}\nTY  - JOUR\nER  - \n",
        f"PMID- 98400011\nTI  - {TEA}PMID- 98400022\nTI  - {OATS}",
        f'\ufeff"Title","Year"\n{TEA},2020\n\ufeff"Title","Year"\n{OATS},2021\n',
        f"\ufeffTitle,Year\n{TEA},2020\ufeffTitle,Year\n{OATS},2021\n",
        f"\ufeffTitle\n{TEA}\ufeffTitle\n{OATS}\n",
    ],
)
def test_joined_and_untidy_files_give_each_record_once(tmp_path, text):
    assert [record.title for record in read(tmp_path, text)] == [TEA, OATS]


@pytest.mark.parametrize(
    ("tags", "identifiers"),
    [
        ("C3  - PUBMED 98400011,EMBASE 2001234567", ["PMID:98400011"]),
        ("C3  - ICTRP ISRCTN90440869", ["ISRCTN90440869"]),
        ("U2  - L2001234567\nC5  - 98400011", ["PMID:98400011"]),
        ("DB  - Embase\nAN  - 61234567", []),
        ("C5  - 98400011", []),
        ("DB  - Embase\nAN  - 98400011 [http://www.ncbi.nlm.nih.gov/pubmed/?term=98400011]", ["PMID:98400011"]),
        ("DB  - Ovid MEDLINE(R)\nID  - 98400011", ["PMID:98400011"]),
        ("UR  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=med16&NEWS=N&AN=98400011", ["PMID:98400011"]),
        ("UR  - http://ovidsp.ovid.com/ovidweb.cgi?T=JS&D=emed18&NEWS=N&AN=61234567", []),
        ("L3  - 10.5555/nt.61", ["DOI:10.5555/nt.61"]),
    ],
)
def test_each_database_has_its_own_tags(tmp_path, tags, identifiers):
    document = read(tmp_path, RIS.format(TEA, tags + "\n"))[0].document
    assert sorted(document.identifiers + document.publications) == identifiers


@pytest.mark.parametrize(
    "header",
    [
        "Title,Publication Title,Author,Publication Year,Abstract Note,Extra",
        'Title Primary,Title Secondary,"Authors, Primary",Pub Year,Abstract,Notes',
        "Title,Source title,Author Names,Published Year,Abstract,Clinical Trial Numbers",
        "Title,Source,Author(s),Year,Abstract,ICTRP ID",
    ],
)
def test_each_librarys_columns(tmp_path, header):
    row = f"{TEA},Journal of Tea and Health,Varley P,2020,We served tea.,ISRCTN90440869"
    (record,) = read(tmp_path, f"{header}\n{row}\n")
    trial = record.document
    assert (trial.titles, *trial.investigators, trial.published, trial.abstract) == (
        [TEA],
        "Varley P",
        2020,
        "We served tea.",
    )
    assert record.numbers == ("ISRCTN90440869",)


def test_a_copy_of_a_registration_is_no_paper(tmp_path):
    text = RIS.format(TEA, "") + "\n" + RIS.format(OATS, "").replace("Varley, P.", "EUCTR2015-002871-33-GB,")
    assert [(one.document.kind == "paper", one.numbers) for one in read(tmp_path, text)] == [
        (True, ()),
        (False, ("2015-002871-33",)),
    ]


def test_a_whole_book_has_its_title_author_and_year(tmp_path):
    book = (
        f"<BookTitle>{TEA}</BookTitle><PubDate><Year>2020</Year></PubDate><AuthorList><Author><LastName>Li</LastName>"
    )
    document = f"<BookDocument><PMID>98400011</PMID><Book>{book}</Author></AuthorList></Book></BookDocument>"
    (record,) = read(
        tmp_path, f"<PubmedArticleSet><PubmedBookArticle>{document}</PubmedBookArticle></PubmedArticleSet>"
    )
    assert (record.title, *record.document.investigators, record.document.published) == (TEA, "Li", 2020)


def test_a_section_of_shorter_rows_under_a_heading(tmp_path):
    rows = [f'{n},{TEA} {n},"Li, B.\nand Varley, P."' + ",yes,2026-01-02" * (n < 5) for n in range(8)]
    records = read(tmp_path, "\n".join(["id,title,authors,kept,on", *rows[:5], "not yet screened", *rows[5:], ""]))
    assert [(one.cells["on"], one.problem) for one in records] == [("2026-01-02", "")] * 5 + [("", "")] * 3


def test_the_registrys_markdown_is_unescaped(tmp_path):
    study = {"identificationModule": {"briefTitle": TEA}, "eligibilityModule": {"eligibilityCriteria": r"Age \>= 18\."}}
    assert read(tmp_path, json.dumps([{"protocolSection": study}]))[0].document.criteria == "Age >= 18."


@pytest.mark.parametrize(
    ("cell", "count"),
    [
        ("COVID-19 patients: 314", 314),
        ("type 2", None),
        ("adults with type 2 diabetes, about 120", 120),
        ("SARS-CoV-2 group:1,200;", 1200),
        ("300 (randomised 2:1)", 300),
        ("randomised 2:1, n=90", 90),
        ("Arm A: 50; Arm B: 50; Total: 100", 100),
        ("Target: 200; Actual: 187", 200),
        ("12 sites, 400 patients", 400),
        ("aged 18-65, 90 patients", 90),
        ("2 x 40", None),
        ("1.2k", None),
    ],
)
def test_a_number_in_a_name_is_no_enrolment(cell, count):
    assert read_count(cell) == count


def test_phase_zero():
    assert [read_phases(cell) for cell in ("0", "Phase 0", "Early Phase 1")] == [(), (1,), (1,)]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("NL8536", {"NL8536"}),
        ("ethics approval NL73547.091.20", set()),
        ("ITMCTR2000003157", {"ITMCTR2000003157"}),
        ("JPRN-C000000079", {"C000000079"}),
        ("ChiCTR-TTRCC-13003550", {"CHICTRTTRCC13003550"}),
        ("RBR-10kpgx78", {"RBR10KPGX78"}),
    ],
)
def test_rarer_registry_numbers(text, numbers):
    assert registry_numbers(text) == numbers


@pytest.mark.parametrize("header", ["ID|Title|Criteria|NCT ID", "Title|Criteria|ID|NCT ID"])
def test_a_record_with_stray_pipes_and_line_breaks_is_one_row(tmp_path, header):
    lines = [
        "Inclusion: Adults with gout|Able to give consent",
        "Serum urate above the limit|No tea for a week|No statins",
    ]
    broken = "\n".join([*lines, "Exclusion: Women who are pregnant or nursing|Known allergy to green tea"])
    rows = [
        {"ID": f"S{n}", "Title": f"{TEA} {n}", "Criteria": broken if n == 3 else "Inclusion: Adults aged 18 or more"}
        | {"NCT ID": f"NCT9800001{n}"}
        for n in range(8)
    ]
    text = "\n".join([header, *("|".join(map(row.get, header.split("|"))) for row in rows), ""])
    assert [one.cells for one in read(tmp_path, text)] == rows


@pytest.mark.parametrize("second", ["Article Title,Journal,PMID", "ID,Title,Sponsor,Phase"])
@pytest.mark.parametrize("rows_before", [2, 40])
def test_joined_files_with_other_columns_are_refused(tmp_path, second, rows_before):
    first = ["ID,Title,Sponsor", *(f"S{n},{OATS} {n},Eastmere" for n in range(rows_before))]
    later = [second, *(",".join([f"Word {n}"] * len(second.split(","))) for n in range(20))]
    with pytest.raises(InputError, match=f"Lines 1 and {rows_before + 2} are both headers"):
        read(tmp_path, "\n".join([*first, *later, ""]))


@pytest.mark.parametrize(
    "text",
    [
        f"Title,Publication Title,Author,Extra\n{OATS},Itch,Li B,PMID: 98400011\n",
        f"PT\tAU\tTI\tSO\tPY\tPM\nJ\tLi, B\t{OATS}\tItch\t2020\t98400011\n",
    ],
)
def test_the_pmid_in_zoteros_and_web_of_sciences_tables(tmp_path, text):
    (record,) = read(tmp_path, text)
    assert (record.title, record.document.kind, record.document.publications) == (OATS, "paper", ("PMID:98400011",))
