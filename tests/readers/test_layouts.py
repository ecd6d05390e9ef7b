from collections import Counter

import polars as pl
import pytest

from linkage.errors import InputError
from linkage.readers.lists import read_list
from tests.helpers import run
from tests.readers.generated_tables import DAMAGE, generate, judge

HEADER = "ID|NCT ID|Enrollment|Title"
ROWS = ["S1|NCT98113417|40|Tea for gout in adults", "S2|NCT98328089|60|Music during colonoscopy"]
CELLS = [row.split("|") for row in ROWS]


def read(tmp_path, *lines):
    (tmp_path / "list.txt").write_text("\n".join(lines) + "\n", encoding="utf-8")
    return read_list(tmp_path / "list.txt")


def cells_of(listing):
    return [list(record.cells.values()) for record in listing.records]


def repairs_of(listing, kind):
    return [repair.before for record in listing.records for repair in record.repairs if repair.kind == kind]


@pytest.mark.parametrize("damage", DAMAGE)
def test_no_generated_row_goes_wrong_without_a_flag(damage):
    seeds = range(DAMAGE.index(damage), 280, len(DAMAGE))
    outcomes = sum((judge(generate(seed)) for seed in seeds), Counter())
    assert (outcomes["wrong, silent"], outcomes["asides missed or invented"]) == (0, 0)
    assert outcomes["right"] >= (1 if damage in ("none", "asides") else 0.95) * outcomes.total()


def test_stray_quotes_swallow_no_rows(tmp_path):
    lines = [
        'S1|"Velotinib in advanced kidney cancer|NCT98113417',
        "S2|Music during colonoscopy|NCT98328089",
        'S3|Salt substitute after stroke"|NCT98368340',
    ]
    listing = read(tmp_path, "Study Number|Title|NCT ID", *lines)
    assert cells_of(listing) == [line.split("|") for line in lines]
    assert repairs_of(listing, "stray_quote") == [lines[0], lines[2]]


@pytest.mark.parametrize(("delimiter", "cell"), [(",", "Tea, coffee\nand water, milk"), ("\t", "1.\tAdults\n2.\tGout")])
def test_a_quoted_cell_whose_lines_count_as_rows_stays_whole(tmp_path, delimiter, cell):
    rows = [["ID", "Title", "NCT ID"], ["S1", f'"{cell}"', "NCT98113417"], ["S2", "Music at night", "NCT98328089"]]
    assert cells_of(read(tmp_path, *map(delimiter.join, rows))) == [["S1", cell, "NCT98113417"], rows[2]]


def test_a_quoted_cell_in_a_row_of_many_columns_is_not_doubted(tmp_path):
    row = 'S1,Tea for gout in adults,Open,"Pain,Swelling\nSleep",'
    assert not read(tmp_path, "ID,Title,Status,Outcomes,Notes", row).records[0].problem


@pytest.mark.parametrize(("other_id", "is_certain"), [("", True), ("NCT98328089", False)])
def test_a_broken_title_in_the_first_column_is_one_record(tmp_path, other_id, is_certain):
    lines = [
        "Velotinib in Advanced",
        "Kidney Cancer|S1|NCT98113417",
        f"Music During Colonoscopy in Adults|S2|{other_id}",
    ]
    broken, _ = read(tmp_path, "Title|ID|NCT ID", *lines).records
    assert (broken.title, broken.record_id) == ("Velotinib in Advanced Kidney Cancer", "S1")
    assert (not broken.problem) == is_certain


@pytest.mark.parametrize(
    "last",
    [
        "Total||100|",
        "Grand total: 2 trials",
        "(2 rows affected)",
        "Page 1 of 1",
        "---|---|---|---",
        HEADER.upper(),
        "\nConfidential, for internal use",
        "Figures are as of March|||",
    ],
)
def test_what_is_not_a_record_is_set_aside_and_listed(tmp_path, last):
    listing = read(tmp_path, HEADER, *ROWS, last)
    assert (cells_of(listing), repairs_of(listing, "set_aside")) == (CELLS, [last.strip()])
    assert last.strip() in run("check", "--input", tmp_path / "list.txt").stderr


@pytest.mark.parametrize(
    "title", ["Total knee replacement", "Subtotal gastrectomy", "Printed leaflets on diet", "TOTAL"]
)
def test_a_title_is_not_taken_for_a_total_or_footer(title):
    frame = pl.DataFrame(
        {"Title": ["Tea for gout", title], "Status": ["Open", "Open" * title.isupper()], "n": ["5", "9"]}
    )
    assert [record.title for record in read_list(frame).records] == ["Tea for gout", title]


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ([HEADER, "||(patients)|"], HEADER),
        ([HEADER, "text|text|n|text"], HEADER),
        ([HEADER, "record_id|ctgov_nr|n_planned|official_title"], HEADER),
        (
            ["Study|NCT|Target|Official", "Number|Number|Accrual|Title"],
            "Study Number|NCT Number|Target Accrual|Official Title",
        ),
        (["ID|Registration||Title", "|NCT ID|Enrollment|"], HEADER),
        (["Open trials|March", HEADER], HEADER),
    ],
)
def test_a_header_may_have_two_rows(tmp_path, top, names):
    listing = read(tmp_path, *top, *ROWS)
    assert (listing.headers, cells_of(listing)) == (names.split("|"), CELLS)
    assert len(repairs_of(listing, "set_aside")) == 1


@pytest.mark.parametrize("header", ["Title|Type|Aim", "Name|Type|Aim"])
def test_a_first_record_with_words_of_headers_is_a_record(tmp_path, header):
    assert cells_of(read(tmp_path, header, "Tea for gout|Drug|Treatment")) == [["Tea for gout", "Drug", "Treatment"]]


def test_a_second_table_in_another_order_is_refused(tmp_path):
    with pytest.raises(InputError, match="Line 3 repeats the header"):
        read(tmp_path, HEADER, ROWS[0], "ID|Title|Enrollment|NCT ID", "S2|Music during colonoscopy|60|NCT98328089")


def test_tildes_and_a_signature(tmp_path):
    lines = [line.replace("|", "~") for line in (HEADER, *ROWS, "Prepared by the office")]
    assert cells_of(read(tmp_path, *lines)) == CELLS
