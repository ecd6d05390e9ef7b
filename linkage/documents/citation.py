"""Where a paper was published, and by whom."""

import re
from dataclasses import dataclass
from functools import lru_cache

_BETWEEN_AUTHORS = re.compile(r"[;\n|]|,? (?:and|&) ")
_ET_AL = re.compile(r"(?i)[,;]? ?\b(?:et al\b\.?|and others\b)")
_PARTICLES = re.compile(r"(?i)^(?:(?:v[ao]n|d[aeiou]|de[lnr]|della|dos|te[nr]|l[ae]|[ae]l|bin|st\.?) )+")
_GIVEN_ALONE = re.compile(r"(?:[A-Z][. -]*){1,4}|Jr\.?|Sr\.?|\d(?:nd|rd|th)")


@dataclass(frozen=True, kw_only=True, slots=True)
class Citation:
    """Each as it was typed. The title and the numbers are the document's."""

    authors: str = ""
    year: int | None = None
    journal: str = ""
    volume: str = ""
    issue: str = ""
    pages: str = ""

    def __bool__(self) -> bool:
        return bool(self.authors or self.journal or self.pages)


@lru_cache(maxsize=20_000)
def authors_in(byline: str) -> tuple[str, ...]:
    """A comma may part two authors, or a surname from the given names."""
    names = [name.strip() for name in _BETWEEN_AUTHORS.split(_ET_AL.sub("", byline))]
    # Where authors are parted by lines or semicolons, a lone comma is within a name, such as "Garcia Lopez, Ana".
    if re.search(r"[;\n|]", byline.strip()) and all(name.count(",") <= 1 for name in names):
        return tuple(filter(None, (name.strip(", ") for name in names)))
    return tuple(author for name in names if name for author in _parted_at_commas(name))


def _parted_at_commas(text: str) -> list[str]:
    authors: list[str] = []
    parts = [part.strip() for part in text.split(",") if part.strip(" .")]
    for part in parts:
        is_one_name = len(parts) == 2 and " " not in _PARTICLES.sub("", parts[0])
        if authors and (is_one_name or _GIVEN_ALONE.fullmatch(part)):
            authors[-1] += f", {part}"
        else:
            authors.append(part)
    return authors
