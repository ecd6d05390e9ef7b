import json
import zipfile

import openpyxl
import polars as pl
import pytest
import xlsxwriter

from tests.helpers import (
    ADJUVANT,
    HIP,
    NEOADJUVANT,
    PROTON,
    SMOKING,
    VELOTINIB,
    VERITY,
    append,
    edit,
    read_csv,
    write_table,
)

KNOWN = "Phase III study of velotinib vs sunitinib in untreated metastatic RCC (VERITY)"


def exported(office, name, *more):
    office.run("export", "--output", office.folder / name, *more)
    return office.folder / name


def test_only_the_ids_of_linked_rows_change(office):
    before, path = office.links(), exported(office, "fixed.txt")
    assert path.read_text().splitlines()[:2] == office.list.read_text().splitlines()[:2]
    office.run("match", "--input", path, "--list", "list")
    for name, link in office.links().items():
        assert link["input"] == before[name]["input"] | ({"NCT ID": link["nct_id"]} if link["nct_id"] else {})
        assert link["id_status"] == "confirmed" or not link["nct_id"]


def test_changed_rows_alone_follow_decisions(office):
    office.run("decide", "S103", "--accept", NEOADJUVANT)
    rows = pl.read_parquet(exported(office, "fixed.parquet", "--changed-only"))
    fixed = dict(rows.select("Study Number", "NCT ID").rows())
    assert fixed.keys() == {"S102", "S103", "S104", "S105", "S106", "S107", "S111"}
    assert [fixed[f"S10{n}"] for n in (2, 3, 4, 6, 7)] == [VELOTINIB, NEOADJUVANT, SMOKING, HIP, PROTON]


@pytest.mark.parametrize(
    ("before", "after", "encoding"),
    [
        ("Title;NCT;;Title\r\n{0};tbc;é;x\r\n", "Title;NCT;;Title\r\n{0};{1};é;x\r\n", "cp1252"),
        ('\ufeffTitle,Note\n{0},"a, ""b"""\n', '\ufeffTitle,Note,NCT ID\n{0},"a, ""b""",{1}\n', "utf-8"),
        (
            'Title|NCT ID|Note\n{0}|ISRCTN12345670|5" =x\n',
            'Title|NCT ID|Note\n{0}|{1}; ISRCTN12345670|5" =x\n',
            "utf-8",
        ),
        ("Title\tNCT ID\n{0}\tsee {1} (v2)\n", "Title\tNCT ID\n{0}\tsee {1} (v2)\n", "utf-8"),
    ],
)
def test_the_file_keeps_its_shape(office, before, after, encoding):
    office.list.write_bytes(before.format(KNOWN, VERITY).encode(encoding))
    office.match("--allow-shrink", "--encoding", encoding)
    assert exported(office, "fixed.txt").read_bytes() == after.format(KNOWN, VERITY).encode(encoding)


def test_splitting_gives_safe_names_and_loses_no_row(office):
    names = ["Urology", " urology", "../Head/Neck", "../Head:Neck", "", "=1+1"]
    write_table(office.list, [("Title", "Dept"), *((KNOWN, name) for name in names)])
    office.match("--allow-shrink")
    exported(office, "part.csv", "--split-by", "dept")
    parts = {path.stem[5:]: [row["Dept"] for row in read_csv(path)] for path in office.folder.glob("part-*.csv")}
    assert parts == {
        "(blank)": [""],
        "Urology": names[:2],
        "_Head_Neck": [names[2]],
        "_Head_Neck-2": [names[3]],
        "_1+1": ["'=1+1"],
    }
    workbook = openpyxl.load_workbook(exported(office, "parts.xlsx", "--split-by", "Dept"))
    assert set(workbook.sheetnames) == parts.keys()
    assert (workbook["_1+1"]["B2"].value, workbook["_1+1"]["B2"].data_type) == ("=1+1", "s")
    assert "no column 'Ward'" in office.run("export", "--output", "x.csv", "--split-by", "Ward", expect=3).stderr


