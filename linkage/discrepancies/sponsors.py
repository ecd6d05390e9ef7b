"""Whether two names are spellings of one sponsor."""

import re

from rapidfuzz import fuzz

from linkage.institution.names import name_words
from linkage.text.normalise import fold
from linkage.text.respelling import without_likes
from linkage.text.shorthand import shipped_shorthand
from linkage.text.vocabulary import FILLER_IN_SPONSORS
from linkage.text.words import stem

# What offices put in this column in the place of a name.
_KINDS = name_words(
    "industry industrial commercial non academic institutional internal external externally peer reviewed national "
    "investigator initiated sponsored iit cooperative group other none unknown pending tbd tbc n a na"
)
_BETWEEN_NAMES = re.compile(r"[|;/()\n]| - ")
_SAME_LETTERS, _SHORTEST_CLIPPED = 90, 5
_SCHOOLS = frozenset(("university", "college"))


def names_a_sponsor(cell: str) -> bool:
    return not name_words(cell) <= _KINDS


def is_same_sponsor(first: str, second: str) -> bool:
    """A cell may have several names, or a name with its initials."""
    return any(_agree(a, b) or _agree(b, a) for a in _forms(first) for b in _forms(second))


def _forms(cell: str) -> list[str]:
    parts = [part.strip() for part in (cell, *_BETWEEN_NAMES.split(cell)) if name_words(part)]
    return parts + [long for part in parts for long in shipped_shorthand().meanings.get(part, [])]


def _agree(short: str, long: str) -> bool:
    mine, theirs = name_words(short), name_words(long)
    telling = {word for word in mine if stem(word) not in FILLER_IN_SPONSORS} or set(mine)
    if fuzz.ratio(*(re.sub(r"[\W_]", "", fold(name)) for name in (short, long))) >= _SAME_LETTERS:
        return True
    # Universities share their place's name, so one that both spell out must have the same words.
    if mine & _SCHOOLS and theirs & _SCHOOLS and len(telling) == 1 and not _opens(short, long):
        return False
    missing = {word for word in without_likes(telling, set(theirs)) if not _is_clipped(word, theirs)}
    return all(word in _initials(long) for word in missing)


def _opens(short: str, long: str) -> bool:
    """ "Yale University" opens "Yale University School of Medicine", and "Duke University" has no other words."""
    mine, theirs = (name_words(name) - _SCHOOLS for name in (short, long))
    return fold(long).startswith(fold(short)) or all(stem(word) in FILLER_IN_SPONSORS for word in theirs - mine)


def _is_clipped(word: str, others: frozenset[str]) -> bool:
    return len(word) >= _SHORTEST_CLIPPED and any(other.startswith(word) for other in others)


def _initials(name: str) -> set[str]:
    """Of each opening run of words: "MSK" and "MSKCC", and "GSK" for GlaxoSmithKline."""
    words = [word for word in re.findall(r"[A-Z][a-z]+|[^\W\d_]+", name) if name_words(word)]
    letters = fold("".join(word[0] for word in words))
    return {letters[:end] for end in range(min(3, max(2, len(letters))), len(letters) + 1)}
