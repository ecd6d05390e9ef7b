from playwright.sync_api import expect

from tests.helpers import read_csv
from tests.outcomes.test_whole_papers import DEFINING, write_papers
from tests.review.test_page import press, says, shows


def test_two_raters_work_blind_and_then_reconcile(site, visit):
    office = site.office
    audit = "outcomes", "audit", "--list", "papers", "--output", office.folder / "f.csv", "--verdicts"
    office.run("match", "--input", write_papers(office.folder / "papers"))
    office.run(*audit, office.folder / "v.csv")
    ana, ben = visit("Ana"), visit("Ben")
    ana.click("#outcomes")
    shows(ana, "hip.nxml")
    expect(ana.locator("#quotes")).to_have_text(DEFINING)
    press(ana, "a", "sleep.pdf")
    ana.keyboard.press("3")
    expect(ana.locator("#empty")).to_be_visible()

    ben.click("#outcomes")
    shows(ben, "hip.nxml")
    expect(ben.locator("#history li")).to_have_count(0)
    ben.locator("#pairing select").first.select_option("0")
    expect(ben.locator("#reason")).to_contain_text("by your pairing")
    press(ben, "a", "sleep.pdf")
    ben.keyboard.press("3")
    says(ben, "sleep.pdf: no change")
    site.links()
    assert office.sql("SELECT verdict, reason FROM outcome_verdicts WHERE record_id = 'hip.nxml'") == [
        {"verdict": "unclear", "reason": "Ana and Ben disagree."}
    ]
    assert not office.sql("FROM outcome_findings WHERE record_id = 'hip.nxml' AND kind = 'promoted'")

    ben.select_option("#view", "to_reconcile")
    expect(ben.locator("#history")).to_contain_text("Ana rated it major")
    ben.keyboard.press("1")
    says(ben, "hip.nxml: major")
    site.stop()
    office.run(*audit, office.folder / "v.csv")
    hip = read_csv(office.folder / "v.csv")[0]
    assert (hip["verdict"], hip["verdict of Ana"], hip["verdict of Ben"] == "major") == ("major", "major", False)
    office.run("report", "--list", "papers", "--output", office.folder / "report.html")
    ben.goto((office.folder / "report.html").as_uri())
    expect(ben.locator(".agreement")).to_contain_text("agree on 1 of 2 papers")
    expect(ben.locator(".verdicts")).to_contain_text("Quennell 2025")
