"""Every paper and registration here is made up."""

import matplotlib.figure
import pytest

from linkage.decisions.ratings import agreements
from linkage.outcomes.extraction import announced_in
from tests.helpers import HIP, SLEEP, VERITY, read_csv, run, write_table

TITLE = "Supervised home exercise to restore walking after hip fracture: a randomised trial"
DEFINING = "The primary outcome was the number of falls at 12 months."
JATS = f"""<?xml version="1.0"?><!DOCTYPE article PUBLIC "-//NLM//DTD JATS" "archivearticle.dtd"><article><front>
<article-meta><article-id pub-id-type="pmid">98400021</article-id><title-group><article-title>{TITLE}</article-title>
</title-group><contrib-group><contrib contrib-type="author"><name><surname>Quennell</surname></name></contrib>
</contrib-group><pub-date><year>2025</year></pub-date><abstract><p>We randomised 240 older people.</p></abstract>
</article-meta></front><body><sec><title>Introduction</title><p>One trial is registered as {VERITY}.</p></sec>
<sec><title>Methods</title><p>The trial is registered as {HIP}.</p><sec><title>Outcomes</title><p>{DEFINING}</p></sec>
</sec><sec><title>Discussion</title><p>The primary outcome was pain in another trial.</p></sec></body></article>"""


def write_pdf(path, *lines):
    figure = matplotlib.figure.Figure(figsize=(11, 8))
    for at, line in enumerate(lines):
        figure.text(0.03, 0.9 - at / 15, line, size=10 if at else 16)
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(path)


def write_papers(folder):
    folder.mkdir()
    (folder / "hip.nxml").write_text(JATS)
    lines = "Methods", f"This trial is registered as {SLEEP}.", "The primary outcome was the Insomnia Severity Index."
    write_pdf(folder / "sleep.pdf", "Digital sleep coaching for insomnia in nurses who work night shifts", *lines)
    write_pdf(folder / "scan.pdf")
    return folder


@pytest.mark.parametrize(
    ("text", "outcomes"),
    [
        ("Overall survival, the primary end point, was longer with tea than with water.", ["Overall survival"]),
        ("The arms did not differ regarding the primary outcome of serum urate.", ["serum urate"]),
        ("The primary analysis was the change in body weight.", ["the change in body weight"]),
        ("The primary analysis was by intention to treat.", []),
        ("The primary outcome was a composite of death and stroke.", ["a composite of death and stroke"]),
    ],
)
def test_ways_to_name_a_primary_outcome(text, outcomes):
    assert [one.outcome.text for one in announced_in(text).outcomes] == outcomes


def test_a_folder_of_papers_is_linked_and_audited(office):
    papers = write_papers(office.folder / "papers")
    assert "as a scan has none" in office.run("match", "--input", papers / "scan.pdf", expect=3).stderr
    office.run("match", "--input", papers)
    links = office.sql("SELECT record_id, nct_id FROM links WHERE list_name = 'papers'")
    assert [tuple(row.values()) for row in links] == [("hip.nxml", HIP), ("scan.pdf", None), ("sleep.pdf", SLEEP)]
    files = "--output", office.folder / "f.csv", "--verdicts", office.folder / "v.csv"
    office.run("outcomes", "audit", "--list", "papers", *files)
    hip, sleep = read_csv(office.folder / "v.csv")
    cited = [hip[name] for name in ("verdict", "primary_quote", "authors", "year", "pmid")]
    assert (cited, sleep["verdict"]) == (["major", DEFINING, "Quennell", "2025", "98400021"], "none")
    assert float(hip["chance"]) > float(sleep["chance"])

    table = write_table(office.folder / "in.csv", [("registered_primary", "paper_file"), ("Falls", "papers/hip.nxml")])
    run("outcomes", "compare", "--input", table, "--output", office.folder / "out.csv")
    assert [(row["verdict"], row["primary_quote"]) for row in read_csv(office.folder / "out.csv")] == [
        ("none", DEFINING)
    ]


def test_a_paper_is_audited_against_another_registrys_row(office):
    header = "ISRCTN", "Title", "Primary outcome", "Secondary outcomes", "Date assigned", "Overall trial start"
    row = "ISRCTN48151623", "Rooibos tea for gout", "Serum urate", "Gout flares", "2021-06-30", "2020-01-15"
    paper = "Tea and flares of gout", "Joints", "The primary outcome was gout flares. Registered as ISRCTN48151623."
    office.run("match", "--input", write_table(office.folder / "isrctn.csv", [header, row]))
    office.run("match", "--input", write_table(office.folder / "found.csv", [("Title", "Journal", "Abstract"), paper]))
    office.run("outcomes", "audit", "--list", "found", "--output", office.folder / "f.csv")
    (found,) = office.sql("FROM outcome_verdicts WHERE list_name = 'found'")
    assert (found["registration"], found["changes"], found["is_registered_late"]) == (row[0], "omitted,promoted", True)


def test_kappa():
    said = {"Ana": "major major none none", "Ben": "major none none none"}
    rows = [
        {"rater": rater, "row_number": at, "verdict": verdict, "reconciles": False}
        for rater, verdicts in said.items()
        for at, verdict in enumerate(verdicts.split())
    ]
    assert list(agreements(rows)) == [(("Ana", "Ben"), 4, 3, 0.5)]
