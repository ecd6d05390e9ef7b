"""Trains the model that tells whether two papers report one trial."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import click
import polars as pl
from sklearn.linear_model import LogisticRegression

from linkage.documents.record import Record
from linkage.judge.reports import Reports, ReportsModel, has_byline
from linkage.readers.lists import read_list
from linkage.storage.files import write_json
from scripts.measuring.benchmark_lists import PAPERS, is_for_testing, truth_of

REPORTS = "reviews/reports.csv"
_LABELS = ("source", "is_same")


def labelled_pairs(folder: Path) -> pl.DataFrame:
    """Each review's papers among themselves. They have no abstracts, so the tuning part of the papers is added."""
    sources, trial_of = defaultdict(list), {}
    truth = truth_of(folder, REPORTS)
    for record in read_list(folder / REPORTS).records:
        sources[truth[record.record_id]["review"]].append(record)
        trial_of[record.record_id] = truth[record.record_id]["study"]
    trials = {row: one["registered_as"] or row for row, one in truth_of(folder, PAPERS).items()}
    papers = [one for one in read_list(folder / PAPERS).records if not is_for_testing(trials[one.record_id])]
    tables = [_pairs(source, records, trial_of) for source, records in sources.items()]
    return pl.concat([*tables, _pairs(PAPERS, papers, trials)])


def _pairs(source: str, records: Sequence[Record], trial_of: Mapping[str, str]) -> pl.DataFrame:
    records = [one for one in records if has_byline(one.document)]
    reports, trials = Reports([one.document for one in records]), [trial_of[one.record_id] for one in records]
    pairs = reports.likely_pairs()
    is_same = pl.Series([trials[first] == trials[second] for first, second in pairs], dtype=pl.Boolean)
    return reports.evidence(pairs).with_columns(source=pl.lit(source), is_same=is_same)


def fit_reports(pairs: pl.DataFrame, without: Collection[str] = ()) -> ReportsModel:
    pairs = pairs.filter(~pl.col("source").is_in(list(without)))
    evidence = pairs.drop(_LABELS)
    fitted = LogisticRegression(max_iter=1_000).fit(evidence.to_numpy(), pairs["is_same"])
    weights = dict(zip(evidence.columns, fitted.coef_[0].round(3).tolist(), strict=True))
    return ReportsModel(weights, round(float(fitted.intercept_[0]), 3))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--output", type=click.Path(path_type=Path), required=True)
def main(folder: Path, output: Path) -> None:
    """Fit it to the labelled lists in FOLDER."""
    write_json(output, fit_reports(labelled_pairs(folder)))


if __name__ == "__main__":
    main()
