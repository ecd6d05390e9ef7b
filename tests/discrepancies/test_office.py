"""What an office gets from its linked rows, night after night."""

import json

import openpyxl
from fhirclient.models.group import Group
from fhirclient.models.researchstudy import ResearchStudy

from linkage.decisions.store import DecisionStore
from linkage.storage.workspace import Workspace
from tests.helpers import (
    COHORT_A,
    NEOADJUVANT,
    PROTON,
    ROOT,
    VELOTINIB,
    VERITY,
    append,
    edit,
    write_table,
)

SITE = ("--site", "Westholm Hospital")


def found(office):
    return {(row["record_id"], row["field"]) for row in office.sql("discrepancies")}


def test_data_table_4_is_checked_and_sent_out_by_programme(office):
    office.run("match", "--input", ROOT / "data/data-table-4.csv", *SITE)
    assert found(office) - {("S107", "status")} == {
        ("GU-2302", "site_status"),
        *(("BR-2307", field) for field in ("status", "enrollment")),
        *(("HM-2311", field) for field in ("phase", "sponsor", "start_date")),
        ("HN-1904", "status"),
    }
    output = office.folder / "out.xlsx"
    office.run("sql", "discrepancies", "--list", "data-table-4", "--output", output, "--split-by", "Department")
    assert {sheet.title: sheet.max_row - 1 for sheet in openpyxl.load_workbook(output)} == {
        "BR": 2,
        "GU": 1,
        "HM": 3,
        "HN": 1,
    }
    office.run("report", "--list", "data-table-4", "--output", office.folder / "report.html")
    assert (
        "<td>Sponsor</td><td>Alder Biologics</td><td>Fenwick Pharma</td>" in (office.folder / "report.html").read_text()
    )


def test_an_accepted_discrepancy_is_quiet_until_either_side_changes(office):
    assert "It has one in: status" in office.run("decide", "S107", "--accept-discrepancy", "phase", expect=3).output
    office.run("decide", "S107", "--accept-discrepancy", "status", "--note", "Extension here", "--by", "Ana")
    assert (found(office), office.links()["S107"]["decided_by"]) == (set(), "model")
    office.run("decisions", "export", office.folder / "decisions.csv")
    for lost in (office.workspace / "decisions.sqlite", *office.workspace.glob("backups/*.sqlite")):
        lost.unlink()
    assert "Imported 0 new" in office.run("decisions", "import", office.folder / "decisions.csv").output
    edit(office.list, "S107|Open", "S107|OPEN TO ACCRUAL")
    office.match()
    assert [row["note"] for row in office.sql("FROM accepted_discrepancies")] == ["Extension here"]
    edit(office.dump / "studies.txt", "INTERVENTIONAL|TERMINATED", "INTERVENTIONAL|WITHDRAWN")
    office.match()
    assert found(office) == {("S107", "status")}
    assert ("S107", "closed_there") in office.changes()


def test_the_tumour_board_gets_lists_ages_and_fhir(office):
    write_table(
        office.dump / "facilities.txt",
        [
            ("id", "nct_id", "name", "city", "status"),
            (1, VERITY, "Westholm Hospital", "Westholm", "RECRUITING"),
            (2, VELOTINIB, "Westholm Hospital", "Westholm", "SUSPENDED"),
        ],
        "|",
    )
    rows = [
        (VERITY, "FEMALE", "18 Years", "75 Years", "Inclusion Criteria:~* Kidney cancer~Exclusion Criteria:~* Lupus")
    ]
    write_table(
        office.dump / "eligibilities.txt", [("nct_id", "gender", "minimum_age", "maximum_age", "criteria"), *rows], "|"
    )
    write_table(
        office.dump / "design_groups.txt", [("nct_id", "title"), (VERITY, "Sunitinib"), (VERITY, "Velotinib")], "|"
    )
    office.match(*SITE, "--allow-shrink")
    office.run("sql", "open-here", "--output", office.folder / "open.jsonl")
    here = {row["record_id"]: row for row in map(json.loads, (office.folder / "open.jsonl").read_text().splitlines())}
    columns = "site_status registry_minimum_age registry_maximum_age registry_sex registry_arms registry_exclusion"
    assert [here["S101"][name] for name in columns.split()] == [
        "RECRUITING",
        18,
        75,
        "FEMALE",
        ["Sunitinib", "Velotinib"],
        ["Lupus"],
    ]
    assert "S102" not in here

    office.run("export", "--fhir", "--output", office.folder / "studies.ndjson")
    lines = [json.loads(line) for line in (office.folder / "studies.ndjson").read_text().splitlines()]
    studies = {one.identifier[0].value: one for one in (ResearchStudy(line, strict=True) for line in lines)}
    assert len({line["id"] for line in lines}) == len(office.sql("FROM linked_trials"))
    statuses = [studies[nct_id].status for nct_id in (VERITY, VELOTINIB, PROTON)]
    assert statuses == ["active", "temporarily-closed-to-accrual", "administratively-completed"]
    age, sex, _, excluded = studies[VERITY].enrollment[0].resolved(Group).characteristic
    assert (age.valueRange.high.value, sex.valueCodeableConcept.coding[0].code) == (75, "female")
    assert (excluded.code.text, excluded.exclude, studies[VERITY].arm[1].name) == ("Lupus", True, "Velotinib")


