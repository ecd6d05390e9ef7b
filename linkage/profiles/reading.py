"""Reading trials into profiles. A profile depends on its own trial alone, so a study's is made once and stored."""

from functools import lru_cache, reduce
from operator import or_

import polars as pl

from linkage.profiles import trial_names
from linkage.profiles.facets import FACETS, PART, part_labels
from linkage.profiles.items import ITEM, Items
from linkage.text.glossary import SHORT_FORM, shipped_glossary
from linkage.text.identifiers import codes_in, squeeze
from linkage.text.normalise import fold
from linkage.text.words import stem, stems, words

_TEXTS = pl.List(pl.String)
# What a record or a study hands in. `keys` are identifiers, and `aliases` other names of the treatments.
FIELDS = pl.Schema(
    dict.fromkeys(("titles", "keys", "conditions", "treatments", "aliases", "keywords", "sponsors"), _TEXTS)
    | {"acronym": pl.String, "phases": _TEXTS, "start_date": pl.Date, "enrollment": pl.Int32}
)
_LONGEST_TITLE = 1_000
_HAS_NUMBER = r"\d.*\d.*\d"
# Words that many organisations' names have.
_ORGANISATION_WORDS = frozenset(
    stems(
        """university universitaire universitario hospital hopital medical medicine center centre institute institut
        national cancer health research foundation inc ltd limited llc gmbh ag sa co corp corporation company group
        pharma pharmaceuticals therapeutics international school college department clinic clinical development
        science sciences trust nhs comprehensive general dr md phd prof"""
    )
)


def read_profiles(fields: pl.DataFrame) -> pl.DataFrame:
    """One row for each row of `fields`, whose columns are FIELDS."""
    typed = Items.of(fields["titles"]).select(ITEM.str.head(_LONGEST_TITLE))
    title_stems = Items.of(typed.values).map(fold).stems().lists().list.join(" ")
    typed, stemmed = typed.where(title_stems != ""), typed.select(title_stems)
    folded, acronym, shortened = typed.map(fold), Items.of(fields["acronym"]), _shortened(stemmed)
    listed = {
        name: Items.of(fields[name]).map(fold).stems().sets()
        for name in ("conditions", "treatments", "aliases", "keywords")
    }
    return fields.select("keys", "phases", "start_date", "enrollment", pl.col("acronym").fill_null("")).with_columns(
        titles=folded.lists(),
        title_stems=stemmed.lists(),
        acronym_stems=acronym.flat_map(acronym_words).map(stem).sets(),
        abbreviations=typed.where(ITEM.str.contains("[a-z]")).matches(SHORT_FORM).sets(),
        shortened=shortened.map(stem).sets(),
        names=_names(typed, shortened).sets(),
        title_keys=(typed | acronym).where(ITEM.str.contains(_HAS_NUMBER)).flat_map(codes_in).sets(),
        facets=reduce(or_, (folded.matches(facet.pattern).flat_map(facet.tags) for facet in FACETS.values())).sets(),
        parts=folded.matches(PART).flat_map(part_labels).sets(),
        sponsors=Items.of(fields["sponsors"]).map(_telling_words).sets(),
        **listed,
    )


def acronym_words(acronym: str) -> set[str]:
    return set(words(acronym)) | ({squeeze(acronym).lower()} - {""})


def _shortened(stemmed: Items) -> Items:
    """The usual abbreviations of the phrases in each title."""
    short_of = {f" {phrase} ": short.lower() for phrase, short in shipped_glossary().short_of.items()}
    found = stemmed.select((" " + ITEM + " ").str.extract_many(list(short_of), overlapping=True))
    return found.map(short_of.__getitem__)


def _names(typed: Items, shortened: Items) -> Items:
    """What stands where titles put their names, unless it abbreviates a phrase of the title."""
    found = reduce(or_, (typed.matches(place).flat_map(place.findall) for place in trial_names.PLACES))
    names = found.keep(trial_names.could_be_name)
    lower = ITEM.str.to_lowercase()
    return Items(
        names.frame.join(
            shortened.frame, left_on=["row", lower], right_on=["row", "item"], how="anti", maintain_order="left"
        ),
        names.height,
    )


@lru_cache(maxsize=200_000)
def _telling_words(sponsor: str) -> str:
    return " ".join(term for term in stems(sponsor) if term not in _ORGANISATION_WORDS) or fold(sponsor)
