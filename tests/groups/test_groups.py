"""Every trial, paper and number here is made up."""

import cProfile
import json
import pstats
import random

import openpyxl
import polars as pl
import pytest

import linkage
from linkage.documents.document import Document
from linkage.documents.numbers import numbers_in
from linkage.documents.record import Record
from linkage.groups.clusterer import cluster
from linkage.groups.likeness import lexicon_of
from linkage.groups.member import Member
from linkage.groups.publications import find_copies
from linkage.judge.judge import Judge, Judgement
from linkage.judge.model import JudgeModel
from tests.helpers import DEMO_DUMP, VERITY, Office, edit, write_table

HEADER = ("id", "title", "secondary id", "sponsor", "doi")
ZORA = "A Randomised Double-blind Trial of Zorafenib Versus Placebo in Adults With Refractory Pulmonary Sarcoidosis"
TEA = "Effect of Fermented Rooibos Tea on Serum Urate and Flare Frequency in Postmenopausal Women With Gout"
KNEE = "Aquatic Treadmill Training After Total Knee Arthroplasty"
ROWS = [
    ("EUCTR2031-005115-13-FR", ZORA, "ZF-301", "Zora SA", ""),
    ("EUCTR2031-005115-13-ES", "Ensayo de zorafenib en la sarcoidosis pulmonar de los adultos", "", "Zora SA", ""),
    ("ISRCTN48151623", "Zorafenib for sarcoidosis of the lung", "EudraCT 2031-005115-13", "", ""),
    ("extension", f"Long-term Extension of {ZORA}", "2031-005115-13", "Zora SA", ""),
    ("tea-1", TEA, "", "Eastmere University", ""),
    ("tea-2", TEA.upper(), "", "University of Eastmere", ""),
    ("knee-1", KNEE, "R01AR054321; ISRCTN00000000; ZF-301", "", "10.9999/knee.7"),
    ("knee-2", "Walking on an aquatic treadmill with a new knee", "", "", "https://doi.org/10.9999/KNEE.7"),
    ("hip", "Vitamin D Before Hip Surgery in Nursing Home Residents", "R01AR054321; ISRCTN00000000; ZF-301", "", ""),
    (
        "DRKS00031415",
        "Mindfulness by Telephone for Tinnitus Distress in Retired Orchestra Musicians",
        "",
        "Westholm",
        "",
    ),
    (
        "DRKS00027182",
        "Mindfulness by Telephone for Tinnitus Distress in Retired Orchestra Musicians",
        "",
        "Westholm",
        "",
    ),
]
TRIALS = [
    {"EUCTR2031-005115-13-FR", "EUCTR2031-005115-13-ES", "ISRCTN48151623"},
    {"tea-1", "tea-2"},
    {"knee-1", "knee-2"},
]
TWINS = ("DRKS00031415", "DRKS00027182")


class Search(Office):
    def add(self, name, rows, header=HEADER):
        return self.run("match", "--input", write_table(self.folder / f"{name}.csv", [header, *rows]), "--no-registry")

    def names(self):
        return {row["record_id"]: row["trial_group"] for row in self.sql("FROM links")}

    def together(self):
        names = self.names()
        groups = {frozenset(row for row in names if names[row] == name) for name in names.values()}
        return {group for group in groups if len(group) > 1}

    def doubts(self):
        return {frozenset((p["record_id"], p["other_record_id"])): p["reason"] for p in self.sql("FROM doubtful_pairs")}


@pytest.fixture
def search(tmp_path):
    return Search(tmp_path)


def test_rows_are_grouped_with_no_registry(search):
    said = search.add("found", ROWS).stderr
    assert "does better with one" in said
    assert "records 11, duplicates 1, publications 10, trials 7, doubtful pairs 2" in said
    assert search.together() == set(map(frozenset, TRIALS))
    (trial,) = search.sql("FROM trials WHERE records = 3")
    assert (trial["trial_group"], trial["registry_numbers"]) == ("2031-005115-13", ["2031-005115-13", "ISRCTN48151623"])
    assert {row["decision"] for row in search.sql("FROM links")} == {"review"}
    reasons = search.doubts()
    assert "are two registrations" in reasons.pop(frozenset(TWINS))
    assert 'extension (found) says "Extension"' in reasons.popitem()[1]
    assert "no registry yet" in search.run("match", "--input", search.folder / "found.csv", expect=3).stderr
    search.run("match", "--input", search.folder / "found.csv", "--registry", DEMO_DUMP)
    assert search.together() == set(map(frozenset, TRIALS))


