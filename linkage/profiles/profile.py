"""Profiles ready to compare: their stems weighed by the registry's lexicon, a batch at a time."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from functools import reduce
from itertools import chain
from operator import or_
from typing import Self

import numpy as np
import polars as pl

from linkage.documents.facets import FACETS
from linkage.documents.lexicon import Lexicon
from linkage.profiles import trial_names
from linkage.profiles.abstracts import Abstracts
from linkage.profiles.items import ITEM, Items
from linkage.profiles.term_sets import TermSets, hashed
from linkage.profiles.term_vectors import TermVectors
from linkage.profiles.word_vectors import unpacked
from linkage.text.words import STOP_WORDS

_EUDRACT = re.compile(r"20\d\d0\d{7}")
_SHORTEST_ROOT, _LONGEST_ENDING = 7, 2
_INITIALS = range(3, 6)


class _ByRow:
    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(**{field.name: getattr(self, field.name)[rows] for field in fields(self)})  # type: ignore[arg-type]


@dataclass(frozen=True)
class Titles(_ByRow):
    """One row for each title."""

    folded: pl.Series
    joined_terms: pl.Series
    terms: TermSets
    word_pairs: TermSets
    letter_runs: TermSets


@dataclass(frozen=True, kw_only=True)
class Profiles(_ByRow):
    """One row for each document. Its titles are `title_count` rows of a `Titles`, from `first_title`."""

    first_title: np.ndarray
    title_count: np.ndarray
    title_terms: TermSets
    title_treatments: TermSets
    title_diseases: TermSets
    title_codes: TermSets
    title_numbers: TermSets
    title_phases: TermSets
    # The title terms, with the acronym and the other forms of abbreviations; and those with every listed field too.
    in_titles: TermSets
    anywhere: TermSets
    # Whatever one, two or three neighbouring words spell; and the roots and initials that a stand-in can meet.
    spellable: TermSets
    fragments: TermSets
    # The terms of the titles, conditions and treatments: by rarity, and by how much the word vectors take them to say.
    told: TermSets
    meant: TermSets
    vector: np.ndarray
    sponsor_terms: TermSets
    listed_treatments: TermSets
    listed_diseases: TermSets
    names: TermSets
    acronyms: TermSets
    name_series: TermSets
    name_list: pl.Series
    keys: TermSets
    title_keys: TermSets
    loose_keys: TermSets
    key_series: TermSets
    phases: TermSets
    facets: np.ndarray
    parts: TermSets
    sponsors: pl.Series
    start_day: np.ndarray
    enrollment: np.ndarray
    published: np.ndarray
    has_abstract: np.ndarray


@dataclass(frozen=True)
class ProfileBatch:
    """`stand_ins` gives terms other ways to be found: a `term` is, when enough `credit` of one `way` is present."""

    profiles: Profiles
    titles: Titles
    stand_ins: pl.DataFrame
    abstracts: Abstracts
    term_vectors: TermVectors


def weigh_profiles(stored: pl.DataFrame, lexicon: Lexicon, shared_by: Mapping[str, int]) -> ProfileBatch:
    """`stored` is from `read_profiles`. `shared_by` counts the studies that have each identifier."""

    def column(name: str) -> Items:
        return Items.of(stored[name])

    def terms(name: str) -> Items:
        return column(name).map(lexicon.term_of_stem)

    def weighed(items: Items, test: Callable[[str], bool] | None = None) -> TermSets:
        return TermSets.of(items.keep(test) if test else items, lexicon.rarity)

    def strength(key: str) -> float:
        # A short number of digits alone is often another institution's.
        return min(1, len(key) / (10 if key.isdigit() else 6)) ** 2 / shared_by.get(key, 1)

    def name_rarity(name: str) -> float:
        return lexicon.rarity(lexicon.term(name))

    def names_a_protocol(key: str) -> bool:
        """A drug's code or a disease's name is shared by all the trials of it."""
        term = lexicon.term(key.lower())
        return not (lexicon.is_treatment(term) or lexicon.is_disease(term))

    folded, stemmed = column("titles"), column("title_stems")
    by_title = Items.of(stemmed.values.str.split(" ")).map(lexicon.term_of_stem)
    title_terms, keys = by_title.moved_to(stemmed), column("keys").keep(names_a_protocol)
    other_forms = terms("acronym_stems") | terms("shortened") | column("abbreviations").flat_map(lexicon.spelt_out)
    conditions, treatments = terms("conditions"), terms("treatments")
    lower_keys = column("keys").select(ITEM.str.to_lowercase())
    lower_keys |= lower_keys.select(ITEM.str.replace(r"([a-z])0+(\d{3})", "${1}${2}"))
    told, sponsor = title_terms | terms("acronym_stems") | conditions | treatments, terms("sponsor_stems")
    meanings = told.flat_map(lambda term: chain(*lexicon.meanings(term)))
    anywhere = told | other_forms | meanings | terms("aliases") | terms("keywords") | sponsor | lower_keys
    term_vectors = TermVectors.of(told.values.unique())
    in_titles = column("names").keep(lambda name: trial_names.names_a_trial(name, lexicon))
    names = (in_titles | column("acronym")).flat_map(trial_names.name_keys)
    title_keys = column("title_keys").keep(names_a_protocol)
    title_phases = title_terms.where(ITEM.str.contains(r"^phase\d$"))
    title_count = stored["titles"].list.len().to_numpy().astype(int)
    profiles = Profiles(
        first_title=np.cumsum(title_count) - title_count,
        title_count=title_count,
        title_terms=weighed(title_terms),
        title_treatments=weighed(title_terms, lexicon.is_treatment),
        title_diseases=weighed(title_terms, lexicon.is_disease),
        title_codes=weighed(title_terms.where(ITEM.str.contains(r"^[a-z]{2,}\d{3,}"))),
        title_numbers=TermSets.of(title_terms.where(ITEM.str.contains(r"^\d"))),
        title_phases=TermSets.of(title_phases),
        in_titles=TermSets.of(title_terms | other_forms),
        anywhere=TermSets.of(anywhere),
        spellable=TermSets.of(
            names | lower_keys | _spellable(folded | column("acronym").select(ITEM.str.to_lowercase()))
        ),
        fragments=TermSets.of(anywhere.flat_map(roots) | _initials(folded)),
        told=(told_terms := weighed(told)),
        meant=term_vectors.by_length(told_terms),
        vector=unpacked(stored["vector"]),
        sponsor_terms=weighed(sponsor),
        listed_treatments=weighed(treatments, lexicon.is_treatment),
        listed_diseases=weighed(conditions, lexicon.is_disease),
        names=TermSets.of(names, name_rarity),
        acronyms=TermSets.of(column("acronym").flat_map(trial_names.name_keys), name_rarity),
        name_series=TermSets.of(names.map(trial_names.without_number)),
        name_list=names.sets(),
        keys=TermSets.of(keys, strength),
        title_keys=TermSets.of(title_keys, strength),
        loose_keys=TermSets.of(column("loose_keys"), lambda key: strength(key) * names_a_protocol(key[1:])),
        key_series=TermSets.of((keys | title_keys).flat_map(_series)),
        phases=TermSets.of(title_phases | column("phases").select("phase" + ITEM)),
        facets=_facet_bits(column("facets")),
        parts=TermSets.of(column("parts")),
        sponsors=stored["sponsors"],
        start_day=stored["start_date"].cast(pl.Int32).cast(pl.Float64).to_numpy(),
        enrollment=stored["enrollment"].replace(0, None).cast(pl.Float64).to_numpy(),
        published=stored["published"].cast(pl.Float64).to_numpy(),
        has_abstract=(stored["abstract"] != "").to_numpy(),
    )
    joined = by_title.lists().list.join(" ")
    titles = Titles(
        folded.values,
        joined,
        weighed(by_title),
        TermSets.of(by_title.neighbours(2)),
        TermSets.of(Items.of(joined).runs(4)),
    )
    abstracts = Abstracts(stored["abstract"], title_terms, lexicon)
    return ProfileBatch(profiles, titles, _stand_ins(told.values.unique(), lexicon), abstracts, term_vectors)


def _spellable(folded: Items) -> Items:
    tokens = Items.of(folded.values).matches(trial_names.TOKEN).select(ITEM.replace(trial_names.SEQUELS))
    return (tokens | tokens.neighbours(2) | tokens.neighbours(3)).moved_to(folded)


def roots(term: str) -> list[str]:
    """Long words that differ only in their ending are often one word in two forms or two languages."""
    lengths = range(max(_SHORTEST_ROOT, len(term) - _LONGEST_ENDING), len(term) + 1)
    return [f"{term[:length]}-" for length in lengths] if term.isalpha() else []


def _initials(folded: Items) -> Items:
    words = Items.of(folded.values).matches("[a-z]+").where(~ITEM.is_in(STOP_WORDS))
    initials = folded.select(words.select(ITEM.str.head(1).str.to_uppercase()).lists().list.join(""))
    return reduce(or_, (initials.runs(length) for length in _INITIALS))


def _stand_ins(terms: pl.Series, lexicon: Lexicon) -> pl.DataFrame:
    found = []
    for term in terms.to_list():
        ways = [[root] for root in roots(term)] + [[term.upper()]] * (len(term) in _INITIALS and term.isalpha())
        found += [(term, way, word, 1.0) for way, (word,) in enumerate(ways)]
        for way, long in enumerate([lexicon.spelt_out(term), *lexicon.meanings(term)], len(ways)):
            rarities = {word: lexicon.rarity(word) + 1e-3 for word in long}
            found += [(term, way, word, rarity / sum(rarities.values())) for word, rarity in rarities.items()]
    columns = {"term": pl.String, "way": pl.Int32, "stand_in": pl.String, "credit": pl.Float64}
    frame = pl.DataFrame(found, columns, orient="row")
    return frame.with_columns(term=hashed(frame["term"]), stand_in=hashed(frame["stand_in"]))


def _series(key: str) -> list[str]:
    """What numbers from one issuer have in common."""
    if _EUDRACT.fullmatch(key):
        return ["EudraCT"]
    return [f"{key[:4]}:{len(key)}", key[:6]] if not key.isdigit() and ":" not in key and len(key) >= 6 else []


def _facet_bits(tags: Items) -> np.ndarray:
    """A column for each facet, with a bit for each of its values."""
    places = {
        f"{name}={value}": (column, 1 << bit)
        for column, (name, facet) in enumerate(FACETS.items())
        for bit, value in enumerate(facet.values)
    }
    columns, bits = (tags.numbers(lambda tag, at=at: places[tag][at]).astype(np.int32) for at in (0, 1))  # type: ignore[misc]
    found = np.zeros((tags.height, len(FACETS)), np.int32)
    np.bitwise_or.at(found, (tags.rows, columns), bits)
    return found
