"""A made-up registry in which each trial has a twin elsewhere, so that only the institution tells them apart."""

import itertools
import json
import random

import pytest
from scipy.special import expit

from linkage.judge.candidate import Candidate
from linkage.judge.evidence.table import LOCAL
from tests.conftest import DISEASES, TREATMENTS
from tests.helpers import Office, copy_office, write_dump, write_table

SPELLINGS = ("Westholm Cancer Centre", "The Westholm Cancer Ctr.", "Univ. of Eastmere - Westholm", "WESTHOLM CLINIC")
TOPICS = random.Random(0).sample(list(itertools.product(TREATMENTS, DISEASES)), 400)
KNOWN, TWINNED, UNLISTED, NEIGHBOURS = range(40), range(40, 46), range(46, 52), range(52, 120)


def nct(number):
    return f"NCT96{7 * number + 100:06}"


def title(number):
    return "Randomized Trial of {} for {}".format(*TOPICS[number])


@pytest.fixture(scope="module")
def learnt(tmp_path_factory):
    office = Office(tmp_path_factory.mktemp("centre"))
    studies = [(nct(n), title(n), "", "COMPLETED" if n == UNLISTED[-1] else "RECRUITING") for n in range(400)]
    studies += [(nct(n + 1000), title(n), "", "RECRUITING") for n in TWINNED]
    sites = [(nct(n), SPELLINGS[n % 4], "Eastmere", "RECRUITING") for n in (*KNOWN, *TWINNED, *UNLISTED)]
    sites += [(nct(n), "Harbourside Cancer Centre", "Eastmere", "") for n in NEIGHBOURS]
    sites += [(nct(n), "Alder Infirmary", "Northgate", "") for n in (*range(20), *range(120, 400))]
    sites += [(nct(n + 1000), "Westholm Hospital", "Fenwick", "") for n in TWINNED]
    write_dump(
        office.dump,
        studies=[("nct_id", "brief_title", "official_title", "overall_status"), *studies],
        facilities=[("id", "nct_id", "name", "city", "status"), *((at, *site) for at, site in enumerate(sites))],
        facility_investigators=[("nct_id", "facility_id", "name"), *((nct(n), n, "Maren Okafor") for n in (0, 1, 46))],
        interventions=[("nct_id", "name"), *((nct(n), TOPICS[n][0]) for n in range(400))],
        conditions=[("nct_id", "name"), *((nct(n), TOPICS[n][1]) for n in range(400) if n not in TWINNED)],
    )
    rows = [(f"R{n}", nct(n) * (n in KNOWN), title(n), "Okafor, M" * (n < 2)) for n in (*KNOWN, *TWINNED)]
    write_table(office.list, [("ID", "NCT ID", "Title", "PI"), *rows])
    office.messages = office.match().stderr
    return office


@pytest.fixture
def centre(learnt, tmp_path):
    return copy_office(learnt.folder, tmp_path)


def twinned_links(office):
    links = office.links()
    return [links[f"R{n}"]["nct_id"] for n in TWINNED]


def test_its_spellings_are_learnt_and_not_its_partners_or_namesakes(learnt):
    sites = learnt.sql("SELECT name, studies, spellings, confirmed_rows FROM institution WHERE kind = 'site'")
    assert sites == [
        {"name": "The Westholm Cancer Ctr., Eastmere", "studies": 52, "spellings": 4, "confirmed_rows": 40}
    ]
    assert "Site: The Westholm Cancer Ctr., Eastmere" in learnt.messages
    assert "Investigators: Okafor, M" in learnt.messages


def test_it_settles_twins_and_says_so(centre):
    assert twinned_links(centre) == list(map(nct, TWINNED))
    assert centre.links()["R40"]["reason"].endswith(" site.")
    assert "investigator" in centre.links()["R0"]["reason"]
    assert "The institution is one of the study's sites" in centre.run("explain", "R40").stdout
    before = centre.output.read_bytes()
    summary = json.loads(centre.match("--no-learn-site", "--summary", "-").stdout)
    assert (summary["records_scored"], summary["institution"], set(twinned_links(centre))) == (0, [], {None})
    centre.match("--learn-site")
    assert centre.output.read_bytes() == before


def test_a_row_is_left_out_of_its_own_worth(learnt):
    query = "SELECT contributions['investigator_agrees'] AS worth FROM candidates WHERE record_id = 'R0' AND rank = 1"
    overall = learnt.sql("SELECT worth FROM institution WHERE name LIKE '%the row''s investigator'")
    assert learnt.sql(query)[0]["worth"] < overall[0]["worth"]


def test_missing_trials_are_the_open_ones_that_no_row_links_to(centre):
    missing = centre.sql("missing-from-list")
    assert [row["nct_id"] for row in missing] == list(map(nct, UNLISTED[:-1]))
    shown = [missing[0][name] for name in ("site_status", "investigator", "conditions")]
    assert shown == ["RECRUITING", "Maren Okafor", TOPICS[46][1]]
    centre.run("decide", "R40", "--accept", nct(46))
    assert [row["nct_id"] for row in centre.sql("missing-from-list")] == [nct(40), *map(nct, UNLISTED[1:-1])]


def test_the_user_corrects_it(centre):
    centre.match("--site", "harbourside", "--not-site", "Westholm Clinic")
    expected = {nct(n) for n in (*UNLISTED[:-1], *NEIGHBOURS) if n != 47}
    assert {row["nct_id"] for row in centre.sql("FROM missing_trials WHERE record_in_review IS NULL")} == expected
    assert "no word" in centre.match("--site", "--", expect=3).stderr


def test_a_name_stands_in_for_confirmed_rows(centre):
    write_table(centre.list, [("ID", "Title"), *((f"R{n}", title(n)) for n in TWINNED)])
    centre.match("--allow-shrink")
    assert set(twinned_links(centre)) == {None}
    centre.match("--site", "Westholm, Eastmere")
    assert twinned_links(centre) == list(map(nct, TWINNED))


def test_a_list_with_no_common_institution_gets_none(centre):
    write_table(centre.list, [("ID", "NCT ID", "Title"), *((n, nct(n), title(n)) for n in range(0, 400, 10))])
    centre.match()
    assert centre.sql("FROM institution") == centre.sql("missing-from-list") == []


def test_it_adds_nothing_to_a_study_that_differs(centre):
    rows = [(f"R{n}", nct(n), title(n)) for n in KNOWN]
    write_table(centre.list, [("ID", "NCT ID", "Title"), *rows, ("X", "", f"Extension Study of the {title(46)}")])
    centre.match()
    (best,) = centre.sql("FROM candidates WHERE record_id = 'X' AND rank = 1")
    assert (best["nct_id"], best["evidence"]["site_listed"]) == (nct(46), 1)
    assert "site_listed" not in best["contributions"]
    assert centre.links()["X"]["nct_id"] is None


@pytest.mark.parametrize(("worth", "counted"), [(2, 1), (-2, -2)])
def test_the_institution_vouches_less_for_an_id_than_for_a_text(worth, counted):
    study = Candidate("NCT98126834", [], {}, text_score=0, id_score=0).with_institution({}, {LOCAL[0]: worth})
    assert (study.score, study.id_chance) == (worth, pytest.approx(expit(counted)))
