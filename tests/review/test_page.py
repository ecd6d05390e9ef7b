import re
import shutil

import pytest
import requests
from playwright.sync_api import expect, sync_playwright

from tests.helpers import COHORT_A, COHORT_B, HOSTILE, NEOADJUVANT, write_table


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "file:")) or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def serve(office):
    servers = []

    def start():
        servers.append(office.spawn("review", "--port", "0", "--no-browser", "--by", "reviewer"))
        return servers[-1], re.search(r"http://\S+", servers[-1].stderr.readline()).group()

    yield start
    for server in servers:
        server.kill()
        server.communicate()


def press(page, key, then_shows):
    page.keyboard.press(key)
    expect(page.locator("#row")).to_have_attribute("data-record", then_shows)


def test_a_sitting_by_keyboard(office, serve, page):
    server, address = serve()
    page.goto(address)
    expect(page.locator("#row")).to_have_attribute("data-record", "S103")
    expect(page.locator("#left")).to_have_text("3 left")
    expect(page.locator(f"a[href='https://clinicaltrials.gov/study/{NEOADJUVANT}']")).to_be_visible()
    page.keyboard.press("2")
    expect(page.locator("mark").first).to_have_text("Neoadjuvant")
    page.keyboard.press("1")
    press(page, "a", "S108")
    press(page, "n", "S109")
    press(page, "u", "S108")
    press(page, "s", "S109")
    press(page, "s", "S108")
    page.keyboard.press("r")
    expect(page.locator("#message")).to_contain_text("S108: not NCT")
    page.keyboard.type("/cohort B pemetrexed\n")
    expect(page.locator("#hits button").first).to_contain_text(COHORT_B)
    page.keyboard.type(f"/{COHORT_A}\n")
    expect(page.locator("#hits button")).to_have_count(0)
    page.keyboard.type("csaw the protocol\n")
    press(page, "a", "S109")
    page.keyboard.type("furology")
    expect(page.locator("#left")).to_have_text("1 left, 0 shown")
    server.terminate()
    server.wait()
    links = office.links()
    assert [links[name]["nct_id"] for name in ("S103", "S108")] == [NEOADJUVANT, COHORT_A]
    assert links["S108"]["reason"].endswith("saw the protocol")


def test_a_killed_server_loses_nothing(office, serve, page):
    server, address = serve()
    page.goto(address)
    press(page, "1", "S103")
    press(page, "a", "S108")
    server.kill()
    server.wait()
    page.keyboard.press("a")
    expect(page.locator("#message")).to_contain_text("not saved")
    serve()
    assert office.sql("SELECT nct_id FROM links WHERE decided_by = 'reviewer'") == [{"nct_id": NEOADJUVANT}]


def test_markup_stays_text_on_the_page_and_in_the_report(office, serve, page):
    name = "<img src=x> & 'co'"
    write_table(office.list, [("ID", "Title", "NCT ID"), (name, HOSTILE, NEOADJUVANT)])
    office.match("--allow-shrink")
    page.goto(serve()[1])
    expect(page.locator("#reason")).to_contain_text(name)
    assert HOSTILE in page.locator("#cells").text_content()
    assert page.locator("img, blink, body script").count() == 0
    office.run("report", "--output", office.folder / "report.html")
    page.goto((office.folder / "report.html").as_uri())
    assert name in page.locator("body").text_content()
    assert page.locator("img, blink, script").count() == 0


def test_the_report_counts(office, page):
    office.run("outcomes", "audit", "--output", office.folder / "findings.csv")
    office.run("report", "--output", office.folder / "report.html")
    page.goto((office.folder / "report.html").as_uri())
    bars = dict(row.rsplit(maxsplit=1) for row in page.locator(".bars tr").all_inner_texts())
    expected = {
        "Confirmed": "2",
        "Repaired": "2",
        "Missing, and found": "3",
        "In conflict with the record": "1",
        "Promoted": "1",
    }
    assert expected.items() <= bars.items()
    assert page.locator("svg rect").count() >= 3


def test_other_hosts_and_origins_are_refused(office, serve):
    address = serve()[1]
    own = {"Origin": address.rstrip("/"), "X-Sitting": requests.get(f"{address}api/queue").json()["sitting"]}

    def post(headers):
        return requests.post(
            f"{address}api/rows/0", json={"action": "no_match", "by": "reviewer"}, headers=headers
        ).status_code

    assert requests.get(f"{address}api/queue", headers={"Host": "other.example"}).status_code == 400
    assert [
        post(own | wrong) for wrong in ({"Origin": "http://other.example"}, {"Origin": None}, {"X-Sitting": "old"})
    ] == [403, 403, 422]
    assert not (office.workspace / "decisions.sqlite").exists()
    assert post(own) == 200