def test_the_order_of_rows_and_lists_makes_no_difference(search, tmp_path_factory):
    search.add("a", ROWS[::2])
    search.add("b", ROWS[1::2])
    other = Search(tmp_path_factory.mktemp("other"))
    other.add("b", ROWS[1::2][::-1])
    other.add("a", ROWS[::2][::-1])
    assert (other.names(), other.doubts()) == (search.names(), search.doubts())
    assert len(search.sql("FROM trials")) == 7


def test_a_group_keeps_its_name_when_it_grows_and_shrinks(search):
    search.add("found", ROWS[4:5])
    name = search.names()["tea-1"]
    search.add("found", [*ROWS[4:5], ("DRKS00099887", TEA, *ROWS[4][2:])])
    search.add("found", [("DRKS00099887", TEA, *ROWS[4][2:])])
    assert search.names() == {"DRKS00099887": name}


def test_a_paper_joins_by_its_own_number_and_not_by_one_that_it_cites(search):
    search.add("registrations", ROWS[2:3])
    papers = [
        ("own", "Zorafenib in sarcoidosis", "We randomised 90 adults. Trial registration: ISRCTN48151623.", "Ng A"),
        ("cites", "Steroids in sarcoidosis", "A trial of zorafenib (ISRCTN48151623) showed no benefit.", "Oz B"),
        ("builds", "Zorafenib in sarcoidosis again", "Building on ZORA (ISRCTN48151623), we did a new trial.", "Li C"),
        ("agrees", "More zorafenib in sarcoidosis", "It fits with ISRCTN48151623. Registered as DRKS00028374.", "Wu D"),
        ("pools", "Zorafenib's safety in sarcoidosis", "Registration: ISRCTN48151623 and ISRCTN48159999.", "Ng A"),
    ]
    search.add("papers", papers, ("id", "title", "abstract", "authors"))
    assert search.together() == {frozenset(("ISRCTN48151623", "own"))}
    assert search.sql("SELECT papers FROM trials WHERE records = 2") == [{"papers": ["Zorafenib in sarcoidosis"]}]


def test_same_and_different_last(search):
    search.add("found", ROWS)
    search.run("decide", TWINS[0], "--same", TWINS[1], "--by", "Ana")
    search.run("decide", "tea-1", "--different", "tea-2")
    expected = {frozenset(one) for one in (TRIALS[0], TRIALS[2], TWINS)}
    assert (search.together(), len(search.doubts())) == (expected, 1)
    assert {row["decided_by"] for row in search.sql("FROM links")} == {"model"}
    search.run("decisions", "export", search.folder / "decisions.csv")
    (search.workspace / "decisions.sqlite").unlink()
    search.add("found", ROWS[::-1])
    assert search.together() == expected
    assert "Imported 0 new decisions, of 2" in search.run("decisions", "import", search.folder / "decisions.csv").stderr
    search.run("decide", "tea-2", "--undo")
    assert frozenset(TRIALS[1]) in search.together()
    search.add("found", [*ROWS[:-1], (TWINS[1], "Botulinum Toxin for Writer's Cramp", "", "", "")])
    assert frozenset(TWINS) not in search.together()
    assert "called them the same" in search.doubts()[frozenset(TWINS)]


def test_same_joins_whole_groups(search):
    search.add("found", ROWS)
    search.run("decide", "ISRCTN48151623", "--same", "extension")
    assert frozenset({*TRIALS[0], "extension"}) in search.together()


def test_names_follow_trials_when_a_list_is_renumbered(search):
    search.add("found", [(1, TEA), (2, KNEE)], HEADER[:2])
    before = search.names()
    search.add("found", [(1, KNEE), (2, TEA)], HEADER[:2])
    assert search.names() == {"1": before["2"], "2": before["1"]}


