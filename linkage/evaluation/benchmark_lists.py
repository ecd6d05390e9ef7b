"""The labelled lists that the shipped decision model learns from."""

from pathlib import Path

import polars as pl

from linkage.records.reader import read_list
from linkage.registry.reader import Registry
from linkage.scoring.lessons import Label
from linkage.scoring.matcher import with_spelling_corrected

MAIN_LIST = "trials"
# Institutions' lists are like the first. The others teach about hard titles and absent trials, and count for less.
WEIGHTS = {MAIN_LIST: 1.0, "publications": 0.5, "unregistered": 0.5}


def read_truth(path: Path) -> dict[str, dict[str, str]]:
    return {row["record_id"]: row for row in pl.read_csv(path, infer_schema=False).fill_null("").iter_rows(named=True)}


def labels_of(folder: Path, name: str, registry: Registry) -> list[Label]:
    """A row's trial is `registered_as`, whether or not the sample holds it."""
    truth = read_truth(folder / f"{name}.truth.csv")
    records = with_spelling_corrected(read_list(folder / f"{name}.csv").records, registry)
    rows = ((record, truth[record.record_id]) for record in records)
    return [
        Label(record, row["nct_id"] or None, row["registered_as"] or record.record_id, WEIGHTS[name], name == MAIN_LIST)
        for record, row in rows
    ]