def test_ids_to_correct_shows_the_cell_and_the_proposal(matched_demo):
    rows = {row["record_id"]: row for row in matched_demo.sql("ids-to-correct")}
    names = "as_typed", "proposed_nct_id", "department", "is_settled", "to_do"
    assert [rows["S104"][name] for name in names] == ["nct 98180502", None, "Obstetrics", True, "replace the ID"]
    assert [rows["S103"][name] for name in names] == ["NCT98167085", NEOADJUVANT, "Breast", False, "review the row"]
    assert all(row["reason"] for row in rows.values())


def test_sql_of_one_list_goes_to_a_file(office):
    other, output = write_table(office.folder / "o'ther.csv", [("Title",), (KNOWN,)]), office.folder / "rows.csv"
    office.run("match", "--input", other)
    for query in ("ids-to-correct", "FROM links JOIN linked_trials USING (list_name, row_number)"):
        office.run("sql", query, "--list", "o'ther", "--output", output)
        assert [row["list_name"] for row in read_csv(output)] == ["o'ther"]
    assert "no list called 'x'" in office.run("sql", "duplicates", "--list", "x", expect=3).stderr


def test_a_quiet_night_says_each_thing_once(office):
    def night(expect):
        return office.match("--quiet", "--attention-exit-code", expect=expect).output

    assert night(0) == ""
    edit(office.list, "Study Number|", "Trials of 2026\nStudy Number|")
    append(office.list, "S113|Open|Thoracic|||Platform study of tasquitinib in lung cancer|||")
    edit(office.dump / "studies.txt", "VERITY|INTERVENTIONAL|RECRUITING", "VERITY|INTERVENTIONAL|TERMINATED")
    warning, *lines = night(10).splitlines()
    assert warning.startswith("Warning: Set aside")
    assert lines == [
        "list: New rows to review (1)",
        "  S113: Platform study of tasquitinib in lung cancer",
        "list: Open on the list, but closed in the registry (1)",
        f"  S101: {VERITY} is TERMINATED",
    ]
    assert {("S113", "needs_review"), ("S101", "closed_there")} <= office.changes()
    assert night(0) == ""


def test_all_of_a_first_run_is_new(office):
    summary = json.loads(office.match("--list", "again", "--summary", "-").stdout)
    waiting = {item["record_id"]: item["kind"] for item in summary["needs_attention"] if item["kind"] != "closed_there"}
    assert waiting == {"S103": "new_conflict", "S108": "needs_review", "S109": "needs_review", "S110": "new_no_match"}


@pytest.mark.parametrize("command", [("export", "--changed-only"), ("sql", "ids-to-correct")])
def test_a_matched_list_is_not_overwritten(office, command):
    office.run("match", "--input", ward := write_table(office.folder / "ward.csv", [("Title",), (KNOWN,)]))
    assert "came from" in office.run(*command, "--list", "list", "--output", ward, expect=3).stderr
    assert read_csv(ward) == [{"Title": KNOWN}]


def test_an_export_has_the_decisions_that_were_only_saved(office):
    earlier = (results := office.workspace / "results.duckdb").read_bytes()
    office.run("decide", "S103", "--no-match")
    results.write_bytes(earlier)
    assert "S103|Open|Breast|Harbourside Cancer Group||Neo" in exported(office, "fixed.txt").read_text()


def test_a_site_that_no_study_has_counts_for_nothing(office):
    before = {name: link["probability"] for name, link in office.links().items()}
    assert "No study has a site like" in office.match("--site", "Westhom Hospitl").stderr
    assert {name: link["probability"] for name, link in office.links().items()} == before
    assert "not known" in office.run("sql", "missing-from-list").stderr


def test_only_a_likely_row_may_be_a_missing_trial(office):
    office.match("--site", "Westholm Hospital")
    assert {row["record_in_review"] for row in office.sql("FROM missing_trials")} - {"S108"} == {None, "S103"}


