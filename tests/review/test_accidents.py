"""Nothing is decided by typing, and nobody decides without the secret."""

import re
import stat

import pytest
import requests
from playwright.sync_api import expect

from tests.helpers import COHORT_B, NEOADJUVANT, append, write_table
from tests.review.test_page import says, shows


def decided(site):
    return [(one["record_id"], one["action"]) for one in site.decisions()]


def test_a_note_begun_while_the_next_row_loads_is_that_rows(site, visit):
    page = visit("Ana")
    page.keyboard.type("acask the nurse", delay=15)
    shows(page, "S108")
    page.keyboard.type(" again")
    expect(page.locator("#note")).to_have_value("ask the nurse again")
    assert [(one["record_id"], one["note"]) for one in site.decisions()] == [("S103", "")]


def test_a_note_after_the_last_row_undoes_nothing(site, visit):
    page = visit("Ana")
    page.select_option("#kind", "conflict")
    expect(page.locator("#left")).to_have_text("1 left")
    page.wait_for_load_state("networkidle")
    page.keyboard.type("ac")
    expect(page.locator("#empty")).to_be_visible()
    page.keyboard.type("unsure", delay=50)
    assert decided(site) == [("S103", "accept")]


@pytest.mark.parametrize(("first", "then"), [("NCT98999999", "not in the registry"), ("sleep", "Up and Down")])
def test_a_second_search_is_typed_into_the_field(site, visit, first, then):
    page = visit("Ana")
    page.keyboard.type(f"/{first}\n")
    says(page, then)
    page.keyboard.type(f"{COHORT_B}\n", delay=15)
    expect(page.locator("#accepting")).to_have_text(COHORT_B)
    assert decided(site) == []


def test_a_pasted_address_finds_its_study_and_escape_drops_it(visit):
    page = visit("Ana")
    page.keyboard.type("/https://clinicaltrials.gov/study/NCT98999999?term=lung\n")
    says(page, "not in the registry")
    expect(page.locator("#accepting")).to_have_text(NEOADJUVANT)
    page.keyboard.type(f"https://clinicaltrials.gov/study/{COHORT_B}?cond=breast%20cancer&rank=1\n")
    expect(page.locator("#accepting")).to_have_text(COHORT_B)
    page.keyboard.press("Escape")
    expect(page.locator("#accepting")).to_have_text(NEOADJUVANT)


def test_typing_in_a_menu_or_on_the_page_decides_nothing(site, visit):
    append(site.office.list, "S113|Open|Neurology|||Platform study of tasquitinib in lung cancer|||")
    site.office.match()
    page = visit("Ana")
    page.focus("#department")
    page.keyboard.type("Neurology", delay=120)
    shows(page, "S113")
    page.keyboard.press("Escape")
    page.keyboard.type("phone a nurse")
    says(page, "looks like typing")
    assert decided(site) == []


def test_pairs_that_answers_have_settled_go_and_undo_shows_its_own(site, visit):
    title = "Hydrotherapy after total knee replacement in adults over seventy"
    rows = [("ID", "Title"), *((f"ISRCTN9044086{n}", title) for n in (1, 4, 7))]
    rows += [(f"DRKS0009718{n}", "Green tea extract for recurrent gout in dialysis patients") for n in (1, 5)]
    site.office.run("match", "--input", write_table(site.office.folder / "found.csv", rows))
    page = visit("Ana")
    page.click("#pairs")
    left, names = page.locator("#left"), page.locator("#comparison .heading")
    expect(left).to_have_text("4 pairs to review")
    while "ISRCTN" not in (shown := names.inner_text()):
        page.keyboard.press("s")
        expect(names).not_to_have_text(shown, use_inner_text=True)
    page.keyboard.press("a")
    expect(left).to_have_text("2 pairs to review")
    page.keyboard.press("u")
    says(page, "Undone")
    expect(names).to_have_text(shown, use_inner_text=True)
    page.keyboard.press("d")
    says(page, "Saved")
    assert {record_id for record_id, _ in decided(site)} == set(re.findall(r"ISRCTN\d+", shown))


def test_nothing_is_shown_or_taken_without_the_secret_or_from_another_origin(site):
    session = site.session()
    row = session.get(f"{site.origin}/api/rows/0").json()
    sent = {"url": f"{site.origin}/api/rows/0", "json": {"action": "no_match", "by": "Ana", "version": row["version"]}}
    paths = ("", "pairs", "api/start", "api/rows", "?secret=wrong", "?secret=é")
    assert {requests.get(f"{site.origin}/{path}").status_code for path in paths} == {403}
    assert requests.post(**sent, headers=session.headers).status_code == 403
    wrongs = ({"Origin": "http://other.example"}, {"Origin": None}, {"X-Sitting": "old"})
    assert [session.post(**sent, headers=wrong).status_code for wrong in wrongs] == [403, 403, 422]
    assert requests.get(site.address, headers={"Host": "other.example"}).status_code in (400, 403)
    assert decided(site) == []
    assert (session.post(**sent).status_code, decided(site)) == (200, [("S103", "no_match")])


def test_the_secret_is_private_and_outlasts_a_restart(site, visit):
    page, address = visit("Ana"), site.address
    assert "secret" not in page.url
    site.restart()
    page.reload()
    shows(page, "S103")
    assert site.address == address
    assert stat.S_IMODE((site.office.workspace / "review-secret").stat().st_mode) == 0o600


@pytest.mark.parametrize("typed", ["cChecked with PI.\nNot sure yet", NEOADJUVANT, "ask the PI", "sarah", "2nd arm"])
def test_a_word_that_begins_with_a_key_decides_nothing(site, visit, typed):
    page = visit("Ana")
    page.keyboard.type(typed, delay=20)
    says(page, "looks like typing")
    page.wait_for_timeout(500)
    shows(page, "S103")
    assert decided(site) == []
