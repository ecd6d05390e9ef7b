from playwright.sync_api import expect

from tests.helpers import COHORT_A, COHORT_B, HOSTILE, NEOADJUVANT, ROOT, VELOTINIB, VERITY, append, edit, write_table


def shows(page, record_id):
    expect(page.locator("#row")).to_have_attribute("data-record", record_id)
    expect(page.locator("#row")).to_be_visible()


def press(page, keys, then_shows):
    page.keyboard.type(keys)
    shows(page, then_shows)


def says(page, words):
    expect(page.locator("#message")).to_contain_text(words)


def test_a_sitting_by_keyboard(site, visit):
    page = visit("Ana")
    expect(page.locator("#left")).to_have_text("3 left")
    expect(page.locator("#differences")).to_contain_text(
        'The record says "Neoadjuvant" and NCT98167085 says "Adjuvant"'
    )
    expect(page.locator("#tabs .whole")).to_contain_text(["Proposed", "Your list's ID"])
    press(page, "a", "S108")
    page.keyboard.type("cask the sponsor\n")
    press(page, "s", "S109")
    expect(page.locator("#accept")).to_be_disabled()
    press(page, "n", "S108")
    press(page, "u", "S109")
    press(page, "s", "S108")
    expect(page.locator("#note")).to_have_value("ask the sponsor")
    page.keyboard.type("/qqqqq\n")
    says(page, "nothing with those words")
    page.keyboard.type("tasquitinib cohort B pemetrexed\n")
    expect(page.locator("#accepting")).to_have_text(COHORT_B)
    expect(page.locator("#message")).not_to_have_class("failed")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#accepting")).to_have_text(COHORT_A)
    press(page, "\na", "S109")
    links = site.links()
    assert [links[name]["nct_id"] for name in ("S103", "S108")] == [NEOADJUVANT, COHORT_A]
    assert (links["S108"]["decided_by"], links["S108"]["reason"][-15:]) == ("Ana", "ask the sponsor")


def test_one_gesture_decides_the_row_on_screen(site, visit):
    page = visit("Ana")
    page.fill("#filter", "tasquitinib")
    expect(page.locator("#left")).to_have_text("1 left")
    page.locator("#accept").click()
    shows(page, "S108")
    page.keyboard.press("1")
    page.locator("#accept").dispatch_event("click", {"detail": 2})
    page.set_viewport_size({"width": 1000, "height": 400})
    for key in ("Space", "PageDown"):
        page.keyboard.press(key)
    page.wait_for_function("() => document.getElementById('sheet').scrollTop > 0")
    assert [one["record_id"] for one in site.decisions()] == ["S103"]


def test_two_reviewers_keep_their_own_names_and_undo(site, visit):
    ana, ben = visit("Ana"), visit("Ben")
    press(ana, "a", "S108")
    ben.keyboard.press("n")
    says(ben, "Not saved. Ana has made")
    expect(ben.locator("#history")).to_contain_text(f"Ana accepted {NEOADJUVANT}")
    expect(ben.locator("#undo")).to_be_disabled()
    press(ben, "s", "S108")
    press(ben, "n", "S109")
    site.restart()
    ana.goto(site.address)
    shows(ana, "S109")
    press(ana, "u", "S103")
    expect(ana.locator("#history")).to_contain_text("(undone)")
    assert [(one["record_id"], one["decided_by"]) for one in site.decisions()] == [("S108", "Ben")]


def test_a_new_list_or_dump_under_an_open_page(site, visit):
    office, page = site.office, visit("Ana")
    edit(office.list, "S103|Open", "S103|Closed")
    append(office.list, "S113|Open|Neurology|||Platform study of tasquitinib in lung cancer|||")
    office.match()
    page.keyboard.press("a")
    says(page, "Not saved. This row has changed")
    expect(page.locator("#left")).to_have_text("4 left")
    edit(office.dump / "studies.txt", "Neoadjuvant Darolimab", "Preoperative Darolimab")
    office.run("ingest", "--aact", office.dump)
    page.keyboard.press("a")
    says(page, f"Not saved. {NEOADJUVANT} has changed")
    assert site.decisions() == []
    page.keyboard.press("a")
    says(page, "Saved. S103")


def test_a_department_has_its_own_progress_and_end(site, visit):
    office = site.office
    rows = [(name, name, "Platform study of tasquitinib in lung cancer") for name in ("Urology", "Neurology")]
    office.run("match", "--input", write_table(office.folder / "wards.csv", [("ID", "Department", "Title"), *rows]))
    page = visit("Ana")
    page.select_option("#list", "wards")
    expect(page.locator("#left")).to_have_text("2 left")
    page.select_option("#department", "Urology")
    expect(page.locator("#left")).to_have_text("1 left")
    page.reload()
    shows(page, "Urology")
    page.keyboard.press("n")
    expect(page.locator("#empty")).to_contain_text("Finished with Urology: 1 row settled")
    page.keyboard.type("furolgy")
    expect(page.locator("#empty")).to_have_text("No row fits the filter.")