def test_an_export_has_what_was_added_or_changed_since(office):
    append(office.list, added := "S113|Open|Thoracic|||Platform study of tasquitinib in lung cancer|||")
    edit(office.list, "S104|", "S204|")
    edit(office.list, "S102|Open", "S102|Closed")
    said = office.run("export", "--output", office.folder / "fixed.txt").stderr
    text = (office.folder / "fixed.txt").read_text()
    assert text.endswith(added + "\n") and "since the last match: 2" in said
    assert f"S102|Closed|Urology|Northgate Therapeutics|{VELOTINIB}|" in text and "nct 98180502" in text


def test_a_list_whose_file_has_gone_is_written_as_it_was_matched(office):
    office.run("match", "--input", ward := write_table(office.folder / "ward.csv", [("Title",), (KNOWN,)]))
    ward.unlink()
    assert read_csv(exported(office, "fixed.csv", "--list", "ward")) == [{"Title": KNOWN, "NCT ID": VERITY}]


def test_a_rejected_id_is_taken_out_and_one_newer_than_the_registry_stays(office):
    office.run("decide", "S103", "--reject", ADJUVANT)
    office.run("decide", "S109", "--no-match")
    rows = pl.read_parquet(exported(office, "fixed.parquet"))
    cells = dict(rows.select("Study Number", "NCT ID").rows())
    assert (cells["S103"], cells["S109"]) == ("", office.links()["S109"]["declared_nct_id"])


def test_formulas_of_a_text_file_come_back_as_typed(office):
    office.list.write_text(f'ID,Title\n"=""0041""",{KNOWN}\n')
    office.match("--allow-shrink")
    assert list(office.links()) == ["0041"]
    assert exported(office, "fixed.csv").read_text() == f'ID,Title,NCT ID\n"=""0041""",{KNOWN},{VERITY}\n'


def own_workbook(path, id_header):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Read me").write("A1", "Kept by the trials office")
        sheet = book.add_worksheet("Trials")
        sheet.write("B1", "Trials of 2026")
        sheet.write_row("B3", ["IRB Number", "Title", "Accrued", "Twice", id_header])
        for line in (4, 5, 6):
            sheet.write(f"B{line}", 2020 + line / 10, book.add_format({"num_format": "0.00"}))
            sheet.write(f"C{line}", KNOWN)
            sheet.write(f"D{line}", 0.45, book.add_format({"num_format": "0%"}))
            sheet.write_formula(f"E{line}", f"=2*D{line}", value=0.9)
        if id_header == "NCT ID":
            sheet.write_url("F5", f"https://clinicaltrials.gov/study/{VERITY}", string="View")
            sheet.write_formula("F6", '=LOWER("NCT")&" 98126834"', value="nct 98126834")
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Trials!$D$4:$D$6"})
        sheet.insert_chart("H3", chart)
    return path


@pytest.mark.parametrize(
    ("header", "changes"),
    [
        ("NCT ID", {"F4": VERITY, "F6": VERITY}),
        ("Remarks", {"G3": "NCT ID", "G4": VERITY, "G5": VERITY, "G6": VERITY}),
    ],
)
def test_a_workbook_comes_back_with_only_its_id_cells_changed(office, header, changes):
    def cells(path, data_only):
        sheet = openpyxl.load_workbook(path, data_only=data_only)["Trials"]
        return {c.coordinate: (c.value, c.number_format) for row in sheet for c in row if c.value is not None}

    office.run("match", "--input", own := own_workbook(office.folder / "own.xlsx", header))
    fixed = exported(office, "fixed.xlsx", "--list", "own")
    for data_only in (True, False):
        assert cells(fixed, data_only) == cells(own, data_only) | {at: (new, "General") for at, new in changes.items()}
    with zipfile.ZipFile(own) as before, zipfile.ZipFile(fixed) as after:
        assert all(
            before.read(part) == after.read(part) for part in ("xl/charts/chart1.xml", "xl/worksheets/sheet1.xml")
        )
    assert read_csv(exported(office, "flat.csv", "--list", "own"))[0].items() >= {
        ("IRB Number", "2020.40"),
        ("Accrued", "45%"),
    }
