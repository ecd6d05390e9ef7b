"""The package, built from a git URL into a wheel, and installed away from the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from linkage.storage.code_version import code_version
from tests.helpers import DEMO_DUMP, DEMO_LIST, ROOT, VERITY, run, spawn


def test_an_installed_copy_runs_the_main_job(tmp_path):
    def call(*command, **options):
        return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout

    source, site = tmp_path / "source", tmp_path / "site"
    for name in ("linkage", "sql"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    for step in ("init", "add .", "-c user.name=test -c user.email=test@example.invalid commit -m copy"):
        call("git", *step.split(), cwd=source)
    pip = sys.executable, "-m", "pip"
    call(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, f"git+{source.as_uri()}")
    call(*pip, "install", "--no-deps", "--target", site, *tmp_path.glob("*.whl"))

    wanted = {file.relative_to(source) for file in source.glob("linkage/**/*.*")}
    wanted |= {"linkage" / file.relative_to(source) for file in source.glob("sql/**/*.*")}
    assert not {file for file in wanted if not (site / file).exists()}
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert call(sys.executable, "-c", "import linkage.sql; print(linkage.sql.__file__)", **elsewhere).startswith(
        str(site)
    )
    call(site / "bin/trial-link", "match", "--input", DEMO_LIST, "--aact", DEMO_DUMP, **elsewhere)
    assert VERITY in call(site / "bin/trial-link", "sql", "FROM linked_trials", **elsewhere)


def test_hnswlib_is_not_loaded_without_an_index(tmp_path):
    """A build for another processor crashes as it loads."""
    before = "import sys, linkage.search.semantic as s; s.LARGEST_GAP_FOR_MATCH = 0; sys.modules['hnswlib'] = None"
    job = spawn("match", "--input", DEMO_LIST, "--aact", DEMO_DUMP, "--workspace", tmp_path / "space", before=before)
    assert "8 linked" in job.communicate()[1]


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("compare-models --input a.csv --truth b.csv", "comparison"),
        ("outcomes evaluate --test a.csv", "comparison"),
        ("outcomes train --input a.csv --output model", "training"),
    ],
)
def test_a_command_says_how_to_install_its_extra(monkeypatch, tmp_path, command, extra):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("linkage.errors.find_spec", lambda _: None)
    assert f"pip install '.[{extra}]'" in run(*command.split(), expect=6).stderr


@pytest.mark.parametrize(
    "changed", ["linkage/profiles/reading.py", "linkage/weights/outcome-tagger.json", "sql/registry/documents.sql"]
)
def test_any_change_to_the_package_changes_the_version_that_keys_stored_parts(monkeypatch, changed):
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b" " * path.samefile(ROOT / changed))
    after = code_version.__wrapped__()
    monkeypatch.undo()
    assert after != code_version.__wrapped__()
