"""What search needs of a study: its terms, identifiers and drug names."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from linkage.registry.study import Study
from linkage.text.identifiers import codes_in, identifier_keys, squeeze
from linkage.text.normalise import clean, digest_number, fold
from linkage.text.words import stem, words

# Stored entries are reused only under the recipe that made them. Change it when terms or keys change.
RECIPE = "2"
COLUMNS = (
    "nct_id", "content_hash", "brief_title", "official_title", "acronym", "identifiers", "publications",
    "conditions", "keywords", "interventions", "other_names", "sponsor",
)  # fmt: skip

_NAME_IN_BRACKETS = re.compile(r"([A-Za-z][\w-]{4,}) \(([A-Za-z][\w -]{4,20})[);,]")
_DOSE = re.compile(r"\d+[a-z]{0,3}")
_FORM_WORDS = frozenset(
    """hydrochloride hcl sodium sulfate acetate mesylate citrate tartrate maleate phosphate malate tosylate
    calcium injection injectable infusion tablet tablets capsule capsules oral solution iv intravenous mg ml
    dose drug""".split()
)


def entry(study: Study) -> dict[str, Any]:
    titles = [clean(title) for title in study.titles]
    search_title = fold(titles[0]) if titles else None
    title_words = {word for title in titles for word in words(title)} | acronym_words(study.acronym or "")
    treatments = {word for name in study.interventions for word in listed_words(name)}
    treatments |= {word for other in study.other_names for word in listed_words(other["name"])}
    conditions = {word for name in study.conditions for word in listed_words(name)}
    keywords = {word for name in study.keywords for word in listed_words(name)}
    return {
        "nct_id": study.nct_id,
        "content_hash": study.content_hash,
        "search_title": search_title,
        "title_key": digest_number(search_title) if search_title else None,
        "title_terms": _terms(title_words),
        "intervention_terms": _terms(treatments),
        "condition_terms": _terms(conditions),
        "other_terms": _terms(keywords | set(listed_words(study.sponsor or ""))),
        "spellings": [word for word in title_words | treatments | conditions | keywords if word.isalpha()],
        "identifier_keys": list(own_keys(study) | {key for title in titles for key in codes_in(title)}),
        "synonyms": [{"name": n, "drug": d, "weight": w} for n, d, w in set(_synonym_votes(study, titles))],
    }


def own_keys(study: Study) -> set[str]:
    """Identifiers that the study gives as its own. One quoted in its title may be its parent's."""
    return {key for value in study.identifiers for key in identifier_keys(value)} | set(study.publications)


def acronym_words(acronym: str) -> set[str]:
    return set(words(acronym)) | ({squeeze(acronym).lower()} - {""})


@lru_cache(maxsize=200_000)
def listed_words(name: str) -> tuple[str, ...]:
    """Conditions and drugs recur across the registry, so their words are remembered."""
    return tuple(words(name))


def _terms(found: set[str]) -> list[str]:
    return list({stem(word) for word in found})


def _drug_term(name: str) -> str | None:
    """The term of a name that is one word, once salt, form and dose are set aside."""
    rest = [word for word in listed_words(name) if word not in _FORM_WORDS and not _DOSE.fullmatch(word)]
    return stem(rest[0]) if len(rest) == 1 and len(rest[0]) >= 4 and rest[0] != "placebo" else None


def _synonym_votes(study: Study, titles: list[str]) -> Iterator[tuple[str, str, float]]:
    """An other name that is tied to no intervention shares its vote between all of them."""
    pairs = []
    for other in study.other_names:
        owners = [other["intervention"]] if other["intervention"] else study.interventions
        owners = [owner for owner in owners if "placebo" not in owner.lower()]
        pairs += [(other["name"], owner, 1 / len(owners) ** 2) for owner in owners]
    for text in (*titles, *study.interventions):
        # Letters that are all capitals abbreviate the whole phrase, and are no name for its last word.
        bracketed = _NAME_IN_BRACKETS.findall(text)
        pairs += [(name, other, 0.5) for name, other in bracketed if not (other.isalpha() and other.isupper())]
    for first, second, weight in pairs:
        name, drug = _drug_term(first), _drug_term(second)
        if name and drug and name != drug:
            yield from ((name, drug, weight), (drug, name, weight))
