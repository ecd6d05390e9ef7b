"""What an institution goes by. One centre has dozens of spellings, so a name is a few words that they all have."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from linkage.documents.document import Document, Place
from linkage.text.normalise import fold

_FILLER = frozenset("the of at and for in de la le du di cedex".split())
_INITIALS = re.compile(r"\b([a-z])\b[. ]+(?=[a-z]\b)")
_SPELT_OUT = {"univ": "university", "hosp": "hospital", "ctr": "center", "centre": "center", "saint": "st"}


@lru_cache(maxsize=200_000)
def name_words(name: str) -> frozenset[str]:
    """ "M. D. Anderson" has the same words as "MD Anderson", and "St. Jude Children's" as "Saint Jude Childrens"."""
    plain = _INITIALS.sub(r"\1", fold(name).replace("'", ""))
    return frozenset(_SPELT_OUT.get(word, word) for word in re.findall(r"[^\W\d_]+", plain)) - _FILLER


class Name(NamedTuple):
    """A site that has all the `words`, in the `city`. A name that the user gave has none, and holds anywhere."""

    words: frozenset[str]
    city: frozenset[str] | None = None

    def fits(self, site: str, city: str) -> bool:
        if self.city is None:
            return self.words <= name_words(site) | name_words(city)
        return self.city == name_words(city) and self.words <= name_words(site)


class Finding(NamedTuple):
    """A line of the view `institution`."""

    kind: str
    name: str
    confirmed_rows: int
    studies: int | None = None
    spellings: int | None = None
    worth: float | None = None


class Spelling(NamedTuple):
    name: str
    city: str
    is_own: bool


@dataclass(frozen=True)
class Institution:
    """`others` are names that the user ruled out, and `studies` are all that name it as a site.

    `sites` are its spellings in the registry, and the nameless sites of its cities, any of which may be it.
    """

    names: list[Name] = field(default_factory=list)
    others: list[Name] = field(default_factory=list)
    sponsors: frozenset[str] = frozenset()
    studies: frozenset[str] = frozenset()
    sites: list[Spelling] = field(default_factory=list)
    is_known_by_its_people: bool = False
    findings: list[Finding] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.names) or self.is_known_by_its_people

    def has_site(self, site: str, city: str) -> bool:
        return any(one.fits(site, city) for one in self.names) and not any(one.fits(site, city) for one in self.others)

    def places_in(self, study: Document) -> list[Place]:
        return [place for place in study.places if self.has_site(place.name, place.city)]

    def is_named_by(self, study: Document) -> bool:
        return study.nct_id in self.studies or study.sponsor in self.sponsors

    def shares_city_with(self, study: Document) -> bool:
        cities = {name.city for name in self.names if name.city}
        return any(name_words(place.city) in cities for place in study.places)
