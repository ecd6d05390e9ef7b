"""How well rows are grouped into trials, through `match`, for docs/grouping.md."""

import random
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import combinations
from pathlib import Path

import click
import polars as pl

import linkage
from linkage.documents.numbers import numbers_in
from linkage.evaluation.metrics import Share
from linkage.registries.build import open_registry
from linkage.results.queries import run_query
from linkage.storage.workspace import Workspace
from scripts.measuring.accuracy_tables import markdown, with_tables
from scripts.measuring.benchmark_lists import MAIN_LIST, PAPERS, is_for_testing, truth_of

_REGISTRATIONS = "registrations.csv"
_OTHERS = (MAIN_LIST, "publications.csv", PAPERS)
_HEADERS = ["Rows", "Registry", "True pairs", "Precision", "Recall", "Recall with review", "Pairs to review"]
_SIZES = (1_000, 10_000, 20_000)
Pair = frozenset[str]


@contextmanager
def _new_workspace(sample: Workspace | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        space = Workspace(folder, create=True)
        if sample:
            shutil.copy(sample.registry, space.registry)
        if sample and sample.score_cache.exists():
            shutil.copy(sample.score_cache, space.score_cache)
        yield space.folder


def pairs_of(group_of: Mapping[str, str]) -> set[Pair]:
    groups = defaultdict(list)
    for row, group in group_of.items():
        groups[group].append(row)
    return {frozenset(two) for rows in groups.values() for two in combinations(rows, 2)}


def grouped(lists: Mapping[str, pl.DataFrame], sample: Workspace | None) -> tuple[set[Pair], set[Pair], int]:
    """The pairs that are joined, those that would be if a person said "same" to every doubt, and the doubts."""
    with _new_workspace(sample) as folder:
        for name, rows in lists.items():
            linkage.match(rows, workspace=folder, list_name=name, no_registry=True, learn_site=False)
        group_of = dict(run_query(Workspace(folder), "SELECT record_id, trial_group FROM links")[1])
        doubts = run_query(Workspace(folder), "SELECT trial_group, other_trial_group FROM doubtful_pairs")[1]
    rows_of = defaultdict(list)
    for row, group in group_of.items():
        rows_of[group].append(row)
    return (
        pairs_of(group_of),
        {frozenset((a, b)) for x, y in doubts for a in rows_of[x] for b in rows_of[y]},
        len(doubts),
    )


def _figures(true: set[Pair], joined: set[Pair], offered: set[Pair]) -> list[object]:
    found = len(true & joined)
    return [
        len(true),
        Share(found, len(joined)),
        Share(found, len(true)),
        Share(len(true & (joined | offered)), len(true)),
    ]


def accuracy(folder: Path, sample: Workspace) -> str:
    def is_copy(pair: Pair) -> bool:
        first, second = map(numbers_in, pair)
        return bool(first) and first == second

    registrations = {"registrations": pl.read_csv(folder / _REGISTRATIONS, infer_schema=False)}
    same = pairs_of({row: truth["trial"] for row, truth in truth_of(folder, _REGISTRATIONS).items()})
    trial_of = {row: truth["registered_as"] or row for name in _OTHERS for row, truth in truth_of(folder, name).items()}
    trial_of = {row: trial for row, trial in trial_of.items() if is_for_testing(trial)}
    is_tested = pl.col("record_id").is_in(list(trial_of))
    others = {name: pl.read_csv(folder / name, infer_schema=False).filter(is_tested) for name in _OTHERS}
    lines = []
    for registry in (sample, None):
        used = "yes" if registry else "none"
        joined, offered, doubts = grouped(registrations, registry)
        lines.append([f"`{_REGISTRATIONS}`", used, *_figures(same, joined, offered), doubts])
        apart = ({pair for pair in pairs if not is_copy(pair)} for pairs in (same, joined, offered))
        lines.append(["Its pairs with different numbers", used, *_figures(*apart), doubts])
        joined, offered, doubts = grouped(others, registry)
        lines.append(["Trials and papers, no numbers", used, *_figures(pairs_of(trial_of), joined, offered), doubts])
    return markdown(_HEADERS, lines)


def times(sample: Workspace) -> str:
    """A tenth of the rows are a second wording of another. With no registry, none is spared by a link."""
    with open_registry(sample) as registry:
        query = "SELECT brief_title, official_title, sponsor FROM studies WHERE brief_title <> official_title"
        studies = pl.DataFrame(registry.query(f"{query} ORDER BY nct_id")).rows()
    lines = []
    for size in _SIZES:
        drawn = random.Random(0).sample(studies, size - size // 10)
        rows = [one[1:] for one in drawn] + [one[::2] for one in drawn[: size // 10]]
        lines.append([f"{size:,}", _seconds(rows), _seconds([(rows[0][0], sponsor) for _, sponsor in rows])])
    return markdown(["Rows", "Seconds", "If all have one title"], lines)


def _seconds(rows: Sequence[tuple[str, ...]]) -> str:
    with _new_workspace(None) as folder:
        began = time.perf_counter()
        linkage.match(pl.DataFrame(rows, ["title", "sponsor"], orient="row"), workspace=folder, no_registry=True)
        return f"{time.perf_counter() - began:.1f}"


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--workspace", type=click.Path(exists=True, path_type=Path), required=True, help="With the registry.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), default="docs/grouping.md", show_default=True)
def main(folder: Path, workspace: Path, page: Path) -> None:
    """Rewrite the page's figures from the labelled lists in FOLDER."""
    sample = Workspace(workspace)
    open_registry(sample).close()
    tables = {"accuracy": accuracy(folder, sample), "times": times(sample)}
    page.write_text(with_tables(page.read_text("utf-8"), tables), "utf-8")


if __name__ == "__main__":
    main()
