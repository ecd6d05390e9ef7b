import shutil
import sqlite3
import tarfile
from contextlib import closing

import pytest

from linkage.decisions.safekeeping import back_up, restored_store
from linkage.decisions.store import DecisionStore
from linkage.storage.workspace import Workspace
from tests.helpers import COHORT_A, COHORT_B, NEOADJUVANT, ROOT, Office, edit


@pytest.fixture(scope="module")
def decided_demo(matched_demo, tmp_path_factory):
    """One decision holds and one is undone. `older.sqlite` is the store before the second and its undoing."""
    office = Office(shutil.copytree(matched_demo.folder, tmp_path_factory.mktemp("decided") / "office"))
    office.run("decide", "S109", "--no-match")
    shutil.copy(office.workspace / "decisions.sqlite", office.folder / "older.sqlite")
    office.run("decide", "S109", "--undo")
    office.run("decide", "S108", "--accept", COHORT_B, "--note", "From the protocol")
    return office


@pytest.fixture
def decided(decided_demo, tmp_path):
    return Office(shutil.copytree(decided_demo.folder, tmp_path / "office"))


@pytest.fixture
def format_1(tmp_path):
    with tarfile.open(ROOT / "tests/released/format-1.tar.xz") as frozen:
        frozen.extractall(tmp_path, filter="data")
    return Office(tmp_path)


def delete_rows(path):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute("DELETE FROM decisions")


@pytest.mark.parametrize(
    "lose",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b""),
        delete_rows,
        lambda path: shutil.copy(path.parents[1] / "older.sqlite", path),
        lambda path: (path.unlink(), path.with_name("results.duckdb").unlink()),
    ],
    ids=["deleted", "emptied", "rows deleted", "older copy", "with the results"],
)
def test_a_lost_store_is_restored_with_its_history(decided, lose):
    space = Workspace(decided.workspace)
    store = DecisionStore(space.decisions)
    before = store.in_force(), store.undone()
    lose(space.decisions)
    restored_store(space)
    assert (store.in_force(), store.undone()) == before
    assert list(map(len, before)) == [1, 1]


def test_match_restores_it_from_the_results_alone_and_says_so(decided):
    store = DecisionStore(decided.workspace / "decisions.sqlite")
    before = store.in_force()
    (decided.workspace / "decisions.sqlite").unlink()
    next((decided.workspace / "backups").iterdir()).write_bytes(b"damaged" * 1000)
    assert "had lost 1 of its entries" in decided.match().stderr
    assert (store.in_force(), decided.links()["S108"]["nct_id"]) == (before, COHORT_B)


def test_a_damaged_store_stops_the_job(decided):
    (decided.workspace / "decisions.sqlite").write_bytes(b"damaged" * 1000)
    assert "Move it out of the workspace" in decided.match(expect=7).stderr
    assert decided.links()["S108"]["nct_id"] == COHORT_B


def test_backups_rotate_only_when_decisions_change(decided):
    space = Workspace(decided.workspace)
    [latest] = space.backups.iterdir()
    for day in range(1, 9):
        shutil.copy(latest, space.backups / f"decisions-2020-01-0{day}.sqlite")
    latest.unlink()
    back_up(space)
    assert len(list(space.backups.iterdir())) == 8
    decided.run("decide", "S108", "--accept", COHORT_A)
    *older, newest = sorted(space.backups.iterdir())
    assert [path.stem[-1] for path in older] == list("345678")
    assert DecisionStore(newest).in_force()[-1].nct_id == COHORT_A


def test_a_backup_that_fails_stops_nothing(office):
    (office.workspace / "backups").write_text("in the way")
    assert "could not be backed up" in office.run("decide", "S109", "--no-match").stderr
    assert office.links()["S109"]["decision"] == "no_match"


def test_the_partial_copy_of_format_1_restores_them_too(format_1):
    (format_1.workspace / "decisions.sqlite").unlink()
    edit(format_1.list, "Study Number", "Shelf")
    assert "had lost 3" in format_1.run("match", "--input", format_1.list).stderr
    links = format_1.links()
    assert (links["3"]["nct_id"], links["3"]["decided_by"]) == (NEOADJUVANT, "Trials office")
    assert (links["9"]["decision"], format_1.sql("detached-decisions")) == ("no_match", [])
