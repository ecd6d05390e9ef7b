"""Titles with one telling word changed, into a word that the registry has in the same place."""

import random
from collections import defaultdict
from collections.abc import Iterable

from rapidfuzz.distance import Prefix

from linkage.documents.lexicon import Lexicon
from linkage.judge.differences.usage import shipped_usage

_TRIES = 20
_SIMILAR_RARITY = 0.25
_SAME_ROOT = 4


class WordChanges:
    """Titles are folded. Between "with" and "impairment", "renal" gives way to "hepatic" or "cognitive"."""

    def __init__(self, titles: Iterable[str], lexicon: Lexicon) -> None:
        self._lexicon, self._usage = lexicon, shipped_usage()
        self._between: dict[tuple[str, str], list[str]] = defaultdict(list)
        for title in titles:
            for before, word, after in _in_place(title):
                self._between[before, after].append(word)

    def of(self, first: str, second: str, chance: random.Random) -> tuple[str, str] | None:
        """A word that both texts have, and one that neither has, which would make `second` another trial."""
        said = {term for text in (first, second) for term in self._lexicon.terms(text)}
        places = [place for place in _in_place(second) if place[1] in first.split() and self._telling_term(place[1])]
        for before, word, after in chance.choices(places, k=_TRIES) if places else ():
            other = chance.choice(self._between[before, after] or [word])
            old, new = self._telling_term(word), self._telling_term(other)
            if new and new not in said and self._are_rivals(old, new):
                return word, other
        return None

    def _are_rivals(self, old: str, new: str) -> bool:
        """Words of one kind, with different meanings."""
        lexicon = self._lexicon
        return (
            all(is_kind(old) == is_kind(new) for is_kind in (lexicon.is_treatment, lexicon.is_disease, str.isalpha))
            and abs(lexicon.rarity(old) - lexicon.rarity(new)) < _SIMILAR_RARITY
            and new not in self._usage.synonyms.get(old, ())
            and Prefix.similarity(old, new) < _SAME_ROOT
        )

    def _telling_term(self, word: str) -> str:
        terms = self._lexicon.terms(word)
        is_plain = word.replace("-", "").isalnum() and len(terms) == 1
        return terms[0] if is_plain and terms[0] not in self._usage.loose else ""


def changed(text: str, change: tuple[str, str]) -> str:
    old, new = change
    return " ".join(new if word == old else word for word in text.split())


def _in_place(title: str) -> Iterable[tuple[str, str, str]]:
    words = ["", *title.split(), ""]
    return zip(words, words[1:], words[2:], strict=False)
