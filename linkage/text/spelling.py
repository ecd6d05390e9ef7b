"""Correcting slips against the registry's own vocabulary."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from typing import Any

from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkage.text.words import stem

# Plain words only: never a code, an acronym, or part of either.
_PLAIN_WORD = re.compile(r"(?<![\w-])[A-Za-z][a-z]{5,}(?!\w|-\d)")
_LETTERS = re.compile(r"[^\W\d_]+")
# One letter can tell two drugs apart, and a new drug is in no vocabulary yet.
_DRUG_NAME = re.compile(r"(?:mab|[nl]ib|parib|vir|tide|stat|cel|sertib|platin|mycin|dotin|tecan)$")
_FEWEST_STUDIES = 3
_CLEAR_LEAD = 5
_PREFIX_LENGTHS, _SHORTEST_BASE, _FEWEST_PREFIXED = range(3, 7), 5, 3
_FEWEST_UNKNOWN_WORDS = 3
_COMMON_SHARE = 1e-4


@cache
def _english() -> Any:
    from spellchecker import SpellChecker

    return SpellChecker(language="en")


class Speller:
    """A word is corrected only if it is no real word, and one common word is a single slip away."""

    def __init__(self, studies_using: Mapping[str, int], also_known: Iterable[str] = ()) -> None:
        self._studies_using, self._known = studies_using, {word.lower() for word in also_known}
        self._common_from = max(_FEWEST_STUDIES, _COMMON_SHARE * max(studies_using.values(), default=0))
        self._stems = {stem(word) for word, count in studies_using.items() if count >= _FEWEST_STUDIES}
        self._common: dict[tuple[str, int], list[str]] = {}
        for word, count in studies_using.items():
            if count >= _FEWEST_STUDIES:
                for length in range(len(word) - 1, len(word) + 2):
                    self._common.setdefault((word[0], length), []).append(word)

    def correct(self, text: str) -> str:
        return _PLAIN_WORD.sub(lambda found: self._correction(found.group()), text)

    def is_unknown(self, title: str) -> bool:
        """Most of its words are not English, nor names that the registry uses."""
        words = [word for word in _LETTERS.findall(title) if len(word) > 3 and (title.isupper() or not word.isupper())]
        rare = [word for word in map(str.lower, words) if self._studies_using.get(word, 0) < self._common_from]
        if len(rare) < (enough := max(_FEWEST_UNKNOWN_WORDS, len(words) / 2)):
            return False
        return sum(word not in _english() and not _DRUG_NAME.search(word) for word in rare) >= enough

    def _correction(self, typed: str) -> str:
        word = typed.lower()
        if word in self._studies_using or word in self._known or stem(word) in self._stems or _DRUG_NAME.search(word):
            return typed
        choices = self._common.get((word[0], len(word)), [])
        near = [found[0] for found in process.extract(word, choices, scorer=OSA.distance, score_cutoff=1, limit=None)]
        near.sort(key=lambda choice: -self._studies_using[choice])
        if not near or (len(near) > 1 and self._studies_using[near[0]] < _CLEAR_LEAD * self._studies_using[near[1]]):
            return typed
        is_compound = any(self._prefixes[prefix] >= _FEWEST_PREFIXED for prefix in self._prefixes_of(word))
        return typed if is_compound or word in _english() else typed[0] + near[0][1:]

    def _prefixes_of(self, word: str) -> list[str]:
        """Such as "macro" in "macroalbuminuria": what is left is a word."""
        splits = ((word[:length], word[length:]) for length in _PREFIX_LENGTHS)
        return [prefix for prefix, base in splits if len(base) >= _SHORTEST_BASE and base in self._studies_using]

    @cached_property
    def _prefixes(self) -> Counter[str]:
        return Counter(prefix for word in self._studies_using for prefix in self._prefixes_of(word))
