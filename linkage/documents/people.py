"""People's names, as lists and the registry write them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from linkage.documents.document import Document
from linkage.text.normalise import fold

_BETWEEN_PEOPLE = re.compile(r"[;|/&\n]| and ")
_ASIDE = re.compile(r"\([^)]*\)|\S+@\S+")
_TITLES = frozenset(
    """dr doctor prof professor pr mr mrs sir assoc associate asst assistant jr sr ii iii md phd dphil drph mph msc
    mba mhs mhsc msci mscr mbbs mbchb bsc pharmd psyd scd dsc dds dmd dvm rn msn facp facs facc frcp frcpc frcs
    fracp mrcp""".split()
)
# These are surnames or initials too, so they are degrees only in capitals, and after a whole name.
_SHORT_DEGREES = frozenset("DO MA MS MB BA BS OD PT RD NP PA".split())
_PARTICLES = frozenset("van von der den de del della di da dos du le la el al bin ben ten ter".split())
_NOBODY = frozenset("director monitor clinical medical study trials center call unknown none tbd pending site".split())
_MOST_INITIALS = 3


class Person(NamedTuple):
    """A double surname has both its parts. A given name may be an initial."""

    surnames: frozenset[str]
    given: tuple[str, ...]

    def could_be(self, other: "Person") -> bool:
        if self.surnames.isdisjoint(other.surnames):
            # Some countries put the surname first, with no comma.
            return not (self.surnames.isdisjoint(other.given) or other.surnames.isdisjoint(self.given))
        if not (self.given and other.given):
            return True
        return _agree(self.given[0], other.given[0]) or any(
            len(name) > 1 and name in other.given for name in self.given
        )


def _agree(first: str, second: str) -> bool:
    return first.startswith(second) or second.startswith(first)


def people_of(document: Document) -> list[Person]:
    names = [*document.investigators, *(one.name for one in document.site_investigators)]
    return [person for name in names for person in people_in(name)]


@lru_cache(maxsize=100_000)
def people_in(cell: str) -> tuple[Person, ...]:
    return tuple(person for text in _BETWEEN_PEOPLE.split(_ASIDE.sub(" ", cell)) for person in _read(text))


def _read(text: str) -> Iterator[Person]:
    parts = [words for words in map(_words, text.split(",")) if words]
    if not parts or not _NOBODY.isdisjoint(map(fold, parts[0])):
        return
    first, *rest = parts
    is_shouted = text.isupper()
    if rest and (len(first) == 1 or rest[0][0].istitle() or (is_shouted and len(rest[0][0]) > _MOST_INITIALS)):
        if len(first) > 1 and len(rest[0]) > 1 and all(len(word) > 1 for word in (first[-1], rest[0][-1])):
            yield from (person for words in parts if len(words) > 1 for person in _read(" ".join(words)))
            return
        surnames, given = first, rest[0]
    else:
        while len(first) > 2 and first[-1] in _SHORT_DEGREES:
            first.pop()
        names = [at for at, word in enumerate(first) if not _are_initials(word, is_shouted)]
        at = names[-1] if names else len(first) - 1
        surnames, given = [first[at]], first[:at] + first[at + 1 :]
    spelt = (list(word) if _are_initials(word, is_shouted) else word.split("-") for word in given)
    yield Person(
        frozenset(part for word in surnames for part in fold(word).split("-")),
        tuple(fold(name) for names in spelt for name in names if name),
    )


def _words(text: str) -> list[str]:
    """Joins "M.D." and "Ph.D", and parts "J.Smith"."""
    joined = re.sub(r"\.(?=\w{1,2}\b)|'", "", text)
    words = [word for word in re.findall(r"[^\W\d_]+(?:-[^\W\d_]+)*", joined) if fold(word) not in _TITLES]
    named = [word for word in words if fold(word) not in _PARTICLES]
    return named if len(named) > 1 or len(words) > 2 or (named and words[0].islower()) else words


def _are_initials(word: str, is_shouted: bool) -> bool:
    return word.isupper() and len(word) <= (1 if is_shouted else _MOST_INITIALS)
