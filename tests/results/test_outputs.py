import duckdb
import openpyxl
import polars as pl
import pytest

import linkage
from linkage.results.store import rewriting
from linkage.storage.workspace import Workspace
from tests.helpers import HOSTILE, SLEEP, VELOTINIB, read_csv, write_table

PROMISED = """
    record_id decision nct_id best_nct_id probability declared_nct_id id_status title registry_title title_score
    criteria_score outcome_score reason decided_by
""".split()


def test_one_row_for_each_record_in_order(matched_demo):
    rows = read_csv(matched_demo.output)
    assert [row["record_id"] for row in rows] == [f"S{number}" for number in range(101, 113)]
    assert list(rows[0])[: len(PROMISED)] == PROMISED
    assert (rows[0]["Study Number"], rows[0]["registry_status"]) == ("S101", "RECRUITING")
    assert rows[6]["title"].startswith("PRISM-HN - proton")
    assert "â€“" in rows[6]["input_Title"]
    assert "cessaton" in rows[3]["title"]


def test_text_stays_text_in_every_format(office):
    cells = ["=1+1", "+SUM(A1)", "-2+3", "@x", "{=A1}", HOSTILE]
    write_table(office.list, [("Title", "=Note", "decision"), *((cell, cell, "mine") for cell in cells)])
    for suffix in ("csv", "xlsx", "parquet", "jsonl"):
        office.match("--output", office.folder / f"out.{suffix}")
    assert [row["'=Note"] for row in read_csv(office.folder / "out.csv")] == [
        *(f"'{c}" for c in cells[:4]),
        "{=A1}",
        f"'{HOSTILE}",
    ]
    sheet = openpyxl.load_workbook(office.folder / "out.xlsx").active
    assert not [cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f"]
    assert [cell.value for cell in next(column for column in sheet.columns if column[0].value == "=Note")][1:] == cells
    for frame in (pl.read_parquet(office.folder / "out.parquet"), pl.read_ndjson(office.folder / "out.jsonl")):
        assert (frame["=Note"].to_list(), frame["input_decision"][0]) == (cells, "mine")
    assert [link["input"]["=Note"] for link in office.links().values()] == cells


@pytest.mark.parametrize(("name", "cause"), [("out.pdf", "must end in"), ("no/out.csv", "folder does not exist")])
def test_a_bad_output_is_refused_before_any_work(office, name, cause):
    assert cause in office.match("--output", office.folder / name, expect=3).stderr
    assert len(office.sql("FROM runs")) == 1


def test_the_python_api(office):
    result = linkage.match(office.list, workspace=office.workspace)
    assert result.links["nct_id"].to_list() == [row["nct_id"] or None for row in read_csv(office.output)]
    assert result.summary["linked"] == result.links["nct_id"].count()
    with pytest.raises(linkage.TrialLinkError, match="no file"):
        linkage.match(office.folder / "absent.csv", workspace=office.workspace)


def test_results_stand_alone_in_an_old_storage_format(office):
    alone = (office.workspace / "results.duckdb").rename(office.folder / "renamed.duckdb")
    with duckdb.connect(alone, read_only=True) as connection:
        study = connection.sql("FROM linked_trials WHERE record_id = 'S102'").pl().row(0, named=True)
    assert (study["nct_id"], study["registry_status"]) == (VELOTINIB, "RECRUITING")
    assert study["registry_exclusion"] == ["Untreated brain metastases", "Uncontrolled hypertension"]
    assert study["registry_sites"] == ["Eastmere University Clinic, Eastmere"]
    assert int.from_bytes(alone.read_bytes()[12:20], "little") == 64  # the storage version of DuckDB 1.0


def test_named_queries(matched_demo):
    def column(query, name="record_id"):
        return [row[name] for row in matched_demo.sql(query)]

    assert column("ids-to-correct") == ["S102", "S103", "S104", "S105", "S106", "S107", "S109", "S111"]
    assert column("open-here-closed-there") == ["S107"]
    assert (column("duplicates"), column("duplicates", "nct_id")) == (["S111", "S112"], [SLEEP] * 2)
    assert column("unlinked-by-department", "department") == ["Breast", "Haematology", "Ophthalmology", "Thoracic"]
    assert "last-changes" in matched_demo.run("sql").stdout
    assert matched_demo.run("sql", "SELECT count(*) AS n FROM registry.studies", "--format", "csv").stdout == "n\n20\n"
    repairs = matched_demo.sql("SELECT field, before, after FROM repairs WHERE kind = 'nct_id_form'")
    assert repairs == [{"field": "NCT ID", "before": "nct 98180502", "after": "NCT98180502"}]


@pytest.mark.parametrize(
    "query",
    [
        "DELETE FROM store.records",
        "SELECT 1; DROP VIEW links",
        "COPY links TO '{}/x.csv'",
        "FROM read_text('{}/list.txt')",
    ],
)
def test_sql_only_reads_the_workspace(office, query):
    office.run("sql", query.format(office.folder), expect=3)
    assert len(office.links()) == 12
    assert not (office.folder / "x.csv").exists()


def test_the_summary_cannot_overwrite_the_list(office):
    before = office.list.read_bytes()
    assert "would overwrite" in office.match("--summary", office.list, expect=3).stderr
    assert office.list.read_bytes() == before


def test_awkward_column_names(office):
    write_table(office.list, [("Title", "^a.*$", "*"), ("Tea for gout", "x", "y")])
    office.match("--allow-shrink")
    assert [read_csv(office.output)[0][name] for name in ("^a.*$", "*")] == ["x", "y"]
    printed = office.run("sql", "SELECT 1 AS a_3, 2 AS a, 3 AS a", "--format", "csv").stdout
    assert printed == "a_3,a,a_3_3\n1,2,3\n"


def test_a_misspelt_column_is_not_dropped_in_silence(office):
    with pytest.raises(KeyError, match="no column knid"), rewriting(Workspace(office.workspace)) as results:
        results.insert("repairs", [{"knid": "spelling"}], list_name="list")
