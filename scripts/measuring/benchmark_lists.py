"""The labelled lists, each split by trial into a part for tuning and a part for testing."""

from pathlib import Path

import polars as pl

from linkage.readers.lists import read_list
from linkage.readers.spelling import correct_spelling
from linkage.registries.reader import Registry
from linkage.text.normalise import digest_number
from linkage.training.examples import Example

MAIN_LIST = "trials.csv"
# Institutions' lists are like the first. The others teach about hard titles and absent trials, and count for less.
WEIGHTS = {MAIN_LIST: 1.0, "publications.csv": 0.5, "unregistered.csv": 0.5}
# These hold the main list's rows again, with NCT IDs.
EXPORT, IDS = "export.txt", "ids.csv"
PAPERS = "papers.csv"
_TENTHS_FOR_TESTING = 3


def is_for_testing(group: str) -> bool:
    return digest_number("test", group) % 10 < _TENTHS_FOR_TESTING


def read_truth(path: Path) -> dict[str, dict[str, str]]:
    return {row["record_id"]: row for row in pl.read_csv(path, infer_schema=False).fill_null("").iter_rows(named=True)}


def truth_of(folder: Path, name: str) -> dict[str, dict[str, str]]:
    return read_truth((folder / name).with_suffix(".truth.csv"))


def examples_of(folder: Path, name: str, registry: Registry, *, for_testing: bool) -> list[Example]:
    """A row's trial is `registered_as`, whether or not the sample holds it."""
    answers, trials = truth_of(folder, name), truth_of(folder, MAIN_LIST if name in (EXPORT, IDS) else name)
    examples = [
        Example(
            record,
            answers[record.record_id]["nct_id"] or None,
            trials[record.record_id]["registered_as"] or record.record_id,
            WEIGHTS.get(name, 1.0),
        )
        for record in correct_spelling(read_list(folder / name), registry.spellings()).records
    ]
    return [one for one in examples if is_for_testing(one.group) == for_testing]


def answers_in(folder: Path) -> set[str]:
    """Every study that a labelled list is about."""
    rows = [row for path in folder.glob("*.truth.csv") for row in read_truth(path).values()]
    return {row.get(column, "") for row in rows for column in ("nct_id", "registered_as", "parent_nct_id")}
