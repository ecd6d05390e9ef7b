"""What the institution's evidence is worth, through `match`, for docs/institution.md."""

import shutil
from pathlib import Path
from zipfile import ZipFile

import click
import polars as pl

import linkage
from linkage.evaluation.metrics import Share
from linkage.results.queries import run_query
from linkage.storage.workspace import Workspace
from scripts.measuring.accuracy_tables import markdown, with_tables
from scripts.measuring.benchmark_lists import read_truth
from scripts.measuring.simulated_centres import CENTRES, simulate

_IS_LINKED, _IN_REVIEW = pl.col("decision") == "linked", pl.col("decision") == "review"
_IS_RIGHT = pl.col("nct_id").eq_missing(pl.col("answer"))
_HEADERS = ["Rows", "Institution", "In review", "Precision", "Recall", "Answers called no match"]


def _both_ways(rows: pl.DataFrame, name: str, dump: Path, workspace: Path) -> pl.DataFrame:
    """The links without the institution and with it, beside each row's `answer` and the ID that it `gave`."""
    truth = rows.select("answer", gave=pl.col("nct_id") if "nct_id" in rows else pl.lit(None, pl.String))
    runs = []
    for learn in (False, True):
        result = linkage.match(rows.drop("answer"), aact=dump, workspace=workspace, list_name=name, learn_site=learn)
        runs.append(result.links.select("decision", "nct_id", learnt=pl.lit(learn)).hstack(truth))
    return pl.concat(runs)


def _share(table: pl.DataFrame, among: pl.Expr, hit: pl.Expr) -> Share:
    return Share(table.filter(among & hit).height, table.filter(among).height)


def _lines(label: str, links: pl.DataFrame) -> list[list[object]]:
    has_answer = pl.col("answer").is_not_null()
    return [
        [
            f"{label} ({run.height:,})",
            "used" if learnt else "not used",
            run.filter(_IN_REVIEW).height,
            _share(run, _IS_LINKED, _IS_RIGHT),
            _share(run, has_answer, _IS_RIGHT),
            run.filter(has_answer & (pl.col("decision") == "no_match")).height,
        ]
        for learnt in (False, True)
        for run in [links.filter(learnt=learnt)]
    ]


def simulated(bench: Path, folder: Path, part: str) -> dict[str, str]:
    dump, workspace = folder / "whole-dump", folder / "whole"
    centres = simulate(bench / "aact_whole_records.zip", dump)
    runs, missing = [], []
    for name in CENTRES[part]:
        rows, lacking = centres[name]
        runs.append(_both_ways(rows, name, dump, workspace))
        found = run_query(Workspace(workspace), "SELECT nct_id, record_in_review FROM missing_trials", name)[1]
        listed, sure = {nct_id for nct_id, _ in found}, {nct_id for nct_id, record in found if not record}
        shares = (
            Share(len(some & lacking), len(whole))
            for some, whole in ((listed, lacking), (listed, listed), (sure, sure))
        )
        missing.append([name, len(lacking), *(f"{one.value or 0:.2f}" for one in shares)])
    links, gave = pl.concat(runs), pl.col("gave")
    kinds = {"No ID": gave.is_null(), "A right ID": gave == pl.col("answer")}
    kinds["A wrong ID"] = gave.is_not_null() & gave.ne_missing(pl.col("answer")) & gave.is_in(_ids_in(dump))
    lines = [line for label, test in kinds.items() for line in _lines(label, links.filter(test))]
    return {
        "simulated": markdown(_HEADERS, lines),
        "missing": markdown(["Centre", "Missing", "Recall", "Precision", "Without those in review"], missing),
    }


def _ids_in(dump: Path) -> list[str]:
    return pl.read_csv(dump / "studies.txt", separator="|", infer_schema=False)["nct_id"].to_list()


def real(bench: Path, folder: Path) -> dict[str, str]:
    dump = folder / "sample-dump"
    if not dump.exists():
        with ZipFile(bench / "aact_sample.zip") as archive:
            archive.extractall(dump)
        shutil.copy(bench / "centre/facility_investigators.txt", dump)
    lines = []
    for name in ("centre/list.csv", "trials.csv"):
        truth, rows = (
            read_truth((bench / name).with_suffix(".truth.csv")),
            pl.read_csv(bench / name, infer_schema=False),
        )
        answers = pl.Series("answer", [truth[record_id]["nct_id"] or None for record_id in rows["record_id"]])
        lines += _lines(f"`{name}`", _both_ways(rows.with_columns(answers), name, dump, folder / "sample"))
    return {"real": markdown(_HEADERS, lines)}


@click.command()
@click.argument("bench", type=click.Path(exists=True, path_type=Path))
@click.option("--folder", type=click.Path(path_type=Path), required=True, help="For the registries. It can be reused.")
@click.option("--page", type=click.Path(exists=True, path_type=Path), help="Write the figures into this page.")
@click.option("--part", type=click.Choice(list(CENTRES)), default="testing", show_default=True)
def main(bench: Path, folder: Path, page: Path | None, part: str) -> None:
    """Match centres' lists with the institution's evidence and without it."""
    tables = simulated(bench, folder, part) | real(bench, folder)
    if page:
        page.write_text(with_tables(page.read_text("utf-8"), tables), "utf-8")
    click.echo("\n\n".join(tables.values()))


if __name__ == "__main__":
    main()
