"""Simulated lists of real centres' studies, and a copy of the registry that lacks the titles that they use."""

import random
import re
import tomllib
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile

import polars as pl
from rapidfuzz import fuzz, process

from linkage.text.normalise import fold

CENTRES = tomllib.loads(Path(__file__).with_name("centres.toml").read_text("utf-8"))
_ROWS = 300
_WITHOUT_ID, _WRONG_ID, _UNREGISTERED = 1 / 3, 0.1, 0.15
_OPEN = ("RECRUITING", "NOT_YET_RECRUITING", "ENROLLING_BY_INVITATION", "AVAILABLE")


class Centre(NamedTuple):
    """`rows` has record_id, title, nct_id as the list gives it, and the right `answer`."""

    rows: pl.DataFrame
    missing: set[str]


def simulate(whole_records: Path, dump: Path) -> dict[str, Centre]:
    """Writes the registry's copy to `dump`. A wrong ID names the centre's own study with the nearest title."""
    with ZipFile(whole_records) as archive:
        archive.extractall(dump)
    studies, sites = (
        pl.read_csv(dump / f"{name}.txt", separator="|", infer_schema=False) for name in ("studies", "facilities")
    )
    addresses = sites.select("nct_id", pl.concat_str("name", "city", separator=", ", ignore_nulls=True))
    distinct = addresses["name"].unique()
    titles = {n: (brief, full) for n, brief, full in studies.select("nct_id", "brief_title", "official_title").rows()}
    usable = {n for n, (brief, full) in titles.items() if brief and full and fold(brief) != fold(full)}
    removed = {n for n in usable if random.Random(n).random() < _UNREGISTERED}
    at_centre, drawn = {}, {}
    for name, pattern in (CENTRES["tuning"] | CENTRES["testing"]).items():
        own = [address for address in distinct if re.search(pattern, address, re.IGNORECASE)]
        at_centre[name] = set(addresses.filter(pl.col("name").is_in(own))["nct_id"])
        choices = sorted(at_centre[name] & usable)
        drawn[name] = random.Random(name).sample(choices, min(_ROWS, len(choices) // 2))
    listed = {n for some in drawn.values() for n in some}
    removed &= listed
    kept = studies.filter(~pl.col("nct_id").is_in(removed))
    blanked = kept.with_columns(pl.when(~pl.col("nct_id").is_in(listed)).then("official_title"))
    blanked.write_csv(dump / "studies.txt", separator="|")
    still_open = set(kept.filter(pl.col("overall_status").is_in(_OPEN))["nct_id"])

    def row(name: str, nct_id: str) -> dict[str, str | None]:
        chance, title = random.Random(name + nct_id).random(), titles[nct_id][1]
        declared = None if chance < _WITHOUT_ID else nct_id
        if chance > 1 - _WRONG_ID:
            others = {n: titles[n][0] for n in sorted(at_centre[name] - removed - {nct_id})}
            declared = process.extractOne(title, others, scorer=fuzz.token_sort_ratio)[2]
        return {"title": title, "nct_id": declared, "answer": None if nct_id in removed else nct_id}

    return {
        name: Centre(
            pl.DataFrame([row(name, n) for n in some]).with_row_index("record_id", 1).cast(pl.String),
            (at_centre[name] & still_open) - set(some),
        )
        for name, some in drawn.items()
    }
