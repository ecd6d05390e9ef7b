import zipfile
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest

from linkage.errors import InputError
from linkage.readers.formats import format as sources
from linkage.readers.lists import ReadOptions, read_list
from linkage.readers.tables import table
from tests.helpers import DEMO_LIST, run, write_table

ROWS = [
    ["Protocol No.", "Study Title", "NCT #", "Phase", "Start Date", "Target Accrual"],
    ["007", 'Café, "tea"; or water | for thirst', "NCT01234560", "II", "2020-03-31", "1200"],
    ["008", "Aspirin\nafter stroke", "", "1/2", "2021-04-01", "40"],
]
EXPECTED = [
    ("007", 'Café, "tea"; or water | for thirst', "NCT01234560", (2,), date(2020, 3, 31), 1200),
    ("008", "Aspirin after stroke", "", (1, 2), date(2021, 4, 1), 40),
]


def read(source, **options):
    records = read_list(source, ReadOptions(**options)).records
    return [
        (
            r.record_id,
            r.title,
            r.nct_cell,
            tuple(map(int, filter(str.isdigit, r.document.phase))),
            r.document.start_date,
            r.document.enrollment,
        )
        for r in records
    ]


@pytest.mark.parametrize("delimiter", ",;|\t")
@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: "Open trials, March\n\n" + text.replace("\n008", "\n\n008") + "\n\n",
        lambda text: (
            text.replace("Study Title", " STUDY_TITLE ")
            .replace("2020-03-31", "31/03/2020")
            .replace("2021-04-01", "01/04/2021")
        ),
    ],
)
def test_however_it_was_saved(tmp_path, delimiter, resave):
    path = write_table(tmp_path / "list.txt", ROWS, delimiter)
    path.write_bytes(resave(path.read_text(encoding="utf-8")).encode())
    assert read(path) == EXPECTED


def test_typed_formats(tmp_path):
    frame = pl.DataFrame(ROWS[1:], ROWS[0], orient="row").cast({"Target Accrual": pl.Float64})
    frame = frame.with_columns(pl.col("Start Date").str.to_date())
    frame.write_parquet(tmp_path / "list [1].parquet")
    frame.write_ndjson(tmp_path / "list.jsonl")
    assert read(frame) == read(tmp_path / "list [1].parquet") == read(tmp_path / "list.jsonl") == EXPECTED


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "list.xlsx"
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Open")
    for row in [["Our trials"], [], ROWS[0], *([*r[:4], datetime.fromisoformat(r[4]), float(r[5])] for r in ROWS[1:])]:
        sheet.append(row)
    book.save(path)
    assert read(path) == EXPECTED
    book.copy_worksheet(sheet).title = "Closed"
    book.save(path)
    with pytest.raises(InputError, match=r"--sheet.*'Open', 'Closed'"):
        read(path)
    assert read(path, sheet="closed") == EXPECTED


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_need_the_flag(tmp_path, encoding):
    path = write_table(tmp_path / "list.csv", ROWS)
    path.write_bytes(path.read_text(encoding="utf-8").encode(encoding))
    with pytest.raises(InputError, match=f"--encoding.*{encoding}"):
        read(path)
    assert read(path, encoding=encoding) == EXPECTED


@pytest.mark.parametrize(
    ("headers", "expected"),
    [
        ("FY,PrimarySite,NCTNumber,ProtocolID,OpenDate,OfficialTitle", ("ProtocolID", "OfficialTitle", "NCTNumber")),
        ("TrialID,Public title,Scientific title,Secondary ID", ("TrialID", "Scientific title", None)),
        ("EudraCT Number,Sponsor Protocol Number,Full Title", ("EudraCT Number", "Full Title", None)),
        ("ISRCTN,Title,EudraCT number,ClinicalTrials.gov number", ("ISRCTN", "Title", "ClinicalTrials.gov number")),
        ("NCT Number,Study Title,Other IDs", (None, "Study Title", "NCT Number")),
        ("Name,CT.gov ID", (None, "Name", "CT.gov ID")),
    ],
)
def test_usual_headers(tmp_path, headers, expected):
    mapping = read_list(
        write_table(tmp_path / "list.csv", [headers.split(","), ["Tea"] * len(headers.split(","))])
    ).mapping
    assert tuple(mapping.get(field, [None])[0] for field in ("record_id", "title", "nct_id")) == expected


def test_an_ambiguous_title_is_the_users_choice(tmp_path):
    path = write_table(tmp_path / "list.csv", [["Name", "Trial"], ["Jo Smith", "Tea"]])
    message = run("check", "--input", path, expect=3).stderr
    assert "'Name' or 'Trial'" in message and "--column title=HEADER" in message
    assert read(path, columns={"title": "trial"})[0][:2] == ("1", "Tea")
    (tmp_path / "map.toml").write_text('title = "Trial"')
    assert "title    Trial" in run("check", "--input", path, "--columns", tmp_path / "map.toml").stdout


def workbook(path, rows, id_format="General"):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.active["A2"].number_format = id_format
    book.save(path)
    return path


