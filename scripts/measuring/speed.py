"""The speed benchmark: trial-link at full size, beside the stock method scaled up from a slice."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np
import polars as pl

from linkage.judge.evidence.transformers import Transformers
from linkage.models.runtime import Transformer
from linkage.models.spec import ModelSpec
from linkage.readers.lists import read_list
from linkage.registries.reader import Registry
from linkage.results.queries import run_query
from linkage.settings import DEFAULT_ENCODER, DEFAULT_PAIR_BASE, Models, cores
from linkage.storage.files import STAMP_NAME
from linkage.storage.workspace import Workspace
from scripts.measuring.accuracy_tables import markdown
from scripts.measuring.simulated_dump import grow, read_once, write_json_zip
from scripts.measuring.simulated_vectors import simulate_index

_CHANGED_SHARE, _NEW_SHARE = 0.009, 0.001
_TITLES_IN_SLICE = 512
_ROWS_IN_SLICE = 8
_STOCK_CANDIDATES = 10


class Timing(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


class Stock(NamedTuple):
    titles_per_second: float
    seconds_per_row: float
    tuned_titles_per_second: float
    mean_cosine: float


def run(*arguments: object, release: Path | None = None) -> Timing:
    """One command in a process of its own, as a scheduler would run it. `release` holds another copy of the package."""
    started, command = time.perf_counter(), [sys.executable, "-m", "linkage", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=release)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise click.ClickException(f"trial-link {arguments[0]} failed.")
    timing = Timing(time.perf_counter() - started, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6))
    click.echo(f"  {arguments[0]}: {timing}", err=True)
    return timing


def time_release(release: Path, folder: Path, whole: Path, tenth: Path) -> dict[str, Timing]:
    small, space = (("--workspace", folder / name) for name in ("earlier-small", "earlier"))
    run("match", "--input", tenth, "--aact", folder / "small-dump", *small, release=release)  # converts its models
    return {
        "ingest": run("ingest", "--aact", folder / "dump", *space, release=release),
        "match": run("match", "--input", whole, "--output", folder / "earlier.csv", *space, release=release),
    }


def time_stock(workspace: Path, list_file: Path, studies: int) -> Stock:
    from sentence_transformers import CrossEncoder, SentenceTransformer

    with Registry(Workspace(workspace)) as registry:
        drawn = registry.query(
            "SELECT search_title FROM profiles WHERE search_title IS NOT NULL ORDER BY md5(nct_id) LIMIT 2000"
        )
        criteria = registry.query(
            "SELECT criteria FROM studies WHERE criteria IS NOT NULL ORDER BY md5(nct_id) LIMIT 100"
        )[0].to_pylist()
    titles, records = drawn[0].to_pylist(), read_list(list_file).records
    encoder, reranker = (
        SentenceTransformer(DEFAULT_ENCODER, device="cpu"),
        CrossEncoder(DEFAULT_PAIR_BASE, device="cpu"),
    )
    tuned = Transformer(ModelSpec(DEFAULT_ENCODER, "encoder"))
    encoder.encode(titles[:8]), tuned.run(titles[:8])
    vectors, stock_seconds = _timed(lambda: encoder.encode(titles[:_TITLES_IN_SLICE]))
    tuned_vectors, tuned_seconds = _timed(lambda: tuned.run(titles, 16))

    trials = [record.document for record in records[:: max(1, len(records) // _ROWS_IN_SLICE)]][:_ROWS_IN_SLICE]
    pairs = [
        (f"{trial.title} {trial.criteria}", f"{titles[at % len(titles)]} {criteria[at % len(criteria)]}")
        for number, trial in enumerate(trials)
        for at in range(number * _STOCK_CANDIDATES, (number + 1) * _STOCK_CANDIDATES)
    ]
    queries, query_seconds = _timed(lambda: encoder.encode([trial.title for trial in trials]))
    tenth = np.resize(vectors, (studies // 10, vectors.shape[1]))
    _, search_seconds = _timed(lambda: np.argpartition(-(queries @ tenth.T), _STOCK_CANDIDATES))
    _, rerank_seconds = _timed(lambda: reranker.predict(pairs))
    return Stock(
        len(vectors) / stock_seconds,
        (query_seconds + 10 * search_seconds + rerank_seconds) / len(trials),
        len(titles) / tuned_seconds,
        float((vectors * tuned_vectors[: len(vectors)]).sum(1).mean()),
    )


def _timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.perf_counter()
    return work(), time.perf_counter() - started


def _write_list(sources: tuple[Path, ...], rows: int, folder: Path) -> tuple[Path, Path]:
    """The whole list, and every tenth row. No row repeats, since repeated text would be scored only once."""
    frame = pl.concat([pl.read_csv(source, infer_schema=False) for source in sources], how="diagonal").head(rows)
    if frame.height < rows:
        raise click.ClickException(f"The lists hold {frame.height:,} rows. Give more with --list, or lower --rows.")
    frame.write_csv(folder / "list.csv")
    frame.gather_every(10).write_csv(folder / "tenth.csv")
    return folder / "list.csv", folder / "tenth.csv"


@click.command()
@click.argument("dump", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--list", "lists", type=click.Path(exists=True, path_type=Path), multiple=True, required=True, help="CSV."
)
@click.option(
    "--folder", type=click.Path(path_type=Path), required=True, help="For about 25 GB. Dumps in it are reused."
)
@click.option("--studies", default=607_168, show_default=True)
@click.option("--rows", default=2_000, show_default=True)
@click.option(
    "--earlier",
    type=click.Path(exists=True, path_type=Path),
    help="Time an earlier release too: a folder made by pip install --no-deps --target.",
)
@click.option("--index", "with_index", is_flag=True, help="Then add a full semantic index, of simulated vectors.")
def main(
    dump: Path, lists: tuple[Path, ...], folder: Path, studies: int, rows: int, earlier: Path | None, with_index: bool
) -> None:
    """Grow DUMP with simulated studies, link the lists' first rows to it, and print the timings as Markdown."""
    folder = folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    for name in ("small", "nightly", "afresh", "from-json", "earlier", "earlier-small"):
        if (folder / name / STAMP_NAME).exists():
            shutil.rmtree(folder / name)
    whole, tenth = _write_list(lists, rows, folder)
    for name, size, changed in (
        ("dump", studies, 0),
        ("next-dump", round(studies * (1 + _NEW_SHARE)), _CHANGED_SHARE),
        ("small-dump", studies // 10, 0),
    ):
        if not (folder / name).exists():
            grow(dump, folder / name, size, changed)
    click.echo(f"Models: {Transformers(Models(), None).identity}", err=True)  # converts them once, outside the timings
    space = ("--workspace", folder / "nightly")

    def match(source: Path, output: str, *more: object) -> Timing:
        return run("match", "--input", source, "--output", folder / f"{output}.csv", *more)

    times = {"small ingest": run("ingest", "--aact", folder / "small-dump", "--workspace", folder / "small")}
    times["ingest"] = run("ingest", "--aact", folder / "dump", *space)
    times["tenth"] = match(tenth, "tenth-links", *space)
    (folder / "nightly" / "score-cache.sqlite").unlink()
    times["match"] = match(whole, "first", *space)
    before = time_release(earlier, folder, whole, tenth) if earlier else {}
    times["quiet"] = match(whole, "quiet", "--aact", folder / "dump", *space)
    times["night"] = match(whole, "night", "--aact", folder / "next-dump", *space)
    times["help"], times["sql"] = run("--help"), run("sql", "SELECT decision, count(*) FROM links GROUP BY 1", *space)
    stock = time_stock(folder / "nightly", whole, studies)
    click.echo(f"  {stock}", err=True)
    Workspace(folder / "afresh", create=True)
    for name in ("score-cache.sqlite", "registry.duckdb"):
        shutil.copy(folder / "nightly" / name, folder / "afresh")
    times["afresh"] = match(whole, "afresh-links", "--workspace", folder / "afresh")
    times["limit"] = Timing(_timed(lambda: read_once(folder / "dump"))[1], 0)
    if not (folder / "studies.zip").exists():
        write_json_zip(folder / "nightly" / "registry.duckdb", folder / "studies.zip")
    times["json"] = run("ingest", "--registry", folder / "studies.zip", "--workspace", folder / "from-json")
    click.echo(_table(times, stock, folder, studies, rows))
    if before:
        click.echo(f"\n{_beside(times, before)}")
    if with_index:
        simulate_index(Workspace(folder / "nightly"))
        click.echo(f"\nA night with a full index: {match(whole, 'indexed', '--aact', folder / 'dump', *space)}")


def _beside(times: dict[str, Timing], before: dict[str, Timing]) -> str:
    lines = ([name, times[name], old, f"{old.seconds / times[name].seconds:.2f}"] for name, old in before.items())
    return markdown(["", "Now", "The earlier release", "Times as fast"], lines)


def _table(times: dict[str, Timing], stock: Stock, folder: Path, studies: int, rows: int) -> str:
    took = {name: timing.seconds for name, timing in times.items()}
    night, afresh = (pl.read_csv(folder / f"{name}.csv", infer_schema=False) for name in ("night", "afresh-links"))
    equal = (night["decision"] == afresh["decision"]) & night["nct_id"].eq_missing(afresh["nct_id"])
    same = (folder / "first.csv").read_bytes() == (folder / "quiet.csv").read_bytes()
    ((rescored,),) = run_query(Workspace(folder / "nightly"), "SELECT arg_max(records_scored, run_id) FROM runs")[1]
    first, stock_match = took["ingest"] + took["match"], rows * stock.seconds_per_row
    stock_first, tuned = studies / stock.titles_per_second + stock_match, stock.tuned_titles_per_second
    beside_stock = [
        (
            "From the dump to the first links",
            f"{first / 60:.1f} min",
            f"{stock_first / 3600:.1f} h",
            stock_first / first,
        ),
        (
            "Matching, once the registry is in",
            f"{rows / took['match']:.1f} rows/s",
            f"{1 / stock.seconds_per_row:.2f} rows/s",
            stock_match / took["match"],
        ),
        (
            "MPNet encoding, on a slice",
            f"{tuned:.0f} titles/s, mean cosine {stock.mean_cosine:.3f}",
            f"{stock.titles_per_second:.0f} titles/s",
            tuned / stock.titles_per_second,
        ),
    ]
    alone = {
        "Ingest from flat files": f"{took['ingest'] / 60:.1f} min",
        "Its limit: DuckDB reading the same files once": f"{took['limit']:.0f} s",
        "Ingest from a zip of JSON": f"{took['json'] / 60:.1f} min",
        "A night when 1% of studies changed": (
            f"{took['night']:.0f} s, {took['night'] / first:.2f} of the first day; {rescored:,} rows scored"
        ),
        "Its decisions that equal those of scoring every row afresh": f"{equal.sum():,} of {rows:,}",
        "A night when nothing changed": f"{took['quiet']:.1f} s, {'the same' if same else 'different'} output",
        "`--help`, and a simple `sql` query": f"{took['help']:.1f} s and {took['sql']:.1f} s",
        "Peak memory": f"{max(timing.gigabytes for timing in times.values()):.1f} GB",
        "Ten times the rows": f"{took['match'] / took['tenth']:.1f} times the time to match",
        "Ten times the studies": f"{took['ingest'] / took['small ingest']:.1f} times the time to ingest",
    }
    lines = [(*line, f"{ratio:.1f}") for *line, ratio in beside_stock] + [(*two, "", "") for two in alone.items()]
    heading = f"{studies:,} studies (simulated beyond those of the given dump), {rows:,} rows, {cores()} cores.\n\n"
    return heading + markdown(["Figure", "trial-link, measured whole", "Stock, scaled up", "Ratio"], lines)


if __name__ == "__main__":
    main()
