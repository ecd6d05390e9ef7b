import openpyxl

from tests.helpers import COHORT_A, COHORT_B, NEOADJUVANT


def filled_queue(office, answers):
    path = office.folder / "queue.xlsx"
    office.run("review", "--export", path)
    workbook = openpyxl.load_workbook(path)
    assert [row[0].value for row in workbook.active.iter_rows()] == ["record_id", "S103", "S108", "S109"]
    for row, answer in zip(workbook.active.iter_rows(min_row=2), answers, strict=True):
        row[1].value = answer
    workbook.save(path)
    return path


def test_answers_as_people_type_them(office):
    office.run(
        "review", "--import", filled_queue(office, ["Accept ", COHORT_B.lower(), "No Match"]), "--by", "reviewer"
    )
    links = office.links()
    assert [links[name]["nct_id"] for name in ("S103", "S108", "S109")] == [NEOADJUVANT, COHORT_B, None]
    assert (links["S109"]["decision"], links["S109"]["decided_by"]) == ("no_match", "reviewer")


def test_bad_cells_are_named_and_nothing_is_applied(office):
    message = office.run(
        "review", "--import", filled_queue(office, ["accept", "maybe", "NCT98999999"]), expect=3
    ).stderr
    assert "Row 3: 'maybe'" in message
    assert "Row 4: NCT98999999" in message
    assert office.sql("FROM decisions") == []


def test_a_remark_about_a_study_does_not_accept_it(office):
    path = filled_queue(office, [f"https://clinicaltrials.gov/study/{NEOADJUVANT}", f"{COHORT_B} is wrong", None])
    assert f"To mend (1):\n  Row 3: '{COHORT_B} is wrong'" in office.run("review", "--import", path, expect=3).stderr


def test_importing_again_keeps_a_later_correction(office):
    path = filled_queue(office, ["accept", COHORT_B, None])
    office.run("review", "--import", path)
    office.run("decide", "S108", "--accept", COHORT_A)
    message = office.run("review", "--import", path).stderr
    assert "Imported 0 new" in message
    assert "Row 3 was imported before" in message
    assert office.links()["S108"]["nct_id"] == COHORT_A
