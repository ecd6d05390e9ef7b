"""No list is swapped or cut unnoticed."""

import pytest

from tests.helpers import DEMO_LIST, ROOT, VERITY, Office, drop_lines, new_office, write_table

TOPICS = ("Earplugs for sleep", "Beetroot for walking", "Oat baths for itch", "Zinc for taste", "Tea for gout")


def references(path, database, titles):
    path.parent.mkdir(exist_ok=True)
    entries = (
        f"TY  - JOUR\nTI  - {title}\nAU  - Varley, P.\nAN  - {database}-{title[0]}\nER  - \n" for title in titles
    )
    path.write_text("".join(entries))
    return path


@pytest.mark.parametrize("titles", [TOPICS[2:], TOPICS[:3]], ids=["others", "the same papers"])
def test_another_databases_export_does_not_replace_a_list(tmp_path, titles):
    office, options = Office(tmp_path), ("match", "--no-registry", "--input")
    office.run(*options, references(tmp_path / "embase/export.ris", "E", TOPICS[:3]))
    central = references(tmp_path / "central/export.ris", "CN", titles)
    assert "embase/export.ris" in office.run(*options, central, expect=3).stderr
    assert "records 6" in office.run(*options, central, "--list", "central").stderr
    office.run(*options, central, "--list", "export")
    assert {row["input"]["Accession"][:2] for row in office.sql("FROM links")} == {"CN"}


def test_a_later_export_in_another_folder_is_the_same_list(office):
    (office.folder / "tuesday").mkdir()
    (later := office.folder / "tuesday/list.txt").write_text(office.list.read_text().replace("|Open|", "|Closed|"))
    office.run("match", "--input", later)
    assert office.links()["S101"]["local_status"] == "Closed"


def test_a_quarter_cut_off_is_refused_and_less_is_reported(tmp_path):
    def night(rows, expect):
        write_table(path := tmp_path / "long.csv", [("ID", "Title"), *((f"S{n}", f"Trial {n}") for n in range(rows))])
        options = "--no-registry", "--quiet", "--attention-exit-code"
        return Office(tmp_path).run("match", "--input", path, *options, expect=expect).stderr

    night(100, 10)
    assert "--allow-shrink" in night(75, 5)
    assert "Rows that have left the list (5)" in night(95, 10)


def test_a_linked_row_that_leaves_is_reported(office):
    drop_lines(office.list, "S101|")
    assert f"S101: {VERITY}" in office.match("--quiet", "--attention-exit-code", expect=10).stderr


@pytest.mark.parametrize("marker", ["Neoadjuvant daro", "S10", "S103|Op"])
def test_a_list_cut_in_mid_row_is_refused(office, marker):
    text = DEMO_LIST.read_text()
    office.list.write_text(text[: text.rindex(marker) + len(marker)])
    assert "cut short" in office.match("--list", "new", expect=3).stderr


def test_a_whole_list_needs_no_last_line_end(office):
    office.list.write_text(DEMO_LIST.read_text().rstrip("\n"))
    assert "12 rows" in office.match().stderr


def test_an_export_that_has_become_a_list_is_not_replaced(office):
    office.run("export", "--output", adopted := office.folder / "master.txt")
    office.run("match", "--input", adopted, "--list", "list")
    office.run("match", "--input", ROOT / "data/search.csv")
    assert "came from" in office.run("export", "--list", "search", "--output", adopted, expect=3).stderr


def test_a_list_that_was_cut_since_its_match_is_not_exported(tmp_path):
    office, rows = new_office(tmp_path), [("ID", "Title"), *((f"S{n}", f"Tea for gout {n}") for n in range(40))]
    for kept in (41, 38):
        said = office.run("match", "--input", write_table(office.list, rows[:kept]), "--no-registry").stderr
    assert "3 row removed" in said
    write_table(office.list, rows[:20])
    assert "cut short" in office.run("export", "--output", tmp_path / "corrected.csv", expect=5).stderr
