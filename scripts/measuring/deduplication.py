"""Measures `dedupe` beside bib-dedupe, and the grouping of a trial's reports, for docs/reviews.md."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from unittest.mock import patch

import click
import polars as pl

import linkage
from linkage.decisions.history import row_finder
from linkage.decisions.making import ListRow, make_ruling
from linkage.decisions.store import DecisionStore
from linkage.evaluation.metrics import Share
from linkage.groups.grouping import Level
from linkage.jobs.deciding import show_decisions
from linkage.results.queries import run_query
from linkage.results.store import reading
from linkage.storage.workspace import Workspace
from scripts.measuring.accuracy_tables import markdown, with_tables
from scripts.measuring.benchmark_lists import read_truth, truth_of
from scripts.measuring.report_training import REPORTS, fit_reports, labelled_pairs

_SIZES = (10_000, 100_000)
_SHARE_OF_COPIES = 0.3
# From file to file, as it comes. It also writes the groups, so that they can be scored.
_BIB_DEDUPE = """
import json, sys, pandas
from bib_dedupe.bib_dedupe import block, cluster, match, merge, prep
records = pandas.read_csv(sys.argv[1], dtype=str).fillna("").rename(columns={"record_id": "ID"})
records["ENTRYTYPE"] = "article"
groups = cluster(match(block(prep(records))))
merge(records, duplicate_id_sets=groups).to_csv(sys.argv[2] + ".csv")
json.dump(groups, open(sys.argv[2], "w"))
"""


def _timed(*command: object) -> tuple[float, float]:
    """Seconds, and the peak memory in GB."""
    began = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise click.ClickException(f"{command[0]} failed.")
    return time.perf_counter() - began, usage.ru_maxrss / 1e6


def _ours(file: Path) -> tuple[list[list[str]], float, float]:
    with tempfile.TemporaryDirectory() as folder:
        space, output = Path(folder, "workspace"), Path(folder, "unique.ris")
        cost = _timed(sys.executable, "-m", "linkage", "dedupe", file, "--output", output, "--workspace", space)
        groups = run_query(Workspace(space), "SELECT list(record_id) FROM links GROUP BY publication_group")[1]
    return [group for (group,) in groups], *cost


def _theirs(file: Path, python: Path) -> tuple[list[list[str]], float, float]:
    with tempfile.TemporaryDirectory() as folder:
        cost = _timed(python, "-c", _BIB_DEDUPE, file, groups := Path(folder, "groups"))
        return json.loads(groups.read_text()), *cost


def joins(groups: Iterable[list[str]], truth: Mapping[str, str]) -> tuple[int, int]:
    """The right ones and the wrong ones. A group of three rows takes two joins."""
    sizes = [(len(group), len({truth[row] for row in group})) for group in groups]
    return sum(rows - labels for rows, labels in sizes), sum(labels - 1 for _, labels in sizes)


def duplicates(folder: Path, python: Path) -> str:
    lines = []
    for labels in sorted(folder.glob("reviews/duplicates_*.truth.csv")):
        file = labels.with_name(labels.name.replace(".truth", ""))
        truth = {row: one["publication"] for row, one in read_truth(labels).items()}
        for tool, (groups, seconds, _) in {"trial-link": _ours(file), "bib-dedupe": _theirs(file, python)}.items():
            right, wrong = joins(groups, truth)
            removed = f"{right} of {len(truth) - len(set(truth.values()))}"
            lines.append([f"`{file.name}`", f"{len(truth):,}", tool, removed, wrong, f"{seconds:.1f}"])
    return markdown(["File", "Records", "Tool", "Duplicates removed", "Publications lost", "Seconds"], lines)


def growth(folder: Path, python: Path) -> str:
    """Simulated: each citation is the halves of two real titles, with a real byline and place."""
    files = [file for file in sorted(folder.glob("reviews/duplicates_*.csv")) if ".truth" not in file.name]
    real, chance = pl.concat(pl.read_csv(file, infer_schema=False) for file in files).to_dicts(), random.Random(0)

    def made_up() -> dict[str, str]:
        first, second = (chance.choice(real)["title"].split() for _ in range(2))
        authors = [name for _ in range(5) for name in (chance.choice(real)["author"] or "").split(" and ")[-1:]]
        title = " ".join(first[: len(first) // 2] + second[len(second) // 2 :])
        return chance.choice(real) | {
            "title": title,
            "author": " and ".join(authors),
            "volume": str(chance.randrange(200)),
        }

    lines = []
    for size in _SIZES:
        rows = [made_up() for _ in range(round(size * (1 - _SHARE_OF_COPIES)))]
        rows += [
            one | {"title": one["title"].lower(), "number": ""} for one in chance.choices(rows, k=size - len(rows))
        ]
        with tempfile.TemporaryDirectory() as scratch:
            table = pl.DataFrame(rows, dict.fromkeys(real[0], pl.String))
            table.with_columns(record_id=pl.format("R{}", pl.int_range(size))).write_csv(
                file := Path(scratch, "big.csv")
            )
            _, seconds, memory = _ours(file)
            theirs = f"{_theirs(file, python)[1]:.0f}" if size == _SIZES[0] else "not run"
        lines.append([f"{size:,}", f"{seconds:.0f}", f"{memory:.1f}", theirs])
    return markdown(["Simulated records", "Seconds", "Peak GB", "bib-dedupe's seconds"], lines)


def reports(folder: Path) -> str:
    """Each review is grouped by itself, with a model that was fitted to the others."""
    truth, pairs = truth_of(folder, REPORTS), labelled_pairs(folder)
    study_of, rows_of = {row: one["study"] for row, one in truth.items()}, defaultdict(list)
    for row in pl.read_csv(folder / REPORTS, infer_schema=False).iter_rows(named=True):
        rows_of[truth[row["record_id"]]["review"]].append(row)
    unaided, settled, asked = [], [], 0
    for review, rows in rows_of.items():
        model = fit_reports(pairs, without=[review])
        with tempfile.TemporaryDirectory() as space, patch("linkage.judge.judge.shipped_reports", return_value=model):
            linkage.match(pl.DataFrame(rows, dict.fromkeys(rows[0], pl.String)), workspace=space, no_registry=True)
            unaided += _trials(Workspace(space))
            while count := _answer_doubts(Workspace(space), study_of):
                asked += count
            settled += _trials(Workspace(space))
    further, lines = len(study_of) - len(set(study_of.values())), []
    for name, groups in {"Unaided": unaided, f"After right answers to {asked} doubtful pairs": settled}.items():
        right, wrong = joins(groups, study_of)
        lines.append([name, Share(right, further), f"{wrong} of {right + wrong}"])
    return markdown(["", f"Of {further} further reports, joined to their trial", "Wrong joins"], lines)


def _trials(workspace: Workspace) -> list[list[str]]:
    return [group for (group,) in run_query(workspace, "SELECT list(record_id) FROM links GROUP BY trial_group")[1]]


def _answer_doubts(workspace: Workspace, study_of: Mapping[str, str]) -> int:
    with reading(workspace) as results:
        finder, doubts = row_finder(results.records("list")), results.rows("FROM doubtful_pairs")
    for doubt in doubts:
        two = [finder.records[doubt[name] - 1] for name in ("row_number", "other_row_number")]
        action = Level(doubt["question"]).action(is_same=len({study_of[one.record_id] for one in two}) == 1)
        DecisionStore(workspace.decisions).add(
            make_ruling([ListRow("list", one, finder) for one in two], action, by="labels")
        )
    show_decisions(workspace, ["list"])
    return len(doubts)


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--bib-dedupe", "python", type=click.Path(exists=True, path_type=Path), help="A Python that has it.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/reviews.md", show_default=True)
def main(folder: Path, python: Path | None, page: Path) -> None:
    """Rewrite the page's figures from the labelled lists in FOLDER. Without --bib-dedupe, only those on reports."""
    tables = {"reports": reports(folder)}
    tables |= {"duplicates": duplicates(folder, python), "growth": growth(folder, python)} if python else {}
    page.write_text(with_tables(page.read_text("utf-8"), tables), "utf-8")


if __name__ == "__main__":
    main()
