"""What is made from a list is no more open than the list."""

import os
import stat

import pytest

from linkage.storage.audience import audience_of, limit
from tests.helpers import DEMO_DUMP, DEMO_LIST, NEOADJUVANT, ROOT, append, new_office, run


@pytest.fixture(autouse=True)
def usual_umask():
    before = os.umask(0o022)
    yield
    os.umask(before)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("list_mode", [0o600, 0o640, 0o644])
def test_the_workspace_and_every_output_follow_the_list(tmp_path, list_mode):
    office = new_office(tmp_path)
    office.list.chmod(list_mode)
    office.run("ingest", "--aact", office.dump)
    office.match("--summary", tmp_path / "out.json")
    office.run("decide", "S103", "--accept", NEOADJUVANT)
    for command in ("export --output", "report --output", "sql duplicates --output", "review --export"):
        suffix = "html" if "report" in command else "xlsx"
        office.run(*command.split(), tmp_path / f"out-{command[:3]}.{suffix}")
    own = [office.workspace / name for name in ("results.duckdb", "decisions.sqlite")]
    files = [office.output, *tmp_path.glob("out*"), *own, *office.workspace.glob("backups/*")]
    assert (len(files), {mode(file) for file in files}) == (9, {list_mode})
    assert mode(office.workspace) & 0o044 == list_mode & 0o044


def test_an_earlier_output_is_closed_with_the_list_and_an_open_list_opens_nothing(office):
    office.list.chmod(0o600)
    office.match()
    office.run("match", "--input", ROOT / "data/search.csv", "--output", other := office.folder / "other.csv")
    assert [mode(path) for path in (office.output, other, office.workspace)] == [0o600, 0o600, 0o700]


def test_a_folder_that_holds_other_things_keeps_its_mode(tmp_path):
    tmp_path.chmod(0o755)
    (own := tmp_path / "list.txt").write_bytes(DEMO_LIST.read_bytes())
    own.chmod(0o600)
    run("match", "--input", own, "--aact", DEMO_DUMP, "--workspace", tmp_path)
    run("decide", "S103", "--no-match", "--workspace", tmp_path)
    assert [mode(tmp_path / name) for name in (".", "results.duckdb", "decisions.sqlite")] == [0o755, 0o600, 0o600]


def test_an_output_follows_its_input_without_a_workspace(tmp_path):
    (pairs := tmp_path / "pairs.csv").write_text("text_a,text_b\nDeath,Mortality\n")
    pairs.chmod(0o600)
    run("outcomes", "score", "--input", pairs, "--output", tmp_path / "scored.csv")
    assert mode(tmp_path / "scored.csv") == 0o600


def test_another_group_is_not_let_in(tmp_path):
    (path := tmp_path / "links.csv").touch()
    limit(path, group := os.getgid() + 1)
    assert audience_of(path) == (group if os.geteuid() == 0 or group in os.getgroups() else "owner")


def test_a_list_that_was_closed_since_its_match_closes_what_is_written_or_set_aside(office):
    office.list.chmod(0o600)
    office.run("export", "--output", exported := office.folder / "corrected.txt")
    append(office.output, "a note")
    office.match()
    assert [mode(path) for path in (exported, *office.folder.glob("links.2*.csv"))] == [0o600, 0o600]
