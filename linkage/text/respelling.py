"""Whether two titles have the same words, spelling apart."""

from rapidfuzz.distance import OSA

from linkage.text.words import stem, words

_SHORTEST_MISSPELT = 5


def is_respelt(old_title: str, new_title: str) -> bool:
    if old_title == new_title:
        return True
    old, new = set(words(old_title)), set(words(new_title))
    return bool(old) and not (without_likes(old, new) or without_likes(new, old))


def without_likes(own: set[str], others: set[str]) -> set[str]:
    return {word for word in own - others if not any(_is_same_word(word, other) for other in others)}


def _is_same_word(first: str, second: str) -> bool:
    """A first letter is seldom mistyped, and "atypical" is not "typical"."""
    could_be_misspelt = (first + second).isalpha() and len(first) >= _SHORTEST_MISSPELT and first[0] == second[0]
    return stem(first) == stem(second) or (could_be_misspelt and OSA.distance(first, second) == 1)
