"""Each format-N.tar.xz is an office that a release left, made from the demo's made-up data.

It has several lists and runs, a trained model, outcome findings, and decisions of each kind, one of them undone.
"""

import json
import shutil
import signal
import sqlite3
import tarfile
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from linkage.decisions import store as decisions
from linkage.storage.workspace import FORMAT_VERSION
from tests.helpers import KILL_AFTER, NEOADJUVANT, Office, append, read_csv

FROZEN = sorted(Path(__file__).parent.glob("format-*.tar.xz"))


def thaw(archive, folder):
    with tarfile.open(archive) as frozen:
        frozen.extractall(folder, filter="data")
    return Office(folder)


@pytest.fixture(params=FROZEN, ids=lambda path: path.name)
def frozen(request, tmp_path):
    return thaw(request.param, tmp_path)


@pytest.fixture
def oldest(tmp_path):
    return thaw(FROZEN[0], tmp_path)


def views(office, like=None):
    """Every view's columns and rows, read without trial-link; or only the columns that `like` has."""
    with duckdb.connect(office.workspace / "results.duckdb", read_only=True) as connection:
        names = like or [name for (name,) in connection.sql("SHOW TABLES").fetchall()]
        found = {name: connection.table(name).select(*(like[name][0] if like else "*")) for name in names}
        return {name: (view.columns, sorted(map(repr, view.fetchall()))) for name, view in found.items()}


def stored_format(office):
    return json.loads((office.workspace / "workspace.json").read_text())["format"]


def test_every_view_is_whole(frozen):
    before = views(frozen)
    assert len(before) >= 9
    assert all(rows for _, rows in before.values())
    frozen.links()
    assert stored_format(frozen) == FORMAT_VERSION
    assert views(frozen, like=before) == before


def test_another_night_runs_on_it(frozen):
    earlier = {row["record_id"]: (row["nct_id"] or None, row["decided_by"]) for row in read_csv(frozen.output)}
    findings = frozen.sql("FROM outcome_findings")
    append(frozen.list, "S114|Open|Endoscopy|||Listening to music to reduce pain and anxiety during colonoscopy|||")
    frozen.run("match", "--input", frozen.list)
    now = {record_id: (link["nct_id"], link["decided_by"]) for record_id, link in frozen.links().items()}
    assert now["S103"] == (NEOADJUVANT, "Trials office")
    # Formats 1 and 2 did not credit the person whose rejection had left a row open.
    assert now == earlier | {"S108": (None, "Trials office"), "S114": ("NCT98328089", "model")}
    first, *later = [run["decision_model"] for run in frozen.sql("FROM runs ORDER BY run_id")]
    assert (first, set(later), len(later) >= 3) == ("shipped", {"trained"}, True)
    assert frozen.sql("FROM outcome_findings") == findings


def test_a_decision_on_a_pair_outlives_a_night(tmp_path):
    frozen = thaw(FROZEN[2], tmp_path)
    groups = frozen.sql(query := "SELECT record_id, trial_group FROM links WHERE list_name = 'search'")
    frozen.run("match", "--input", frozen.list)
    assert frozen.sql(query) == groups
    assert groups[-1]["trial_group"] == groups[-2]["trial_group"]


def test_it_can_be_reviewed_before_the_next_night(frozen):
    assert "S102" in frozen.run("explain", "S102").stdout
    assert "S109: review" in frozen.run("decide", "S109", "--undo").stderr
    assert "Imported 0 new" in frozen.run("decisions", "import", frozen.folder / "decisions.csv").stderr
    frozen.run("review", "--import", frozen.folder / "queue.xlsx")


def test_stale_parts_are_remade_once_and_each_says_so(oldest):
    first, second = (oldest.run("match", "--input", oldest.list).stderr for _ in range(2))
    for line in ("Moved the workspace from format 1", "Indexing its studies again", "Scoring every row again"):
        assert (first.count(line), second.count(line)) == (1, 0)


@pytest.mark.parametrize(
    ("module", "path"),
    [
        ("shutil", "copy"),
        ("linkage.decisions.store", "DecisionStore.migrate"),
        ("linkage.storage.files", "os.fsync"),
    ],
)
def test_a_migration_backs_up_and_survives_a_kill(oldest, module, path):
    before = views(oldest)
    originals = {
        n: (oldest.workspace / n).read_bytes() for n in ("decisions.sqlite", "results.duckdb", "decision.json")
    }
    job = oldest.spawn("sql", "FROM links", before=KILL_AFTER.format(module=module, path=path))
    job.communicate()
    assert (job.returncode, stored_format(oldest)) == (-signal.SIGKILL, 1)
    oldest.links()
    assert views(oldest, like=before) == before
    assert {name: (oldest.workspace / "backups/format-1" / name).read_bytes() for name in originals} == originals


def test_a_new_column_of_decisions_is_added_once(oldest, monkeypatch):
    scripts = [*decisions.sql_names("decisions"), "later"]
    added, sql = "ALTER TABLE decisions ADD COLUMN later TEXT;", decisions.sql
    monkeypatch.setattr(decisions, "sql_names", lambda _: scripts)
    monkeypatch.setattr(decisions, "sql", lambda name: added if name.endswith("later") else sql(name))
    store = decisions.DecisionStore(oldest.workspace / "decisions.sqlite")
    assert [len(store.in_force()), len(store.history())] == [3, 4]
    with closing(sqlite3.connect(oldest.workspace / "decisions.sqlite")) as connection:
        assert connection.execute("SELECT count(*), count(later) FROM decisions").fetchall() == [(4, 0)]


def test_a_newer_workspace_is_refused(office):
    (office.workspace / "workspace.json").write_text(json.dumps({"format": FORMAT_VERSION + 1}))
    assert "Upgrade" in office.match(expect=7).stderr


def test_last_nights_outputs_are_replaced_and_kept(frozen):
    before = frozen.output.read_bytes()
    shutil.copy2(frozen.list, corrected := frozen.folder / "corrected.txt")
    frozen.run("match", "--input", frozen.list, "--output", frozen.output)
    frozen.run("review", "--export", frozen.folder / "queue.xlsx")
    frozen.run("decisions", "export", frozen.folder / "decisions.csv")
    frozen.run("export", "--list", "list", "--output", corrected)
    assert before in [path.read_bytes() for path in frozen.folder.glob("links*.csv")]
    assert NEOADJUVANT in corrected.read_text()
    shutil.copy(frozen.list, later := frozen.folder / "later.txt")
    for theirs in (later, frozen.list):
        frozen.run("export", "--list", "list", "--output", theirs, expect=3)
