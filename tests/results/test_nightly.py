import json

import pytest

from tests.helpers import HIP, VERITY, append, drop_lines, edit, read_csv, write_table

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
        ("S113", "closed_there"),
        ("S112", "link_lost"),
        ("S112", "new_conflict"),
        ("S112", "needs_review"),
        ("S112", "closed_there"),
        ("S101", "new_discrepancy"),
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
        ("S101", "closed_there"),
        ("S102", "criteria_changed"),
        ("S106", "outcomes_changed"),
        ("S104", "link_moved"),
    }
    assert "1 status changed" in messages
    changed = {row["nct_id"]: (row["before"], row["after"]) for row in office.sql("FROM changes ORDER BY kind")}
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


def test_a_few_edits_score_only_the_rows_that_they_could_affect(crowded):
    def night(name):
        summary = crowded.match("--list", name, "--summary", "-", "--target-precision", "0.93").stdout
        links = [(row["decision"], row["nct_id"]) for row in read_csv(crowded.output)]
        return json.loads(summary)["records_scored"], links

    chosen = list(crowded.studies.items())[:20]
    titles = ["A Randomized Trial of {0} in {2} With {1}".format(*parts) for _, parts in chosen]
    write_table(crowded.list, [("Title",), *zip([*titles, "Choir Practice for Stuttering"])])
    _, before = night("list")
    append(crowded.dump / "studies.txt", "NCT97900002|Choir Practice for Stuttering|")
    crowded.run("ingest", "--aact", crowded.dump)
    drop_lines(crowded.dump / "studies.txt", chosen[0][0])
    edit(crowded.dump / "studies.txt", titles[1], f"An Extension of {titles[1]}")
    append(crowded.dump / "studies.txt", f"NCT97900003|{titles[2]}|")
    scored, after = night("list")
    assert 4 <= scored <= 7
    assert (after[-1], before[-1][1]) == (("linked", "NCT97900002"), "")
    assert before[0][1] == chosen[0][0] != after[0][1]
    assert night("afresh") == (21, after)
    assert night("list") == (0, after)


def test_a_night_with_no_change_compares_and_groups_nothing(office, monkeypatch):
    before = office.links()
    with monkeypatch.context() as patch:
        for stage in ("judge_rows", "group_lists"):
            patch.setattr(f"linkage.jobs.linking.{stage}", lambda *_, **__: pytest.fail("It ran again."))
        office.match("--keep-runs", 1)
    assert office.links() == {key: link | {"run_id": 2} for key, link in before.items()}
    assert office.sql("SELECT run_id, records, records_scored FROM runs") == [
        {"run_id": 2, "records": 12, "records_scored": 0}
    ]
    office.match("--target-precision", 0.9)
    first, second = office.sql("SELECT link_threshold FROM runs ORDER BY run_id")
    assert second["link_threshold"] < first["link_threshold"]


def test_a_decision_that_never_reached_the_results_makes_the_night_run(office, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("linkage.jobs.deciding._apply", lambda _, names: set(names))
        office.run("decide", "S103", "--no-match")
    office.match()
    assert {row["record_id"]: row["decision"] for row in read_csv(office.output)}["S103"] == "no_match"
