"""The package, built from a git URL into a wheel, and installed away from the checkout."""

import os
import shutil
import subprocess
import sys

from tests.helpers import DEMO_DUMP, DEMO_LIST, ROOT, VERITY, spawn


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
    before = "import sys, linkage.candidates.semantic as s; s.LARGEST_GAP_FOR_MATCH = 0; sys.modules['hnswlib'] = None"
    job = spawn("match", "--input", DEMO_LIST, "--aact", DEMO_DUMP, "--workspace", tmp_path / "space", before=before)
    assert "8 linked" in job.communicate()[1]