def test_any_link_can_be_found_and_corrected(site, visit):
    page = visit("Ana")
    page.keyboard.type(f"f{VERITY}")
    page.locator("#everywhere").click()
    shows(page, "S101")
    page.keyboard.type("cnot ours\nr")
    says(page, f"S101: not {VERITY}; still open")
    link = site.links()["S101"]
    assert (link["decision"], link["decided_by"], "not ours" in link["reason"]) == ("review", "Ana", True)


def test_rejecting_the_last_candidate_leaves_the_row_to_its_reviewer(office):
    office.run("decide", "S102", "--reject", VELOTINIB, "--note", "Another dose", "--by", "Ana")
    link = office.links()["S102"]
    assert (link["decision"], link["decided_by"], "Another dose." in link["reason"]) == ("review", "Ana", True)


def test_a_protocol_number_of_eight_digits_is_found(site):
    append(site.office.dump / "id_information.txt", f"99|{VERITY}|org_study_id|20010199")
    site.office.run("ingest", "--aact", site.office.dump)
    assert [one["nct_id"] for one in site.session().get(f"{site.origin}/api/search?q=20010199").json()] == [VERITY]


def test_a_spot_check_reaches_the_report(site, visit):
    office, page = site.office, visit("Ana")
    office.run("decide", "S101", "--accept", VERITY)
    office.run("decide", "S103", "--accept", NEOADJUVANT)
    page.select_option("#view", "spot_check")
    for checked, key in enumerate("aan"):
        expect(page.locator("#left")).to_have_text(f"{checked} checked")
        expect(page.locator("#queue [aria-current]")).to_be_visible()
        expect(page.locator("#history li")).to_have_count(0)
        page.keyboard.press(key)
    expect(page.locator("#left")).to_have_text("3 checked")
    site.stop()
    office.run("report", "--output", office.folder / "report.html")
    page.goto((office.folder / "report.html").as_uri())
    expect(page.locator("#spot-check")).to_contain_text("found 2 right. That is a precision of 66.7%")
    expect(page.locator("#spot-check")).to_contain_text("20.8% to 93.9%")
    expect(page.locator("body")).to_contain_text("People have settled 5 of them")
    expect(page.locator(".rows tr", has_text="S103").first).to_contain_text(NEOADJUVANT)


def test_a_killed_server_loses_nothing(office, spawn_server, browse):
    server, address = spawn_server()
    page = browse(address, "Ana")
    press(page, "a", "S108")
    server.kill()
    server.wait()
    page.keyboard.press("n")
    says(page, "may not have been saved")
    spawn_server()
    assert office.sql("SELECT nct_id FROM links WHERE decided_by = 'Ana'") == [{"nct_id": NEOADJUVANT}]


def test_markup_stays_text_on_the_page_and_in_the_report(site, visit):
    office, name = site.office, "<img src=x> & 'co'"
    write_table(office.list, [("ID", "Title", "NCT ID"), (name, HOSTILE, NEOADJUVANT)])
    office.match("--allow-shrink")
    page = visit(name)
    expect(page.locator("#reason")).to_contain_text(name)
    assert HOSTILE in page.locator("#cells").text_content()
    assert page.locator("img, blink, body script").count() == 0
    office.run("report", "--output", office.folder / "report.html")
    page.goto((office.folder / "report.html").as_uri())
    assert name in page.locator("body").text_content()
    assert page.locator("img, blink, script").count() == 0


def test_the_report_counts_in_words_and_prints_whole(office, browse):
    append(office.list, *(f"N{n}|Open||||Music during colonoscopy|||" for n in range(30)))
    office.match("--site", "Westholm Hospital")
    office.run("outcomes", "audit", "--output", office.folder / "findings.csv")
    office.run("report", "--output", office.folder / "report.html")
    page = browse((office.folder / "report.html").as_uri())
    bars = dict(row.rsplit(maxsplit=1) for row in page.locator(".bars tr").all_inner_texts())
    expected = {"Confirmed": "2", "Repaired": "2", "Added to the list": "30", "Promoted to primary": "1"}
    assert expected.items() <= bars.items()
    text, missing = page.locator("body").inner_text(), office.sql("missing-from-list")
    assert "_" not in text
    assert missing[0]["nct_id"] in text
    assert page.locator("svg rect").count() >= 3
    is_cut = "lists => lists.some(one => one.scrollHeight > one.clientHeight)"
    assert page.locator(".listing").evaluate_all(is_cut)
    page.emulate_media(media="print")
    assert not page.locator(".listing").evaluate_all(is_cut)


def test_a_doubtful_pair_is_settled_on_its_page(site, visit):
    site.office.run("match", "--input", ROOT / "data/search.csv")
    ana, ben = visit("Ana"), visit("Ben")
    for page in (ana, ben):
        page.click("#pairs")
        expect(page.locator("#reason")).to_contain_text("are two registrations")
    ana.keyboard.type("a")
    says(ana, "Saved")
    ben.keyboard.type("d")
    says(ben, "has been settled")
    site.links()
    assert len(site.office.sql("FROM trials WHERE records = 3 AND nct_id IS NULL")) == 1
    ana.keyboard.type("u")
    expect(ana.locator("#left")).to_have_text("1 pair to review")
    assert site.decisions() == []
