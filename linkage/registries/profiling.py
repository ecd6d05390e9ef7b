"""Studies' profiles, with what the search tables are made from."""

import polars as pl
import pyarrow

from linkage.profiles.items import ITEM, Items
from linkage.profiles.reading import FIELDS, read_profiles, titles_in
from linkage.registries.synonyms import synonym_votes
from linkage.text.normalise import digest_number, fold

COLUMNS = ("nct_id", "content_hash", *FIELDS)
_VOTES = pyarrow.list_(
    pyarrow.struct({"name": pyarrow.string(), "drug": pyarrow.string(), "weight": pyarrow.float64()})
)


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
        studies["content_hash"],
        search_title=pl.Series(search_titles, dtype=pl.String),
        title_key=pl.Series([digest_number(title) if title else None for title in search_titles], dtype=pl.Int64),
        title_terms=title_terms.sets(),
        sponsor_stems=Items.of(studies["sponsor"]).map(fold).stems().sets(),
        spellings=spellings.sets(),
        synonyms=pl.Series(pyarrow.array([synonym_votes(*study) for study in named.iter_rows()], _VOTES)),
    )
