"""Finding a row again, and settling easy ones together."""

from dataclasses import replace

from playwright.sync_api import expect

from linkage.decisions.store import DecisionStore
from linkage.storage.workspace import Workspace
from tests.helpers import COHORT_A, NEOADJUVANT, SLEEP, VERITY, append, edit, write_table
from tests.review.test_page import press, says, shows


def test_any_row_is_found_by_its_id_and_the_queue_goes_on(visit):
    page = visit("Ana")
    page.select_option("#department", "Breast")
    expect(page.locator("#left")).to_have_text("1 left")
    page.keyboard.press("Escape")
    expect(page.locator("main")).not_to_have_attribute("aria-busy", "true")
    page.locator("#skip").click()
    says(page, "the only row left")
    press(page, "fs101\n", "S101")
    page.evaluate("location.hash = 'view=review&words=tasquitinib'")
    shows(page, "S108")
    page.keyboard.press("Escape")
    press(page, "n", "S109")
    expect(page.locator("#left")).to_have_text("2 left")
    expect(page.locator("#reason")).to_contain_text("The list's ID: NCT98990017")
    expect(page.locator("#tabs")).not_to_contain_text("Proposed")
    press(page, "s", "S103")
    says(page, "That was the last row")


def test_an_earlier_days_decision_is_found_by_its_note_and_undone(site, visit):
    office = site.office
    office.run("decide", "S108", "--accept", COHORT_A, "--by", "Ana", "--note", "Asked the pharmacy")
    store = DecisionStore(Workspace(office.workspace).decisions)
    store.add([replace(store.in_force()[0], decided_at="2026-03-02T12:00:00.000000+00:00")], undoing=store.in_force())
    office.run("decide", "S109", "--no-match", "--by", "Ben")
    page = visit("Ana")
    page.select_option("#view", "decided")
    expect(page.locator("#queue li")).to_contain_text(["Ben", "Ana, Mar 2, 2026"])
    page.keyboard.press("Escape")
    press(page, "fana pharmacy\n", "S108")
    page.keyboard.type("\nu")
    says(page, "Undone for S108")
    page.evaluate("sessionStorage.clear()")
    page.reload()
    expect(page.locator("#naming")).to_be_visible()
    expect(page.locator("#name")).to_have_value("Ana")


def test_a_note_follows_its_trial_and_a_lost_reply_is_checked(site, visit):
    office, page = site.office, visit("Ana")
    page.keyboard.type("ccheck the protocol\n")
    for old, new in (("S103|", "X|"), ("S108|", "S103|"), ("X|Open", "S108|Open")):
        edit(office.list, old, new)
    append(office.list, "S113|Open|||NCT9826100|Sleep coaching|||")
    office.match()
    page.reload()
    shows(page, "S108")
    expect(page.locator("#note")).to_have_value("check the protocol")
    page.route("**/api/rows/*", lambda route: (route.fetch(), route.abort()), times=1)
    page.keyboard.press("a")
    says(page, f"Saved. S108: linked to {NEOADJUVANT}")
    press(page, "fS113\n", "S113")
    expect(page.locator("#reason")).to_contain_text("The list's ID: NCT9826100")
    expect(page.locator("#tabs button", has_text=SLEEP)).to_contain_text("Already linked from S111, S112")


def test_ticked_proposals_are_accepted_together_and_undone_together(site, visit):
    office = site.office
    titles = ("Velotinib versus sunitinib", "Salt substitute after a stroke", "Music for colonoscopy")
    path = write_table(office.folder / "easy.csv", [("Title", "NCT ID"), *((title, "NCT98990017") for title in titles)])
    office.run("match", "--input", path)
    page = visit("Ana")
    page.select_option("#list", "easy")
    expect(page.locator("#left")).to_have_text("3 left")
    page.click("#proposals")
    expect(page.locator("#accept")).to_be_disabled()
    for words in ("sunitinib", "Salt"):
        page.locator("#ticks tr", has_text=words).locator("input").check()
    edit(office.dump / "studies.txt", "PHASE3|640", "PHASE3|700")
    office.run("ingest", "--aact", office.dump)
    page.click("#accept")
    says(page, f"Nothing was saved. 1: {VERITY} has changed")
    page.locator("#ticks tr", has_text="sunitinib").locator("input").check()
    page.click("#accept")
    says(page, "2 rows linked")
    assert sorted(one["record_id"] for one in site.decisions()) == ["1", "2"]
    page.click("#undo")
    says(page, "Undone for 2 rows")
    assert site.decisions() == []


def test_a_wrong_join_is_split_from_its_row_and_found_again(site, visit):
    titles = ("MK 4417 for gout in non smokers", "MK 4417 for gout in non smokers.")
    rows = [(f"P{at}", title, "Quennell A", "Joints", 2020) for at, title in enumerate(titles)]
    path = write_table(site.office.folder / "found.csv", [("ID", "Title", "Authors", "Journal", "Year"), *rows])
    site.office.run("match", "--input", path)
    page = visit("Ana")
    press(page, "fp0\n", "P0")
    expect(page.locator("#group")).to_contain_text("Has the same citation as P0")
    page.click("#group a")
    expect(page.locator("#question")).to_have_text("One publication, or two?")
    expect(page.locator("mark")).to_have_count(0)
    page.keyboard.type("ca reprint\nd")
    says(page, "P0 and P1: two publications")
    page.keyboard.type("freprint")
    page.click("#queue button")
    expect(page.locator("#history")).to_contain_text("Ana called them two publications. a reprint")
    site.links()
    assert len(site.office.sql("FROM publications WHERE list_name = 'found'")) == 2
