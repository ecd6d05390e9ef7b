"""After each fault the last good results are whole, and the next run recovers."""

import signal
import subprocess
import sys

import duckdb
import pytest

from linkage.storage.workspace import Workspace
from tests.helpers import DEMO_DUMP, KILL_AFTER, append, drop_lines, edit, run

# The kernel refuses to let any file pass this size, as it does when a disk is full.
# Under the limit Python would store bytecode that is cut short, and break every later test that imports it.
FILL_DISK = """
import resource, sys
sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
"""
HOLD_OPEN = """
import duckdb, sys
connection = duckdb.connect(sys.argv[1], read_only=True)
for _ in sys.stdin:
    print(connection.sql("SELECT count(*) FROM links").fetchall()[0][0], flush=True)
"""


@pytest.fixture
def night(office):
    """An office with a new row and its new study waiting."""
    append(office.list, "S113|Open|Speech|||Singing lessons for stammering in schoolchildren|||")
    append(office.dump / "studies.txt", "NCT98400001|Singing Lessons for Stammering in Schoolchildren|||||||||")
    office.before = office.output.read_bytes(), office.links()
    return office


def assert_recovers(office):
    office.match()
    assert office.links()["S113"]["nct_id"] == "NCT98400001"
    assert b"NCT98400001" in office.output.read_bytes()
    assert not list(office.folder.rglob("*.draft"))


def assert_whole_and_recovers(office):
    assert (office.output.read_bytes(), office.links()) == office.before
    assert_recovers(office)


@pytest.mark.parametrize(
    ("module", "path"),
    [
        ("linkage.registries.build", "add_due_studies"),
        ("linkage.search.graph", "Graph.save"),
        ("linkage.judge.cascade", "rank"),
        ("linkage.results.publish", "_add_verdicts"),
    ],
)
def test_killed_at_each_stage(night, module, path):
    job = night.spawn(*night.match_arguments, before=KILL_AFTER.format(module=module, path=path))
    job.communicate()
    assert job.returncode == -signal.SIGKILL
    assert_whole_and_recovers(night)


def test_killed_while_writing_the_output(night):
    job = night.spawn(*night.match_arguments, before=KILL_AFTER.format(module="polars", path="DataFrame.write_csv"))
    job.communicate()
    assert (job.returncode, night.output.read_bytes()) == (-signal.SIGKILL, night.before[0])
    assert_recovers(night)


@pytest.mark.parametrize("is_ingested", [False, True])
def test_a_full_disk(night, is_ingested):
    if is_ingested:
        night.run("ingest", "--aact", night.dump)
    job = night.spawn(*night.match_arguments, before=FILL_DISK)
    assert "free space" in job.communicate()[1]
    assert job.returncode == 7
    assert_whole_and_recovers(night)


def test_an_analyst_has_the_results_open(night):
    command = [sys.executable, "-c", HOLD_OPEN, night.workspace / "results.duckdb"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as analyst:
        analyst.stdin.write("\n")
        assert analyst.stdout.readline() == "12\n"
        assert_whole_and_recovers(night)
        assert analyst.communicate("\n")[0] == "12\n"


def test_two_jobs_at_once(night):
    with Workspace(night.workspace).lock("job"):
        job = night.spawn(*night.match_arguments)
        assert "Another trial-link job" in job.communicate()[1]
    assert job.returncode == 4
    assert_whole_and_recovers(night)


def test_a_shrunken_dump(night):
    whole = (night.dump / "studies.txt").read_bytes()
    drop_lines(night.dump / "studies.txt", "PHASE3")
    assert "--allow-shrink" in night.match(expect=5).stderr
    (night.dump / "studies.txt").write_bytes(whole)
    assert_whole_and_recovers(night)


def test_a_shrunken_list(night):
    whole = night.list.read_bytes()
    night.list.write_bytes(b"".join(whole.splitlines(keepends=True)[:2]))
    assert "has 1 rows, and had 12" in night.match(expect=5).stderr
    night.list.write_bytes(whole)
    assert_whole_and_recovers(night)


def test_a_model_that_cannot_be_downloaded(night, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    assert "name a folder that holds the model" in night.match("--reranker", "made-up/absent", expect=6).stderr
    monkeypatch.undo()
    assert_whole_and_recovers(night)


@pytest.mark.parametrize("name", ["registry.duckdb", "score-cache.sqlite"])
def test_a_damaged_file_that_can_be_remade(night, name):
    (night.workspace / name).write_bytes(b"damaged" * 1000)
    assert_recovers(night)


def zero_a_block(path, table):
    """The file still opens, since DuckDB checks a block only when it reads it."""
    with duckdb.connect(path, read_only=True) as connection:
        [(block,)] = connection.sql(f"SELECT max(block_id) FROM pragma_storage_info('{table}')").fetchall()
    with path.open("rb+") as file:
        file.seek(3 * 4096 + block * 2**18)
        file.write(bytes(2**18))


def test_damage_deep_in_the_results_is_named(night):
    results = night.workspace / "results.duckdb"
    zero_a_block(results, "store.records")
    assert "delete it and run `trial-link match` again" in night.match(expect=7).stderr
    assert "results.duckdb is damaged" in night.run("sql", "FROM links", expect=7).stderr
    results.unlink()
    assert_recovers(night)


def test_damage_deep_in_the_registry_is_named_and_the_same_dump_mends_it(office):
    registry = office.workspace / "registry.duckdb"
    edit(office.list, "Sleep coaching for night-shift nurses", "Music during colonoscopy")
    zero_a_block(registry, "studies")
    assert "registry.duckdb is damaged" in office.run("match", "--input", office.list, expect=7).stderr
    assert "registry.duckdb is damaged" in office.run("sql", "FROM registry.studies", expect=7).stderr
    assert "Making it again" in office.match().stderr
    assert office.links()["S112"]["id_status"] == "conflict"
    zero_a_block(registry, "studies")
    assert "Making it again" in office.run("ingest", "--aact", office.dump).stderr


def test_a_new_dump_mends_it_too(night):
    zero_a_block(night.workspace / "registry.duckdb", "studies")
    assert_recovers(night)


def test_a_question_mark_in_the_workspaces_path(tmp_path):
    message = run("ingest", "--aact", DEMO_DUMP, "--workspace", tmp_path / "why?" / "here", expect=3).stderr
    assert "cannot have a ?" in message
    assert not list(tmp_path.iterdir())


def test_a_full_disk_during_xlsx_output(office):
    job = office.spawn("review", "--export", office.folder / "queue.xlsx", before=FILL_DISK.replace("20_000", "2_000"))
    [message] = job.communicate()[1].splitlines()
    assert (job.returncode, "free space" in message) == (7, True)
    assert not list(office.folder.glob("*queue*"))


def test_a_decision_that_is_saved_on_a_full_disk_says_so(office):
    job = office.spawn("decide", "S109", "--no-match", before=FILL_DISK.replace("20_000", "100_000"))
    message = job.communicate()[1]
    assert (job.returncode, "This is saved" in message, "unchanged" in message) == (0, True, False)
    assert office.links()["S109"]["decision"] == "no_match"


def test_a_decision_that_cannot_be_saved_never_applies(office):
    job = office.spawn("decide", "S109", "--no-match", before=FILL_DISK.replace("20_000", "2_000"))
    assert "free space" in job.communicate()[1]
    assert job.returncode == 7
    assert "no decision to undo" in office.run("decide", "S109", "--undo", expect=3).stderr
