"""The docs' examples are run on the made-up data. A block marked `text` is output, or needs data that is not here."""

import re
import shlex
import shutil

import pytest

from linkage.readers.records.columns import FIELDS
from linkage.ui.cli import main
from tests.helpers import ROOT, commands, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = "\n".join(page.read_text() for page in PAGES)


def blocks(text):
    return re.findall(r"^```(sh|sql|python|toml)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page.read_text())], ids=lambda page: page.name)
def test_examples_run(page, office, monkeypatch):
    shutil.copytree(ROOT / "data", office.folder / "data")
    monkeypatch.chdir(office.folder)
    monkeypatch.setenv("TRIAL_LINK_WORKSPACE", str(office.workspace))
    for language, code in blocks(page.read_text()):
        if language == "sql":
            assert office.sql(code)
        elif language == "python":
            exec(code, {})
        elif language == "toml":
            (office.folder / "columns.toml").write_text(code)
        else:
            for line in re.findall(r"^trial-link (.*)", code.replace("\\\n", ""), re.MULTILINE):
                run(*shlex.split(line, comments=True))


def test_every_command_is_documented_and_every_flag_is_real():
    flags = {
        flag
        for _, command in commands(main)
        for option in command.params
        for flag in option.opts + option.secondary_opts
    }
    assert not [path for path, _ in commands(main) if f"trial-link {' '.join(path)}" not in MANUAL]
    used = {
        flag
        for line in re.findall(r"trial-link [^`\n]*", MANUAL.replace("\\\n", ""))
        for flag in re.findall(r"--[\w-]+", line)
    }
    assert used <= flags | {"--help"}


def test_every_view_column_and_field_is_documented(matched_demo):
    columns = matched_demo.sql(
        "FROM information_schema.columns WHERE table_catalog = 'results' AND table_schema = 'main'"
    )
    page = (ROOT / "docs/sql.md").read_text()
    assert len(columns) > 50
    assert not {
        name for column in columns for name in (column["table_name"], column["column_name"]) if f"`{name}`" not in page
    }
    assert not [field for field in FIELDS if f"`{field}`" not in (ROOT / "docs/inputs.md").read_text()]


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert links
    assert not [link for page, link in links if not (page.parent / link).exists()]
