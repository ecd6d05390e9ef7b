"""How registrants reword a title, as learnt from studies' brief and official titles."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache

from linkage.storage.files import read_json
from linkage.text.vocabulary import FILLER
from linkage.weights import WORD_USAGE


@dataclass(frozen=True)
class WordUsage:
    """`loose` terms often give way to any other, as "evaluate" does. `synonyms` give way to particular ones."""

    loose: frozenset[str] = frozenset()
    synonyms: dict[str, list[str]] = field(default_factory=dict)


@cache
def shipped_usage() -> WordUsage:
    content = read_json(WORD_USAGE)
    return WordUsage(frozenset(content["loose"]), content["synonyms"])


def telling_terms(terms: Iterable[str]) -> set[str]:
    """Without those that any trial's title may have."""
    return set(terms) - shipped_usage().loose - FILLER
