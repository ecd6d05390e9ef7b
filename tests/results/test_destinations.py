"""No output lands on an input or on trial-link's own files."""

import pytest

import linkage
from linkage.cli import main
from linkage.cli.options import Output
from tests.helpers import commands, run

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
