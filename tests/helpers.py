"""Ways to make lists and dumps, and to run commands."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

from click.testing import CliRunner

from linkage.ui.cli import main

ROOT = Path(__file__).parent.parent
DEMO_LIST, DEMO_DUMP = ROOT / "data" / "list.txt", ROOT / "data" / "registry"

VELOTINIB, VERITY, EXTENSION = "NCT98113417", "NCT98126834", "NCT98140251"
NEOADJUVANT, ADJUVANT, SMOKING = "NCT98153668", "NCT98167085", "NCT98180502"
ZENITH, HIP, PROTON, SLEEP = "NCT98193919", "NCT98220753", "NCT98234170", "NCT98261004"
COHORT_A, COHORT_B = "NCT98341506", "NCT98354923"
HOSTILE = '=1+1 "Robert\'); DROP VIEW links;--" <blink onclick=x()>tasquitinib</blink> &amp; <script>x()</script>'
KILL_AFTER = """
import os, signal, {module} as module
owner, name = eval("module.{path}".rpartition(".")[0]), "{path}".rpartition(".")[2]
original = getattr(owner, name)
setattr(owner, name, lambda *given, **named: (original(*given, **named), os.kill(os.getpid(), signal.SIGKILL)))
"""


def run(*arguments, expect=0):
    result = CliRunner().invoke(main, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result


def commands(group, path=()):
    for name, command in group.commands.items():
        yield from commands(command, (*path, name)) if hasattr(command, "commands") else [((*path, name), command)]


def spawn(*arguments, before="", **options):
    """The command in a process of its own. `before` is Python to run there first."""
    code = f"{before}\nfrom linkage.ui.cli import main\nmain()"
    return subprocess.Popen(
        [sys.executable, "-c", code, *map(str, arguments)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


class Office:
    """A workspace with its own copy of the demo's list and dump."""

    def __init__(self, folder):
        self.folder, self.workspace = folder, folder / "workspace"
        self.list, self.dump, self.output = folder / "list.txt", folder / "dump", folder / "links.csv"
        self.match_arguments = ("match", "--input", self.list, "--aact", self.dump, "--output", self.output)

    def run(self, *arguments, expect=0):
        return run(*arguments, "--workspace", self.workspace, expect=expect)

    def spawn(self, *arguments, **options):
        return spawn(*arguments, "--workspace", self.workspace, **options)

    def match(self, *more, expect=0):
        return self.run(*self.match_arguments, *more, expect=expect)

    def sql(self, query):
        return json.loads(self.run("sql", query, "--format", "json").stdout)

    def links(self):
        return {row["record_id"]: row for row in self.sql("FROM links WHERE list_name = 'list'")}

    def changes(self):
        return {(row["record_id"], row["kind"]) for row in self.sql("last-changes")}


def new_office(folder):
    office = Office(folder)
    shutil.copy(DEMO_LIST, office.list)
    shutil.copytree(DEMO_DUMP, office.dump)
    return office


def copy_office(source, folder):
    shutil.copytree(source, folder / "office")
    return Office(folder / "office")


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def append(path, *lines):
    path.write_text(path.read_text(encoding="utf-8") + "".join(line + "\n" for line in lines), encoding="utf-8")


def drop_lines(path, marker):
    lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
    path.write_text("".join(line for line in lines if marker not in line), encoding="utf-8")


def write_table(path, rows, delimiter=","):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return path


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def write_dump(folder, **tables):
    folder.mkdir(exist_ok=True)
    for name, rows in tables.items():
        write_table(folder / f"{name}.txt", rows, "|")
    return folder