def test_a_list_remembers_its_settings_until_told_to_forget(office):
    def settings(*flags):
        return json.loads(office.match(*flags, "--summary", "-").stdout)["settings"]

    given = settings(*SITE, "--column", "sites=Department", "--day-first", "--target-precision", "0.99")
    assert settings() == given
    assert (given["site"], given["day_first"], given["target_precision"]) == ([SITE[1]], True, 0.99)
    assert office.sql("missing-from-list")
    assert "--column sites=Department --day-first" in office.run("check", "--input", office.list).stdout
    edit(office.list, "|Department|", "|Unit|")
    assert "--forget-settings" in office.match(expect=3).output
    assert not any(settings("--forget-settings")[name] for name in ("site", "columns", "day_first"))


def test_a_quiet_night_tells_of_rows_in_review_and_rows_with_no_match(office):
    office.run("decide", "S108", "--accept", COHORT_A)
    edit(
        office.dump / "studies.txt",
        "Residual Disease||INTERVENTIONAL|RECRUITING",
        "Residual Disease||INTERVENTIONAL|COMPLETED",
    )
    edit(office.dump / "studies.txt", "Alone||INTERVENTIONAL|RECRUITING", "Alone||INTERVENTIONAL|TERMINATED")
    title = "Randomised trial of honey dressings versus silver foam for pressure ulcers in spinal cord injury"
    append(office.list, f"S113|Open||||{title}|||", f"S114|Closed||||{title}|||")
    told = json.loads(office.match("--summary", "-").stdout)["needs_attention"]
    assert [(one["record_id"], one["kind"]) for one in told] == [
        ("S113", "new_no_match"),
        ("S103", "closed_there"),
        ("S108", "closed_there"),
    ]


def test_a_study_that_a_row_in_review_may_be_is_not_missing(office):
    office.match(*SITE)
    assert COHORT_A not in [row["nct_id"] for row in office.sql("missing-from-list")]
    office.run("decide", "S108", "--reject", COHORT_A)
    assert COHORT_A in [row["nct_id"] for row in office.sql("missing-from-list")]


def test_an_id_with_two_digits_swapped_gets_a_proposal(office):
    write_table(
        office.list, [("ID", "Title", "NCT ID"), ("A", "Kidney study", "NCT98173411"), ("B", "Gout", "NCT98173411")]
    )
    office.match("--allow-shrink")
    assert [row["proposed_nct_id"] for row in office.sql("ids-to-correct")] == [VELOTINIB, None]


def test_a_rejection_stays_in_the_reason_and_a_decision_shows_after_a_kill(office):
    office.run("decide", "S103", "--reject", "NCT98167085", "--note", "That is the adjuvant one", "--by", "Ana")
    office.run("decide", "S103", "--accept", NEOADJUVANT, "--by", "Ben")
    reason = office.links()["S103"]["reason"]
    assert reason.startswith("Accepted by Ben") and "Ana on" in reason and reason.endswith("the adjuvant one.")
    store = DecisionStore(Workspace(office.workspace).decisions)
    store.undo(store.in_force()[-1])
    assert office.links()["S103"]["decision"] == "review"
