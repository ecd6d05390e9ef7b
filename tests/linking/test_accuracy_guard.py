"""Made-up rows against the 2,000 made-up studies, where each study has dozens of siblings one word away."""

import polars as pl
import pytest

import linkage
from linkage.settings import Models
from tests.conftest import SMALL_ENCODER
from tests.helpers import copy_office

ROWS = 25


@pytest.fixture(scope="module")
def links(crowd, tmp_path_factory):
    studies = list(crowd[1].items())
    named = {parts: nct_id for nct_id, parts in studies}
    rows = []
    for nct_id, (treatment, disease, people) in studies[:ROWS]:
        title = f"A randomised study of {treatment.lower()} in {people.lower()} with {disease.lower()}"
        absent = f"A Randomized Trial of {treatment} in Nurses With {disease}"
        sibling = named[treatment, disease, "Women" if people == "Adults" else "Adults"]
        rows += [
            ("no ID", title, "", nct_id),
            ("right ID", title, nct_id, nct_id),
            ("sibling's ID", title, sibling, nct_id),
            ("absent", absent, "", None),
            ("absent, sibling's ID", absent, nct_id, None),
            ("unrelated", f"Bicycle helmets on commuter route {len(rows)}", "", None),
        ]
    listing = pl.DataFrame(rows, ["kind", "title", "nct_id", "truth"], orient="row")
    workspace = copy_office(crowd[0], tmp_path_factory.mktemp("guard")).workspace
    # No word is rare in this registry, so no link is as sure as the default asks.
    options = {"workspace": workspace, "models": Models(encoder=SMALL_ENCODER), "target_precision": 0.95}
    found = linkage.match(listing["title", "nct_id"], **options).links
    return found.with_columns(listing["kind", "truth"])


def test_ranking(links):
    answered = links.drop_nulls("truth")
    assert (answered["best_nct_id"] == answered["truth"]).all()


def test_no_wrong_link(links):
    assert links.filter(pl.col("nct_id").is_not_null(), pl.col("nct_id").ne_missing(pl.col("truth"))).is_empty()


@pytest.mark.parametrize(
    ("kind", "decision", "least"),
    [
        ("no ID", "linked", 0.8),
        ("right ID", "linked", 0.95),
        ("sibling's ID", "review", 1),
        ("unrelated", "no_match", 1),
    ],
)
def test_verdicts(links, kind, decision, least):
    assert (links.filter(kind=kind)["decision"] == decision).mean() >= least


def test_a_conflict_names_the_words_and_what_the_id_is(links):
    row = links.filter(kind="absent, sibling's ID").row(0, named=True)
    assert f'{row["declared_nct_id"]} is "' in row["reason"]
    assert 'The record says "Nurses' in row["reason"]
    assert row["differences"].startswith('The record says "Nurses')


def test_a_confirmed_id_counts_in_a_column_of_its_own(links):
    plain, confirmed = (links.filter(kind=kind) for kind in ("no ID", "right ID"))
    assert (plain["probability_with_id"] == plain["probability"]).all()
    assert (confirmed["probability_with_id"] != confirmed["probability"]).any()
    assert plain["differences"].is_null().all()