def test_look_alikes_are_not_merged(search):
    generic = "Study protocol for a randomised controlled trial"
    rows = [
        *((f"twin-{n}", ZORA, f"ZORA-PS-30{n}", "Zora SA", "") for n in (1, 2)),
        *((name, TEA, "", "Eastmere", "") for name in ("DRKS00011187", "DRKS00022293", "either")),
        *((f"generic-{n}", generic, "", "", "10.0000/0000") for n in (1, 2)),
        ("lithium", "Lithium for motor neurone disease", "", "", "10.9999/conference"),
        ("colic", "Probiotics for infant colic", "", "", "10.9999/conference"),
    ]
    search.add("found", rows)
    assert search.together() == set()
    assert {frozenset(("twin-1", "twin-2")), frozenset(("either", "DRKS00011187"))} <= search.doubts().keys()


def test_pairs_are_settled_in_the_spreadsheet(search):
    search.add("found", ROWS)
    search.run("review", "--export", path := search.folder / "queue.xlsx")
    workbook = openpyxl.load_workbook(path)
    for cells in workbook["Pairs"].iter_rows(min_row=2):
        cells[2].value = "Same" if cells[0].value in TWINS else "different"
    workbook.save(path)
    assert "Imported 2 new decisions, of 2" in search.run("review", "--import", path).stderr
    assert "Imported 0 new decisions, of 2" in search.run("review", "--import", path).stderr
    assert (search.together(), search.doubts()) == (set(map(frozenset, [*TRIALS, TWINS])), {})
    workbook["Pairs"]["D2"] = "Asked the sponsor"
    workbook.save(path)
    assert "Imported 1 new decisions, of 2" in search.run("review", "--import", path).stderr


def test_links_join_rows_across_lists_and_a_wrong_id_does_not(office):
    rows = [("id", "title", "nct"), ("x", office.links()["S101"]["title"], VERITY), ("wrong", KNEE, VERITY)]
    summary = office.run("match", "--input", write_table(office.folder / "ward.csv", rows), "--summary", "-").stdout
    assert office.sql(f"SELECT record_ids FROM trials WHERE trial_group = '{VERITY}'") == [
        {"record_ids": ["list: S101", "ward: x"]}
    ]
    assert json.loads(summary)["prisma"]["records"] == 14
    assert (
        office.run("sql", "SELECT count(*) FROM trials", "--list", "ward", "--format", "csv").stdout.split()[-1] == "2"
    )


def test_a_trial_that_is_registered_twice_is_said_to_be(office):
    for table in office.dump.glob("*.txt"):
        lines = [line for line in table.read_text("utf-8").splitlines(keepends=True) if VERITY in line]
        if table.name in ("studies.txt", "conditions.txt", "interventions.txt", "sponsors.txt"):
            edit(table, lines[0], "".join(line.replace(VERITY, "NCT98999013") for line in lines) + lines[0])
    title = office.links()["S101"]["registry_official_title"]
    write_table(office.list, [("id", "title"), ("twice", title)])
    office.match("--allow-shrink")
    link = office.links()["twice"]
    assert link["decision"] == "review"
    assert all(words in link["reason"] for words in ("registered twice", VERITY, "NCT98999013"))


def member(name, title, *numbers):
    facts = {"record_id": name, "key": name, "fingerprint": name, "row_number": 1, "line": 1}
    return Member("list", Record(**facts, title=title, document=Document(title=title), numbers=numbers))


def partition(members, chances):
    likenesses = {(("list", a), ("list", b)): Judgement(chance, []) for (a, b), chance in chances.items()}
    groups = cluster(find_copies(members, []), likenesses, [], Judge(JudgeModel.load(), lexicon_of(members))).groups
    return {"".join(sorted(one.record.key for one in group)) for group in groups}


def test_one_weak_pair_does_not_join_two_groups():
    numbers = {"a": "ISRCTN48151623", "b": "ISRCTN48151623", "c": "DRKS00031415", "d": "DRKS00031415"}
    members = [member(name, TEA, number) for name, number in numbers.items()]
    assert partition(members, {"bc": 0.9}) == {"ab", "cd"}
    assert partition(members, {"bc": 0.9, "ad": 0.9}) == {"abcd"}