@pytest.mark.parametrize(
    ("id_format", "shown"),
    [("00000", "00041"), ('"S"0000', "S0041"), (r"00\-000", "00-041"), ("0", "41"), ("0.00", "41"), ("#,##0", "41")],
)
def test_an_id_keeps_the_zeros_that_the_sheet_shows(tmp_path, id_format, shown):
    assert read(workbook(tmp_path / "list.xlsx", [["ID", "Title"], [41, "Tea"]], id_format))[0][0] == shown


@pytest.mark.parametrize("suffix", [".csv", ".txt", ".xls", ""])
def test_a_workbook_is_read_under_any_suffix(tmp_path, suffix):
    assert read(workbook(tmp_path / f"list{suffix}", ROWS)) == EXPECTED


@pytest.mark.parametrize("kept", [0.01, 0.5, 0.99])
def test_a_sheet_that_is_cut_short_is_named_as_damaged(tmp_path, kept):
    whole = workbook(tmp_path / "whole.xlsx", [ROWS[0], *ROWS[1:] * 300])
    with zipfile.ZipFile(whole) as source, zipfile.ZipFile(tmp_path / "list.xlsx", "w") as cut:
        for name in source.namelist():
            content = source.read(name)
            cut.writestr(name, content[: int(kept * len(content))] if "sheet1" in name else content)
    assert "damaged" in run("check", "--input", tmp_path / "list.xlsx", expect=3).stderr


def test_json_lines_are_read_as_text(tmp_path):
    lines = [
        '{"id": "21-01-05", "title": "Tea", "start": "25-03-2020", "phase": ["II", "III"]}',
        '{"id": 1.10, "title": "Zinc", "start": null, "enrollment": 40.0}',
    ]
    expected = [("21-01-05", "Tea", "", (2, 3), date(2020, 3, 25), None), ("1.10", "Zinc", "", (), None, 40)]
    (tmp_path / "list.jsonl").write_text("\n\n".join(lines))
    (tmp_path / "list.json").write_text(f"[{', '.join(lines)}]")
    assert read(tmp_path / "list.jsonl") == read(tmp_path / "list.json") == expected
    (tmp_path / "list.jsonl").write_text("\n".join(lines)[:-9])
    with pytest.raises(InputError, match="line 2"):
        read(tmp_path / "list.jsonl")


def test_a_list_of_titles_alone_keeps_its_commas(tmp_path):
    (tmp_path / "list.txt").write_text('Title\nTea, coffee; or water\n"Quoted, title"\n')
    assert [row[1] for row in read(tmp_path / "list.txt")] == ["Tea, coffee; or water", "Quoted, title"]


def test_dates_that_could_go_either_way_are_not_guessed(tmp_path):
    path = write_table(tmp_path / "list.csv", [["Title", "Start"], ["Tea", "01/04/2020"]])
    assert "--day-first" in run("check", "--input", path).stderr
    assert [read(path, day_first=first)[0][4] for first in (None, True, False)] == [
        None,
        date(2020, 4, 1),
        date(2020, 1, 4),
    ]


@pytest.mark.parametrize(
    ("column", "cell", "expected"),
    [
        (3, "Phase IIIb", (3,)),
        (3, "I_II", (1, 2)),
        (3, "PHASE2|PHASE3", (2, 3)),
        (3, "02-Jan", ()),
        (3, "N/A", ()),
        (3, "Phase II|III", (2, 3)),
        (3, "Phase II; III", (2, 3)),
        (3, "Phase II\nIII", (2, 3)),
        (3, "I/II/III", (1, 2, 3)),
        (3, "Phase 2, 3-arm", (2,)),
        (3, "Human pharmacology (Phase I): noTherapeutic exploratory (Phase II): yes", (2,)),
        (4, "21 September 2026", date(2026, 9, 21)),
        (4, "March 2015", date(2015, 3, 15)),
        (4, "43921", date(2020, 3, 31)),
        (4, "soon", None),
        (5, "1,200", 1200),
        (5, "1.200", 1200),
        (5, "Drug:50;Control:30;", 80),
        (5, "about 40", 40),
    ],
)
def test_values_as_people_type_them(column, cell, expected):
    assert read(pl.DataFrame({"Title": ["Tea"], ROWS[0][column]: [cell]}))[0][column] == expected


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_ROWS", "MAX_COLUMNS", "MAX_CELL_CHARACTERS"])
def test_limits_are_named(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(sources if limit == "MAX_FILE_BYTES" else table, limit, 1)
    with pytest.raises(InputError, match="limit"):
        read(write_table(tmp_path / "list.csv", ROWS))


@pytest.mark.parametrize(("text", "cause"), [("", "empty"), ("\n\n", "empty"), ("id,title\n", "no rows")])
def test_nothing_to_read(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text)
    assert cause in run("check", "--input", tmp_path / "list.csv", expect=3).stderr


def test_check_shows_mapping_repairs_and_ids():
    shown = " ".join(run("check", "--input", DEMO_LIST).stdout.split())
    for part in (
        "12 records (pipe-delimited)",
        "nct_id NCT ID",
        "line_break Eligibility Criteria 1 3",
        "form mended 1 nct 98180502",
    ):
        assert part in shown
