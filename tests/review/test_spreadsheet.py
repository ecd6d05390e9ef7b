import openpyxl

from tests.helpers import COHORT_A, COHORT_B, NEOADJUVANT, edit


def filled_queue(office, answers):
    path = office.folder / "queue.xlsx"
    office.run("review", "--export", path)
    workbook = openpyxl.load_workbook(path)
    assert [row[0].value for row in workbook.active.iter_rows()] == ["record_id", "S103", "S108", "S109", "S110"]
    for row, answer in zip(workbook.active.iter_rows(min_row=2, max_row=4), answers, strict=True):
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


def answer_again(path, row, answer):
    workbook = openpyxl.load_workbook(path)
    workbook.active.cell(row, 2).value = answer
    workbook.save(path)


def test_an_old_sheet_gives_way_to_what_came_since(office):
    path = filled_queue(office, ["no match", COHORT_B, "no match"])
    office.run("decide", "S103", "--accept", NEOADJUVANT, "--by", "colleague")
    edit(office.list, "Cancer Group||Platform", f"Cancer Group|{COHORT_A}|Platform")
    office.match()
    message = office.run("review", "--import", path).stderr
    assert "Row 2 was decided by colleague" in message
    assert f"Row 3 has been given {COHORT_A} in the list, so its answer for S108 is skipped" in message
    assert "Imported 1 new decisions, of 3" in message
    links = office.links()
    assert [links[name]["nct_id"] for name in ("S103", "S108")] == [NEOADJUVANT, COHORT_A]
    assert links["S109"]["decision"] == "no_match"


def test_a_sheet_can_correct_its_own_answer(office):
    path = filled_queue(office, [None, COHORT_B, None])
    office.run("review", "--import", path)
    answer_again(path, 3, COHORT_A)
    office.run("review", "--import", path)
    assert office.links()["S108"]["nct_id"] == COHORT_A


def test_an_answer_follows_its_row_through_renumbering(office):
    path, title = office.folder / "queue.xlsx", office.links()["S108"]["title"]
    office.list.write_text(f"ID|Title|Ward\n1|{title}|east\n2|{title}|west\n")
    office.match("--allow-shrink")
    office.run("review", "--export", path)
    answer_again(path, 3, COHORT_B)
    office.list.write_text(f"ID|Title|Ward\n1|Tea for gout|north\n2|{title}|east\n3|{title}|west\n")
    office.match()
    office.run("review", "--import", path)
    assert [office.links()[number]["nct_id"] for number in "23"] == [None, COHORT_B]


def test_a_sheet_that_was_set_aside_can_be_imported(office):
    path = filled_queue(office, [None, COHORT_B, None])
    office.run("review", "--export", path)
    office.run("review", "--import", *office.folder.glob("queue.20*.xlsx"))
    assert office.links()["S108"]["nct_id"] == COHORT_B


def test_a_note_can_be_added_after_its_answer(office):
    def write_note(row):
        workbook = openpyxl.load_workbook(path)
        workbook.active.cell(row, 3).value = "Rang the investigator"
        workbook.save(path)

    path = filled_queue(office, ["accept", None, None])
    office.run("review", "--import", path)
    write_note(2)
    assert ["Imported 1 new" in office.run("review", "--import", path).stderr for _ in range(2)] == [True, False]
    assert "Rang the investigator" in office.links()["S103"]["reason"]
