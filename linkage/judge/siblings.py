"""Signs that two documents which read alike are sibling trials. They outweigh a likeness, but no shared number."""

import re
from collections.abc import Collection
from itertools import product

from linkage.documents.document import Document, Kind
from linkage.documents.people import people_of
from linkage.judge.differences.usage import telling_terms
from linkage.text.identifiers import squeeze
from linkage.text.words import stems

_GRANT = re.compile(r"\d?[A-Z][A-Z\d]\d[A-Z]{2}\d{6}|GRANT|AWARD|FUND")
_SERIAL = 2
_SHORT_TITLE = 6
_SINGLING_OUT = frozenset(("sponsor", "acronym", "name", "protocol number"))


def protocol_numbers(document: Document) -> set[str]:
    """Digits alone are often a grant's, and a code that the title or the treatments have is a drug's."""
    codes = {key for key in document.identifiers if not (key.isdigit() or key.isalpha() or _GRANT.search(key))}
    named = squeeze(" ".join((*document.titles, *document.interventions))) if codes else ""
    return {key for key in codes if key not in named}


def sign_of_siblings(one: Document, other: Document, agreements: Collection[str]) -> str:
    first, second = protocol_numbers(one), protocol_numbers(other)
    for mine, theirs in product(sorted(first - second), sorted(second - first)):
        if len(mine) == len(theirs) and mine[:-_SERIAL] == theirs[:-_SERIAL]:
            return f"their protocol numbers are {mine} and {theirs}."
    is_short = min(len(telling_terms(stems(each.title))) for each in (one, other)) <= _SHORT_TITLE
    if is_short and one.sponsor and other.sponsor and _SINGLING_OUT.isdisjoint(agreements):
        return "their sponsors differ, and many trials could have so short a title."
    first, second = ({name for person in people_of(each) for name in person.surnames} for each in (one, other))
    are_by_others = one.kind == other.kind == Kind.PAPER and first and second and first.isdisjoint(second)
    return "they have no author in common." if are_by_others else ""
