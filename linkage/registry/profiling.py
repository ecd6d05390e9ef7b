"""Studies' profiles, with what the search tables are made from."""

import polars as pl
import pyarrow

from linkage.profiles.items import ITEM, Items
from linkage.profiles.reading import read_profiles
from linkage.registry.study import WITHHELD
from linkage.registry.synonyms import synonym_votes
from linkage.text.identifiers import identifier_keys
from linkage.text.normalise import clean, digest_number, fold

COLUMNS = """nct_id content_hash brief_title official_title acronym identifiers publications conditions keywords
    interventions other_names sponsor source collaborators phase start_date enrollment""".split()
_VOTES = pyarrow.list_(
    pyarrow.struct({"name": pyarrow.string(), "drug": pyarrow.string(), "weight": pyarrow.float64()})
)


def study_fields(studies: pl.DataFrame) -> pl.DataFrame:
    """From the columns of `Study` to those that `read_profiles` takes."""
    titles = Items.of(studies.select(pl.concat_list("brief_title", "official_title")).to_series())
    keys = Items.of(studies["identifiers"]).flat_map(identifier_keys) | Items.of(studies["publications"])
    return studies.select(
        "acronym",
        "conditions",
        "keywords",
        "start_date",
        "enrollment",
        titles=titles.where(~ITEM.str.to_lowercase().str.starts_with(WITHHELD)).map(clean).sets(),
        keys=keys.sets(),
        treatments="interventions",
        aliases=pl.col("other_names").list.eval(pl.element().struct["name"]),
        sponsors=pl.concat_list("sponsor", "source", "collaborators"),
        phases=pl.col("phase").str.extract_all(r"\d"),
    )


def stored_profiles(studies: pl.DataFrame) -> pl.DataFrame:
    fields = study_fields(studies)
    profiles = read_profiles(fields)
    search_titles = [title and fold(title) for title in fields["titles"].list.first()]
    title_terms = Items.of(profiles["title_stems"]).select(ITEM.str.split(" ")) | Items.of(profiles["acronym_stems"])
    texts = fields.select(pl.concat_list("conditions", "keywords", "treatments", "aliases")).to_series()
    spellings = (Items.of(profiles["titles"]) | Items.of(texts).map(fold)).matches(r"[^\W_]+").keep(str.isalpha)
    named = studies.select(fields["titles"], "interventions", "other_names")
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
