import openpyxl

from tests.helpers import COHORT_B, NEOADJUVANT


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
