"""Whether two titles have the same words, spelling apart."""

import re

from rapidfuzz.distance import OSA

from linkage.text.shorthand import shipped_shorthand
from linkage.text.words import stem, stems, words

_SHORTEST_MISSPELT = 5
_WORD, _COMPOUND = re.compile(r"\w+"), re.compile(r"\w+(?:[/&+-]\w+)+")


def is_respelt(old_title: str, new_title: str) -> bool:
    if old_title == new_title:
        return True
    old, new = set(words(old_title)), set(words(new_title))
    return bool(old) and not (without_likes(old, new) or without_likes(new, old))


def is_reworded(old_title: str, new_title: str) -> bool:
    """Respelt, or with shorthand spelt out, or the reverse."""
    return is_respelt(old_title, new_title) or is_respelt(*in_like_words(old_title, new_title))


def in_like_words(first: str, second: str) -> tuple[str, str]:
    """Each title's shorthand becomes the long form that the other title has."""

    def spelt_like(title: str, other: str) -> str:
        theirs = set(stems(other))

        def spelt(token: re.Match[str]) -> str:
            meanings = (
                [] if theirs.issuperset(stems(token[0])) else shipped_shorthand().in_any_case.get(token[0].lower())
            )
            return next((long for long in meanings or () if theirs.issuperset(stems(long))), token[0])

        return _WORD.sub(spelt, _COMPOUND.sub(spelt, title))

    return spelt_like(first, second), spelt_like(second, first)


def without_likes(own: set[str], others: set[str]) -> set[str]:
    return {word for word in own - others if not any(_is_same_word(word, other) for other in others)}


def _is_same_word(first: str, second: str) -> bool:
    """A first letter is seldom mistyped, and "atypical" is not "typical"."""
    could_be_misspelt = (first + second).isalpha() and len(first) >= _SHORTEST_MISSPELT and first[0] == second[0]
    return stem(first) == stem(second) or (could_be_misspelt and OSA.distance(first, second) == 1)
