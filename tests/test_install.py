"""The package, installed from a git URL away from the checkout. pip builds a wheel on the way."""

import os
import shutil
import subprocess
import sys

from tests.helpers import DEMO_DUMP, DEMO_LIST, ROOT, VERITY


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
    call(sys.executable, "-m", "pip", "install", "--no-deps", "--target", site, f"git+{source.as_uri()}")

    wanted = {file.relative_to(source) for file in source.glob("linkage/**/*.*")}
    wanted |= {"linkage" / file.relative_to(source) for file in source.glob("sql/**/*.*")}
    assert not {file for file in wanted if not (site / file).exists()}
    elsewhere = {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert call(sys.executable, "-c", "import linkage.sql; print(linkage.sql.__file__)", **elsewhere).startswith(
        str(site)
    )
    call(site / "bin/trial-link", "match", "--input", DEMO_LIST, "--aact", DEMO_DUMP, **elsewhere)
    assert VERITY in call(site / "bin/trial-link", "sql", "FROM linked_trials", **elsewhere)
