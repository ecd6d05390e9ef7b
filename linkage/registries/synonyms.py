"""What a study says about the names of drugs. The registry's votes are counted in search_tables.sql."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from linkage.text.words import stem, words

_NAME_IN_BRACKETS = re.compile(r"(?<![\w-])([A-Za-z][\w-]{4,}) \(([A-Za-z][\w -]{4,20})[);,]")
_DOSE = re.compile(r"\d+[a-z]{0,3}")
_FORM_WORDS = frozenset(
    """hydrochloride hcl sodium sulfate acetate mesylate citrate tartrate maleate phosphate malate tosylate
    calcium injection injectable infusion tablet tablets capsule capsules oral solution iv intravenous mg ml
    dose drug""".split()
)


def synonym_votes(
    titles: list[str], interventions: list[str], other_names: Sequence[Mapping[str, str]]
) -> list[dict[str, object]]:
    votes = set()
    for first, second, weight in _named_together(titles, interventions, other_names):
        name, drug = _drug_term(first), _drug_term(second)
        if name and drug and name != drug:
            votes |= {(name, drug, weight), (drug, name, weight)}
    return [{"name": name, "drug": drug, "weight": weight} for name, drug, weight in votes]


def _named_together(
    titles: list[str], interventions: list[str], other_names: Sequence[Mapping[str, str]]
) -> Iterator[tuple[str, str, float]]:
    """An other name that is tied to no intervention shares its vote between all of them."""
    for other in other_names:
        owners = [other["intervention"]] if other["intervention"] else interventions
        owners = [owner for owner in owners if "placebo" not in owner.lower()]
        yield from ((other["name"], owner, 1 / len(owners) ** 2) for owner in owners)
    for text in (*titles, *interventions):
        # Letters that are all capitals abbreviate the whole phrase, and are no name for its last word.
        bracketed = _NAME_IN_BRACKETS.findall(text) if " (" in text else ()
        yield from ((name, other, 0.5) for name, other in bracketed if not (other.isalpha() and other.isupper()))


@lru_cache(maxsize=200_000)
def _drug_term(name: str) -> str | None:
    """The term of a name that is one word, once salt, form and dose are set aside."""
    rest = [word for word in words(name) if word not in _FORM_WORDS and not _DOSE.fullmatch(word)]
    return stem(rest[0]) if len(rest) == 1 and len(rest[0]) >= 4 and rest[0] != "placebo" else None
