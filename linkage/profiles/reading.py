"""Reading documents into profiles. Each depends on its own document alone, so a study's is made once and stored."""

from collections.abc import Sequence
from functools import lru_cache, reduce
from operator import or_

import msgspec
import polars as pl

from linkage.documents.document import WITHHELD, Document
from linkage.documents.facets import FACETS, PART, part_labels
from linkage.profiles import trial_names
from linkage.profiles.items import ITEM, Items
from linkage.profiles.word_vectors import packed, shipped_vectors
from linkage.text.abstracts import LONGEST_ABSTRACT
from linkage.text.glossary import SHORT_FORM, shipped_glossary
from linkage.text.identifiers import codes_in, identifier_keys, squeeze
from linkage.text.normalise import clean, fold
from linkage.text.shorthand import shipped_shorthand
from linkage.text.vocabulary import FILLER_IN_SPONSORS
from linkage.text.words import stem, stems, words

_TEXTS = pl.List(pl.String)
_OTHER_NAMES = pl.List(pl.Struct({"intervention": pl.String, "name": pl.String}))
# The fields of a document that are read.
FIELDS = pl.Schema(
    dict.fromkeys(("title", "short_title", "spelt_out", "acronym", "sponsor", "phase", "abstract"), pl.String)
    | dict.fromkeys(("other_titles", "identifiers", "publications", "collaborators"), _TEXTS)
    | dict.fromkeys(("conditions", "keywords", "interventions"), _TEXTS)
    | {"other_names": _OTHER_NAMES, "start_date": pl.Date, "published": pl.Int32, "enrollment": pl.Int32}
)
KEYS = ("keys", "title_keys", "loose_keys")
LOOSE, INITIALS = "~", "="
FEWEST_INITIALS = 3
_LONGEST_TITLE = 1_000
_HAS_NUMBER = r"\d.*\d.*\d"


def profiles_of(documents: Sequence[Document]) -> pl.DataFrame:
    columns = {name: [getattr(one, name) for one in documents] for name in FIELDS}
    return read_profiles(pl.DataFrame(columns | {"other_names": msgspec.to_builtins(columns["other_names"])}, FIELDS))


def titles_in(documents: pl.DataFrame) -> Items:
    titles = Items.of(documents.select(pl.concat_list("title", "short_title", "other_titles", "spelt_out")).to_series())
    return Items.of(titles.where(~ITEM.str.to_lowercase().str.starts_with(WITHHELD)).map(clean).sets())


def read_profiles(documents: pl.DataFrame) -> pl.DataFrame:
    """One row for each row of `documents`, which has the columns FIELDS."""

    def column(name: str) -> Items:
        return Items.of(documents[name])

    def stems_in(texts: Items) -> Items:
        return texts.map(fold).stems()

    typed = titles_in(documents).select(ITEM.str.head(_LONGEST_TITLE))
    title_stems = stems_in(Items.of(typed.values)).lists().list.join(" ")
    typed, stemmed = typed.where(title_stems != ""), typed.select(title_stems)
    folded, acronym, shortened = typed.map(fold), column("acronym"), _shortened(stemmed)
    aliases = Items.of(documents["other_names"].list.eval(pl.element().struct["name"]))
    sponsors = column("sponsor").select(ITEM.str.extract_all(r"[^|;\s][^|;]*")) | column("collaborators")
    # A paper lists no treatments or conditions. Those that its abstract names only once are often background.
    abstract = documents["abstract"].str.head(LONGEST_ABSTRACT)
    in_abstract = stems_in(Items.of(abstract))
    recurring = in_abstract.where(pl.len().over("row", "item") > 1)
    keys = column("identifiers").flat_map(identifier_keys)
    title_keys = (typed | acronym).where(ITEM.str.contains(_HAS_NUMBER)).flat_map(codes_in)
    listed_keys = (
        (column("conditions") | column("interventions")).where(ITEM.str.contains(_HAS_NUMBER)).flat_map(codes_in)
    )
    profiles = documents.select("start_date", "published", "enrollment", "acronym", abstract).with_columns(
        titles=folded.lists(),
        title_stems=stemmed.lists(),
        acronym_stems=acronym.flat_map(acronym_words).map(stem).sets(),
        abbreviations=typed.where(ITEM.str.contains("[a-z]")).matches(SHORT_FORM).sets(),
        shortened=shortened.map(stem).sets(),
        names=_names(typed, shortened).sets(),
        keys=(keys | column("publications")).sets(),
        title_keys=title_keys.sets(),
        loose_keys=_loosened(keys | title_keys | listed_keys).sets(),
        phases=documents["phase"].str.extract_all(r"\d"),
        facets=reduce(or_, (folded.matches(facet.pattern).flat_map(facet.tags) for facet in FACETS.values())).sets(),
        parts=folded.matches(PART).flat_map(part_labels).sets(),
        sponsors=((sponsors | sponsors.flat_map(_in_full)).map(_telling_words) | sponsors.map(_initials)).sets(),
        sponsor_stems=stems_in(column("sponsor")).sets(),
        conditions=(stems_in(column("conditions")) | recurring).sets(),
        treatments=(stems_in(column("interventions")) | recurring).sets(),
        aliases=stems_in(aliases).sets(),
        keywords=(stems_in(column("keywords")) | in_abstract).sets(),
    )
    return profiles.with_columns(vector=packed(shipped_vectors().of_profiles(profiles)))


def _loosened(keys: Items) -> Items:
    """What is left of a number however it is typed: "GOG 218" and GOG-0218 both give G218, and GSK223675 its digits."""
    short = keys.where(ITEM.str.contains(r"^[A-Z]+0*[1-9]\d\d")).select(ITEM.str.replace(r"^(.)[A-Z]*0*", "${1}"))
    return (short | keys.select(ITEM.str.extract(r"([1-9]\d{4,})$"))).select(LOOSE + ITEM)


def _initials(sponsor: str) -> str:
    letters = "".join(word[0] for word in sponsor.replace("-", " ").split() if word[0].isupper())
    return INITIALS + letters.lower() if len(letters) >= FEWEST_INITIALS else ""


def _in_full(sponsor: str) -> list[str]:
    return shipped_shorthand().meanings.get(sponsor.strip(), [])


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
    return " ".join(term for term in stems(sponsor) if term not in FILLER_IN_SPONSORS) or fold(sponsor)
