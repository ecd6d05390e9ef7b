"""Studies' profiles, with what the search tables are made from."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import duckdb
import polars as pl
import pyarrow

from linkage.profiles.items import ITEM, Items
from linkage.profiles.reading import FIELDS, read_profiles, titles_in
from linkage.progress import one_ahead
from linkage.registries.synonyms import synonym_votes
from linkage.storage.database import Connection, from_parquet, sql
from linkage.text.normalise import digest_number, fold

_COLUMNS = ("nct_id", *FIELDS)
_VOTES = pyarrow.list_(
    pyarrow.struct({"name": pyarrow.string(), "drug": pyarrow.string(), "weight": pyarrow.float64()})
)


def create_table(connection: Connection) -> None:
    connection.register("no_profiles", stored_profiles(pl.DataFrame(to_read(connection, "studies").limit(0))))
    connection.execute("CREATE TABLE profiles AS FROM no_profiles")


def to_read(connection: Connection, studies: str) -> duckdb.DuckDBPyRelation:
    documents = f"WITH studies AS (FROM {studies}) {sql('registry/documents')}"
    return connection.sql(f"SELECT {', '.join(_COLUMNS)} FROM ({documents})")


def add_profiles(
    connection: Connection, folder: Path, batches: Iterable[Any], advance: Callable[[int], object] = int
) -> None:
    """Python reads one batch while DuckDB makes the next. Files hold the profiles until the connection is free."""

    files: list[Path] = []
    for profiles in one_ahead(lambda batch: stored_profiles(pl.DataFrame(batch)), batches):
        files.append(folder / f"profiles-{len(files)}.parquet")
        profiles.write_parquet(files[-1], compression="lz4")
        advance(len(profiles))
    if files:
        connection.execute(f"INSERT INTO profiles BY NAME {from_parquet(*files)}")


def stored_profiles(studies: pl.DataFrame) -> pl.DataFrame:
    profiles, titles = read_profiles(studies), titles_in(studies).lists()
    search_titles = [title and fold(title) for title in titles.list.last()]  # the brief one
    title_terms = Items.of(profiles["title_stems"]).select(ITEM.str.split(" ")) | Items.of(profiles["acronym_stems"])
    aliases = pl.col("other_names").list.eval(pl.element().struct["name"])
    texts = studies.select(pl.concat_list("conditions", "keywords", "interventions", aliases)).to_series()
    spellings = (Items.of(profiles["titles"]) | Items.of(texts).map(fold)).matches(r"[^\W_]+").keep(str.isalpha)
    named = studies.select(titles.alias("titles"), "interventions", "other_names")
    return profiles.with_columns(
        studies["nct_id"],
        search_title=pl.Series(search_titles, dtype=pl.String),
        title_key=pl.Series([digest_number(title) if title else None for title in search_titles], dtype=pl.Int64),
        title_terms=title_terms.sets(),
        spellings=spellings.sets(),
        synonyms=pl.Series(pyarrow.array([synonym_votes(*study) for study in named.iter_rows()], _VOTES)),
    )
