"""Every export here is made up."""

import json
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from linkage.errors import InputError
from linkage.readers.lists import read_list
from tests.helpers import ADJUVANT, HIP, NEOADJUVANT, VERITY, write_table

TITLE, NCT = "Green tea for gout in older adults", "NCT97000013"


def ictrp(titles):
    trials = "".join(
        f"<Trial><TrialID>ISRCTN1234567{n}\n  </TrialID><Scientific_title>{escape(title)}\n  </Scientific_title>"
        f"<Acronym/><Secondary_ID>{NCT};EM-1001</Secondary_ID></Trial>\n"
        for n, title in enumerate(titles)
    )
    return f"<?xml version='1.0' ?>\n<Trials_downloaded_from_ICTRP>{trials}</Trials_downloaded_from_ICTRP>"


def pubmed_xml(titles):
    papers = "".join(
        f"<PubmedArticle><MedlineCitation><PMID>9000{n}</PMID><Article><ArticleTitle><i>{escape(title[:3])}</i>"
        f"{escape(title[3:])}</ArticleTitle><DataBankList><DataBank><AccessionNumberList><AccessionNumber>{NCT}"
        "</AccessionNumber></AccessionNumberList></DataBank></DataBankList></Article><CommentsCorrectionsList>"
        "<CommentsCorrections><PMID>55555</PMID></CommentsCorrections></CommentsCorrectionsList></MedlineCitation>"
        "</PubmedArticle>"
        for n, title in enumerate(titles)
    )
    return f'<!DOCTYPE PubmedArticleSet SYSTEM "absent.dtd">\n<PubmedArticleSet>{papers}</PubmedArticleSet>'


def endnote(titles):
    records = "".join(
        f"<record><rec-number>{n}</rec-number><titles><title><style>{escape(title)}</style></title></titles><urls>"
        f"<related-urls><url>https://clinicaltrials.gov/study/{NCT}</url></related-urls></urls></record>"
        for n, title in enumerate(titles)
    )
    return f'<?xml version="1.0"?><xml><records>{records}</records></xml>'


def nbib(titles):
    wrapped = (title.replace(" ", " \n      ", 1) for title in titles)
    return "".join(f"PMID- 9000{n}\nTI  - {t}\nSI  - ClinicalTrials.gov/{NCT}\n" for n, t in enumerate(wrapped))


def ris(titles):
    wrapped = (title.replace(" ", "\n", 1) for title in titles)
    return "Provider: a library\n\n" + "".join(
        f"TY  - JOUR\nT1  - {t}\nN1  - Cited by 3\nN1  - {NCT}\nER  - \n\n" for t in wrapped
    )


def eu_register(titles):
    return "This file contains full details.\n\n" + "".join(
        "Summary\nEudraCT Number: 2020-001234-56\nSponsor's Protocol Code Number: EM-1001\n"
        f"Link: https://example.invalid/trial/2020-001234-56/C{n}/\n\nA. Protocol Information\n"
        f"A.2 EudraCT number: 2020-001234-56\nA.3 Full title of the trial: {title}\n"
        f"A.3 Full title of the trial (es): Otro nombre\nA.5.2 US NCT (ClinicalTrials.gov registry) number: {NCT}\n"
        "E.1.1 Medical condition(s) being investigated:\nE.1.2 Term: Gout\nE.1.2 Level: PT\n"
        "E.3 Principal inclusion criteria: Either of:\nA. Gout\nB. Urate: high\n"
        "E.3 Principal inclusion criteria (es): Gota\no urato\nE.7 Trial type and phase\n"
        "E.7.1 Human pharmacology (Phase I): No\nE.7.2 Therapeutic exploratory (Phase II): Yes\n\nP. End of Trial\n\n"
        for n, title in enumerate(titles)
    )


def ctgov(titles):
    return json.dumps([{"protocolSection": {"identificationModule": {"nctId": NCT, "briefTitle": t}}} for t in titles])


FORMATS = [ictrp, pubmed_xml, endnote, nbib, ris, eu_register, ctgov]


def read(folder, text, **how):
    (folder / "export.txt").write_text(text, **how)
    return read_list(folder / "export.txt")


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("how", [{}, {"encoding": "utf-8-sig", "newline": "\r\n"}], ids=["plain", "windows"])
def test_a_format_is_known_by_its_content(tmp_path, write, how):
    titles = [TITLE, "Yoga & rest for Sjögren's syndrome at age <65"]
    records = read(tmp_path, write(titles), **how).records
    assert [(one.title, [each.nct_id for each in one.declared]) for one in records] == [(t, [NCT]) for t in titles]


@pytest.mark.parametrize("write", FORMATS)
@given(
    st.lists(st.lists(st.sampled_from('tea gout & 5% "low" é | ; , a/b'.split()), max_size=6), min_size=1, max_size=4)
)
def test_every_record_comes_out(tmp_path_factory, write, endings):
    titles = [" ".join([TITLE, *words, "now"]) for words in endings]
    assert [one.title for one in read(tmp_path_factory.getbasetemp(), write(titles)).records] == titles


@pytest.mark.parametrize("write", [one for one in FORMATS if one is not nbib])
def test_a_file_that_is_cut_short_is_named(tmp_path, write):
    text = write([TITLE, "Yoga for back pain"])
    with pytest.raises(InputError, match="damaged or cut short"):
        read(tmp_path, text[: text.index("back pain")])


@pytest.mark.parametrize("write", [ris, nbib])
def test_joined_files_lose_no_record(tmp_path, write):
    one = "\ufeff" + write([TITLE]).removeprefix("Provider: a library\n\n")
    assert len(read(tmp_path, one * 3).records) == 3


