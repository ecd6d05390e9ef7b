import polars as pl
import pytest

from linkage.documents.record import Record
from linkage.readers.lists import ReadOptions, read_list
from linkage.text.normalise import clean

TEA, ZINC = "A Study of Tea in Gout", "Zinc for the Treatment of Acne"
FRENCH = "Étude du thé chez les patients atteints de goutte"
IDS = ["NCT98113417", "NCT98126834"]


def records(cells, **options):
    return read_list(pl.DataFrame(cells), ReadOptions(**options)).records


def declared(columns):
    return [[one.nct_id for one in record.declared] for record in records({"Title": [TEA, ZINC]} | columns)]


@pytest.mark.parametrize(
    "header", ["Trial registration", "Registry", "NCTNo", "ClinicalTrialsGov", "Reg #", "Link", "Registration number"]
)
def test_a_column_of_nct_ids_is_found_by_its_values(header):
    assert declared({header: [IDS[0], f"https://clinicaltrials.gov/study/{IDS[1]}"]}) == [IDS[:1], IDS[1:]]


@pytest.mark.parametrize(
    "rival",
    [
        {"NCT registered?": ["Yes", "Yes"]},
        {"NCT registration date": ["20200101", "20210101"]},
        {"NCT ID": ["", ""]},
        {"Parent NCT": IDS[::-1]},
    ],
)
def test_values_beat_a_likely_header(rival):
    assert declared(rival | {"NCT reg. no": ["98113417", "98126834"]}) == [IDS[:1], IDS[1:]]


@pytest.mark.parametrize("column", [{"Related trial": IDS}, {"Notes": [f"Follows {one}" for one in IDS]}])
def test_ids_of_other_trials_are_left_with_a_warning(column, caplog):
    assert declared(column) == [[], []]
    assert f"--column nct_id='{next(iter(column))}'" in caplog.text


@pytest.mark.parametrize("header", ["NCT ID", "Registry", "Other IDs"])
def test_every_column_reads_identifiers_alike(header):
    first, second = records({"Title": [TEA, ZINC], header: ["NCT000763893", "ISRCTN 55512345"]})
    assert ([one.nct_id for one in first.declared], first.document.identifiers) == (["NCT00763893"], ())
    assert (second.declared, second.document.identifiers) == ([], ("ISRCTN55512345",))


def test_every_title_column_is_used():
    columns = {"Official Title": ["", ZINC], "Title": [TEA, "Zinc in acne"], "PI title": ["Head of the unit"] * 2}
    assert [record.document.titles for record in records(columns)] == [[TEA], [ZINC, "Zinc in acne"]]
    assert records(columns, columns={"title": "Title"})[1].document.titles == ["Zinc in acne"]
    assert records({"Title": ["Dr"], "Study Title": [TEA]})[0].document.titles == [TEA]
    assert records({"Title (FR)": [FRENCH], "Title (EN)": [TEA]})[0].document.titles == [TEA]


def test_a_record_is_stored_whole():
    row = {"Title": [TEA], "Start": ["2020-03-01"], "Primary outcome": ["Pain; Urate"], "EudraCT": ["2006-006112-30"]}
    (record,) = records(row)
    assert Record.from_json(record.to_json(), record.cells) == record


@pytest.mark.parametrize(
    "title",
    [
        f"{TEA} (NCT98113417)",
        f"{TEA} [ClinicalTrials.gov identifier: NCT 98113417]",
        f"NCT98113417: {TEA}",
        f"{TEA} - nct98113417",
        f"{TEA} NCT98113417",
        f"{TEA} (https://clinicaltrials.gov/study/NCT98113417)",
    ],
)
def test_an_id_that_labels_a_title_is_the_rows_own(title):
    record = records({"Title": [title], "NCT ID": ["pending"]})[0]
    assert (record.title, record.document.title, [one.nct_id for one in record.declared]) == (title, TEA, IDS[:1])
    assert "id_in_title" in [repair.kind for repair in record.repairs]


def test_other_numbers_in_a_title_become_identifiers():
    trial = records({"Title": [f"{TEA} (EudraCT 2006 - 006112 - 30; ISRCTN55512345)"]})[0].document
    assert (trial.title, trial.identifiers) == (TEA, ("200600611230", "ISRCTN55512345"))


def test_an_id_in_the_sentence_names_another_trial():
    record = records({"Title": ["An Extension of NCT 98113417"]})[0]
    assert (record.document.title, record.declared) == ("An Extension of NCT98113417", [])


@pytest.mark.parametrize(
    ("cell", "matched"),
    [
        (f"{TEA}\n{FRENCH}", TEA),
        (f"Eine Studie zur Wirkung von Tee bei Gicht\n{TEA}", TEA),
        (f"{TEA}\nTeen vaikutus kihtiin terveillä koehenkilöillä", TEA),
        (f"{TEA}\nTreatment-naïve Sjögren Cohort", f"{TEA} Treatment-naïve Sjögren Cohort"),
        (f"{TEA}<br>茶治疗痛风的研究", TEA),
        (f"{TEA}\nExtension Cohort B", f"{TEA} Extension Cohort B"),
        ("Vitamin D and E in Adults with\nde novo Leukaemia", "Vitamin D and E in Adults with de novo Leukaemia"),
        ("Vitamin D in Older Adults\nLos Angeles Cohort", "Vitamin D in Older Adults Los Angeles Cohort"),
        (FRENCH.replace(" chez", "\nchez"), FRENCH),
    ],
)
def test_a_translation_is_left_out_and_a_wrapped_line_is_not(cell, matched):
    assert records({"Title": [cell]})[0].document.titles == [matched]


@pytest.mark.parametrize(
    ("marked_up", "text"),
    [
        ("<jats:title>Sirolimus in <jats:sc>ADPKD</jats:sc></jats:title>", "Sirolimus in ADPKD"),
        ('<title>R&D at <a href="x?a=1&b=2">home</a><!-- note --></title>', "R&D at home"),
        ("<p>Aged <65 years</p><p>ALT <ULN and <i>n</i> >2</p>", "Aged <65 years\nALT <ULN and n >2"),
        ("Tea<xref rid='a'/> with <drug> if a <b or c> d", "Tea with <drug> if a <b or c> d"),
    ],
)
def test_markup_goes_and_comparisons_stay(marked_up, text):
    assert clean(marked_up) == text
    assert records({"Title": [marked_up]})[0].title == text.replace("\n", " ")


def test_a_persons_title_gives_way_to_the_studys():
    assert [record.title for record in records({"Title": ["Dr", "Prof"], "Study": [TEA, ZINC]})] == [TEA, ZINC]


def test_a_parent_trials_number_is_not_the_rows_own():
    assert declared({"NCT of main study": IDS}) == [[], []]
    titles = [f"Interviews on tea (parent: {IDS[0]})", f"Tea for previously treated gout ({IDS[1]})"]
    assert declared({"Title": titles}) == [[], IDS[1:]]


def test_a_power_of_ten_survives_its_markup():
    assert clean("10<sup>6</sup> cells in 2<sup>nd</sup> line") == "10^6 cells in 2nd line"


@pytest.mark.parametrize("header", ["PMID", "Trial number"])
def test_a_table_without_an_id_column_keeps_its_row_numbers(header):
    frame = pl.DataFrame({header: ["31234567"], "Title": ["Zinc for hiccups in adults"]})
    assert read_list(frame).records[0].record_id == "1"
