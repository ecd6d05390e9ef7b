import json

from tests.helpers import HIP, VERITY, append, drop_lines, edit

REPORT_IMPORTS = """
import atexit, sys
heavy = {"torch", "transformers", "sentence_transformers", "onnxruntime", "tokenizers", "lightgbm"}
atexit.register(lambda: print(sorted(heavy & set(sys.modules))))
"""


def test_a_quiet_night_loads_no_model_and_gives_the_same_output(office):
    before = office.output.read_bytes()
    imported, messages = office.spawn(*office.match_arguments, before=REPORT_IMPORTS).communicate()
    assert imported == "[]\n"
    assert "\r" not in messages
    assert office.output.read_bytes() == before
    assert office.changes() == set()


def test_only_changed_rows_are_scored(office):
    edit(office.list, "Sleep coaching for night-shift nurses", "Music during colonoscopy")
    edit(office.list, "S101|Open", "S101|Closed")
    drop_lines(office.list, "S110")
    append(
        office.list,
        "S113|Open|Stroke|||A potassium-enriched salt substitute to lower blood pressure in stroke survivors|||",
    )
    summary = json.loads(office.match("--summary", "-").stdout)
    assert summary["records_scored"] == 2
    expected = {
        ("S110", "row_removed"),
        ("S113", "row_added"),
        ("S113", "link_new"),
        ("S112", "link_lost"),
        ("S112", "new_conflict"),
    }
    assert office.changes() == expected
    assert sum(summary["changes"].values()) == len(expected)


def test_the_registrys_changes_reach_the_links(office):
    studies = office.dump / "studies.txt"
    append(
        studies,
        "NCT98400001|Local Audit of Waiting Times for Cataract Surgery||||RECRUITING||||Westholm Hospital|",
    )
    edit(studies, "VERITY|INTERVENTIONAL|RECRUITING", "VERITY|INTERVENTIONAL|SUSPENDED")
    edit(office.dump / "eligibilities.txt", "Uncontrolled hypertension", "Heart failure")
    edit(office.dump / "design_outcomes.txt", "secondary|Falls", "primary|Falls")
    edit(studies, "NCT98180502", "NCT98400002")
    append(office.dump / "id_information.txt", "99|NCT98400002|nct_alias|NCT98180502")
    messages = office.match("--allow-shrink").stderr
    assert office.changes() == {
        ("S110", "link_new"),
        ("S101", "status_changed"),
        ("S102", "criteria_changed"),
        ("S106", "outcomes_changed"),
        ("S104", "link_moved"),
    }
    assert "1 status changed" in messages
    changed = {row["nct_id"]: (row["before"], row["after"]) for row in office.sql("last-changes")}
    assert changed[VERITY] == ("RECRUITING", "SUSPENDED")
    assert changed[HIP] == ("secondary: Falls [12 months]", "primary: Falls [12 months]")


def test_old_runs_are_pruned(office):
    for _ in range(2):
        office.match("--keep-runs", "2")
    assert [run["run_id"] for run in office.sql("FROM runs ORDER BY 1")] == [2, 3]


def test_a_dated_file_name_gets_a_warning(office):
    dated = office.list.rename(office.folder / "list-2026-02-01.txt")
    assert "--list 'list'" in office.run("match", "--input", dated).stderr
    assert "--list list-2026-02-01 --row 1" in office.run("explain", "S101", expect=3).stderr


def test_an_old_registry_stops_the_job(office):
    edit(office.dump / "studies.txt", "2026-01-05", "2020-01-05")
    assert "--max-registry-age is 30" in office.match("--max-registry-age", "30", expect=5).stderr
    assert len(office.sql("FROM runs")) == 1