def test_a_third_row_does_not_bridge_a_contradiction():
    titles = {"a": f"{KNEE} in Children", "b": KNEE, "c": f"{KNEE} in Adults"}
    members = [member(name, title) for name, title in titles.items()]
    assert partition(members, {"ab": 0.99, "bc": 0.98}) == {"ab", "c"}


@pytest.mark.parametrize("seed", range(10))
def test_no_group_has_two_numbers_of_one_registry_in_any_order(seed):
    chance = random.Random(seed)
    pools = [[f"{registry}4815162{at}" for at in range(3)] for registry in ("ISRCTN", "DRKS")]
    members = [member(name, TEA, *(chance.choice(p) for p in pools if chance.random() < 0.6)) for name in "abcdefghij"]
    chances = {"".join(chance.sample("abcdefghij", 2)): chance.choice((0.5, 0.9, 0.99)) for _ in range(12)}
    groups = partition(members, chances)
    assert groups == partition(members[::-1], dict(reversed(chances.items())))
    assert sorted("".join(groups)) == list("abcdefghij")
    for group in groups:
        held = {number for one in members if one.record.key in group for number in one.record.numbers}
        assert all(len(held.intersection(pool)) <= 1 for pool in pools)


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("EUCTR2017-005115-13-FR; 2017 - 005115 - 13", ["2017-005115-13"]),
        ("eudract no. 2019 001234 27; ChiCTR IOR 17012345", ["2019-001234-27", "CHICTRIOR17012345"]),
        ("isrctn 48151623, JPRN-jRCTs031210288", ["ISRCTN48151623", "jRCTs031210288"]),
        ("ISRCTN00000000; ISRCTN12345678; 2020-000000-00; U1111-1111-1111; DRKS99999999; R01CA123456", []),
    ],
)
def test_registry_numbers(typed, numbers):
    assert numbers_in(typed) == numbers


def test_a_paper_does_not_bridge_two_registrations(search):
    title = "Acupuncture for knee osteoarthritis: a randomized controlled trial"
    sponsors = {"ChiCTR2100045678": "Eastmere Hospital", "CTRI/2020/05/025013": "Westholm Institute"}
    search.add("found", [*((number, title, "", sponsor, "") for number, sponsor in sponsors.items()), *ROWS[4:7]])
    before = search.names()["CTRI/2020/05/025013"]
    search.add(
        "papers", [("p", title, "Registration: ChiCTR2100045678.", "Ng A")], ("id", "title", "abstract", "authors")
    )
    assert [search.names()[row] for row in (*sponsors, "p")] == ["ChiCTR2100045678", before, "ChiCTR2100045678"]
    assert before == "CTRI/2020/05/025013"


def test_a_further_copy_joins_and_the_name_stays(search):
    copies = [(f"HS-2024-{n}", TEA, "Westholm Hospital") for n in (119, 230, 231)]
    search.add("found", copies[:2], header := ("Study Number", "Title", "Sponsor"))
    (name,) = set(search.names().values())
    search.add("found", copies, header)
    assert set(search.names().values()) == {name}


def test_a_number_names_its_own_registration_after_a_split(search):
    search.add("found", [("ISRCTN48151623", TEA, "", "", ""), ("DRKS00091415", TEA, "ISRCTN48151623", "", "")])
    search.run("decide", "DRKS00091415", "--different", "ISRCTN48151623")
    assert search.names() == {number: number for number in ("ISRCTN48151623", "DRKS00091415")}


@pytest.mark.parametrize("record_id", ["S{}", "ISRCTN21{:06}"])
def test_work_on_identical_titles_grows_in_proportion(tmp_path, record_id):
    def calls(rows):
        listing = pl.DataFrame({"ID": [record_id.format(7 * at + 11) for at in range(rows)], "Title": [KNEE] * rows})
        with cProfile.Profile() as profile:
            linkage.match(listing, workspace=tmp_path / str(rows), no_registry=True)
        return pstats.Stats(profile).total_calls

    calls(10)  # whatever is loaded once
    assert calls(400) < 4.4 * calls(100)