@pytest.mark.parametrize(
    ("lines", "title", "identifiers"),
    [
        ("TY  - BOOK\nBT  - Gout", "Gout", ()),
        ("TY  - JOUR\nVL  - 3", "", ()),
        ("TY  - JOUR\nTI  - Gout\nAN  - 90001\nDB  - PubMed", "Gout", ("PMID:90001",)),
        ("TY  - JOUR\nTI  - Gout\nAN  - 90001\nDB  - Embase", "Gout", ()),
        (f"TY  - JOUR\nTI  - Gout\nC2  - 90001\nDB  - Scopus\nN1  - References: {NCT}", "Gout", ("PMID:90001",)),
    ],
)
def test_dialects_of_ris(tmp_path, lines, title, identifiers):
    (record,) = read(tmp_path, f"{lines}\nER  - \n").records
    assert (record.title, record.document.publications + record.document.identifiers, record.declared) == (
        title,
        identifiers,
        [],
    )


def test_endnotes_pmid(tmp_path):
    more = "<accession-num>90001</accession-num><remote-database-provider>NLM</remote-database-provider></record>"
    assert read(tmp_path, endnote([TITLE]).replace("</record>", more)).records[0].document.publications == (
        "PMID:90001",
    )


def test_ictrp_may_lack_its_closing_tag(tmp_path):
    (record,) = read(tmp_path, ictrp([TITLE]).removesuffix("</Trials_downloaded_from_ICTRP>")).records
    assert (record.record_id, record.document.identifiers) == ("ISRCTN12345670", ("EM1001", "ISRCTN12345670"))


def test_a_cited_papers_number_is_not_the_papers_own(tmp_path):
    assert read(tmp_path, pubmed_xml([TITLE])).records[0].document.publications == ("PMID:90000",)


def test_the_eu_registers_countries_translations_and_lettered_criteria(tmp_path):
    first, second = read(tmp_path, eu_register([TITLE, TITLE])).records
    assert (first.record_id, second.record_id) == ("2020-001234-56-C0", "2020-001234-56-C1")
    assert (first.document.titles, first.document.phase, *first.document.conditions) == ([TITLE], "PHASE2", "Gout")
    assert first.document.criteria == "inclusion criteria:\nEither of:\nA. Gout\nB. Urate: high"


def test_the_eu_registers_summaries(tmp_path):
    text = f"EudraCT Number:          2020-001234-56\nSponsor Protocol Number: EM-1001\nFull Title:  {TITLE}\n"
    (record,) = read(tmp_path, text).records
    assert (record.title, record.document.identifiers) == (TITLE, ("202000123456", "EM1001"))


def test_ctis(tmp_path):
    header = "Trial number,Protocol code,Title of the trial,Medical conditions,Product,Sponsor/Co-Sponsors"
    (record,) = read(tmp_path, f"{header}\n2024-512345-67-00,EM-1001,{TITLE},Gout,Tea,Eastmere\n").records
    trial = record.document
    assert (record.record_id, trial.identifiers) == ("2024-512345-67-00", ("202451234567", "EM1001"))
    assert (*trial.conditions, *trial.interventions, trial.sponsor) == ("Gout", "Tea", "Eastmere")


def test_xml_entities_are_not_read(tmp_path):
    (tmp_path / "other.txt").write_text("Private")
    declared = f'<!DOCTYPE xml [<!ENTITY x SYSTEM "{(tmp_path / "other.txt").as_uri()}">]><xml>'
    with pytest.raises(InputError, match="entities"):
        read(tmp_path, endnote(["MARK"]).replace("<xml>", declared).replace("MARK", "&x;"))


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("%0 Journal Article\n%T Tea", ".enw"),
        ("<!DOCTYPE html><html><body>Sign in", "a web page"),
        ("<?xml version='1.0'?><trials/>", "XML of an unknown kind"),
        ("%PDF-1.7", "cannot be read as a PDF"),
    ],
)
def test_a_format_that_is_not_read_is_named(tmp_path, text, name):
    with pytest.raises(InputError, match=name):
        read(tmp_path, text)


@pytest.mark.parametrize(
    ("own", "note", "declared"),
    [
        ("", f"Registered as {NCT}.", [NCT]),
        ("", f"Replaces {NCT}; see {NCT}", []),
        ("", f"{NCT} is the parent study", []),
        ("", f"Competes with {NCT}", []),
        ("", f"Registered with {NCT}", [NCT]),
        (HIP, NCT, [HIP]),
    ],
)
def test_a_number_in_a_note_is_declared_unless_it_is_anothers(tmp_path, own, note, declared):
    (record,) = read_list(write_table(tmp_path / "a.csv", [("NCT", "Title", "Notes"), (own, TITLE, note)])).records
    assert [one.nct_id for one in record.declared] == declared


def test_each_number_that_a_paper_cites_is_audited(office):
    title = office.sql(f"FROM registry.studies WHERE nct_id = '{NEOADJUVANT}'")[0]["official_title"]
    rows = [
        ("ID", "Title", "Abstract"),
        ("own", title, f"Unlike {ADJUVANT} and {NCT}, this trial ({NEOADJUVANT}) came first."),
        ("review", "Targeted drugs: a narrative review", f"We discuss {VERITY} and {HIP}."),
        ("pooled", f"{title}: a pooled analysis", f"Registered as {NEOADJUVANT}."),
    ]
    write_table(office.list, rows)
    office.match()
    own, review = (office.links()[name] for name in ("own", "review"))
    assert (own["nct_id"], own["id_status"], review["decision"]) == (NEOADJUVANT, "confirmed", "review")
    assert f"fitting less well: {ADJUVANT}." in own["reason"] and f"snapshot: {NCT}." in own["reason"]
    assert office.links()["pooled"]["decision"] == "review"
    assert VERITY in review["reason"] and HIP in review["reason"]
