"""A command replaces only what it wrote, and only if nobody has changed that since."""

import shutil
from datetime import date

import pytest

import linkage
from linkage.ui.cli import main
from linkage.ui.cli.options import Output
from tests.helpers import ROOT, append, commands, run

MATCH = "match --input list.txt --aact dump --workspace workspace"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        f"{MATCH} --summary workspace/decisions.sqlite",
        f"{MATCH} --summary dump/../workspace/decision.json",
        f"{MATCH} --summary dump/studies.txt",
        f"{MATCH} --summary links.csv --output links.csv",
        f"{MATCH} --summary columns.toml --columns columns.toml",
        f"{MATCH} --summary model/config.json --reranker model",
        f"{MATCH} --output alias.csv",
        "match --input list.txt --aact dump --workspace new --summary workspace/results.duckdb",
        "match --input list.txt --aact dump --workspace model --summary model/decisions.sqlite",
        "decisions export workspace/semantic/kept.csv --workspace workspace",
        "report --output workspace/semantic/report.html --workspace workspace",
        "outcomes score --input links.csv --output links.csv",
        "outcomes train --input links.csv --base model --output model",
        "compare-models --input list.txt --truth comparison.csv --output . --workspace workspace",
    ],
)
def test_it_is_refused_before_anything_is_written(office, monkeypatch, command):
    monkeypatch.chdir(office.folder)
    (office.folder / "model").mkdir()
    (office.folder / "alias.csv").symlink_to(office.workspace / "results.duckdb")
    before = contents(office.folder)
    assert "would overwrite" in run(*command.split(), expect=3).stderr
    assert contents(office.folder) == before


def test_python_is_refused_too(office):
    with pytest.raises(linkage.TrialLinkError, match="would overwrite"):
        linkage.match(office.list, workspace=office.workspace, output=office.workspace / "semantic" / "links.csv")


def test_other_names_in_the_workspace_and_the_dump_are_free(office):
    office.match("--output", office.dump / "links.csv", "--summary", office.workspace / "summary.json")
    assert (office.workspace / "summary.json").exists()


def test_every_output_option_is_checked():
    options = [one for _, command in commands(main) for one in command.params if "--output" in one.opts]
    assert {type(one.type) for one in options} == {Output}


WRITERS = [
    "match --input list.txt --output x.csv",
    "match --input list.txt --summary x.csv",
    "sql ids-to-correct --output x.csv",
    "export --output x.csv",
    "decisions export x.csv",
    "report --output x.html",
    "review --export x.xlsx",
    "outcomes audit --output x.csv",
    "outcomes audit --verdicts x.xlsx",
    f"outcomes score --input {ROOT}/data/outcome-pairs.csv --output x.csv",
    f"outcomes compare --input {ROOT}/data/papers-outcomes.csv --output x.csv",
]


@pytest.fixture
def here(office, monkeypatch):
    monkeypatch.chdir(office.folder)
    monkeypatch.setenv("TRIAL_LINK_WORKSPACE", str(office.workspace))
    return office.folder


@pytest.mark.parametrize("command", WRITERS, ids=lambda command: command.replace(str(ROOT), ""))
def test_one_rule_holds_for_every_output(here, command):
    words, path = command.split(), here / command.split()[-1]
    shutil.copy(here / "list.txt", path)
    assert "did not write" in run(*words, expect=3).stderr
    assert path.read_bytes() == (here / "list.txt").read_bytes()
    path.unlink()
    assert ["kept as" in run(*words).stderr for _ in range(2)] == [False, False]
    path.write_bytes(edited := path.read_bytes() + b"\na second rater's column")
    aside = path.with_stem(f"x.{date.today()}")
    assert aside.name in run(*words).stderr
    assert aside.read_bytes() == edited != path.read_bytes()


def test_one_commands_output_is_not_anothers(here):
    run("decisions", "export", "x.csv")
    assert "`decisions export` wrote" in run("export", "--output", "x.csv", expect=3).stderr


def test_a_second_edit_of_one_day_is_kept_too(here):
    for note in ("first", "second", "third"):
        run("export", "--output", "x.txt")
        append(here / "x.txt", note)
    assert sorted(path.read_text().split()[-1] for path in here.glob("x*.txt")) == ["first", "second", "third"]


def test_no_part_is_written_if_one_is_in_the_way(here):
    (here / "x-Urology.txt").write_text("Somebody's own")
    run("export", "--output", "x.txt", "--split-by", "Department", expect=3)
    assert [path.name for path in here.glob("x*")] == ["x-Urology.txt"]


def test_an_output_that_has_become_a_list_stays_in_its_place(here):
    run("export", "--output", "ward.txt")
    append(here / "ward.txt", "S113|Open|Thoracic|||Platform study of tasquitinib in lung cancer|||")
    run("match", "--input", "ward.txt")
    assert "came from" in run("export", "--list", "list", "--output", "ward.txt", expect=3).stderr


def test_a_receipt_goes_with_its_file(here):
    run("export", "--output", "monday.txt")
    (here / "monday.txt").unlink()
    run("export", "--output", "tuesday.txt")
    assert [path.name for path in here.glob(".*day*")] == [".tuesday.txt.trial-link"]
