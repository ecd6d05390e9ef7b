"""The lists of words in vocabulary.toml."""

import tomllib
from functools import cache
from importlib import resources
from itertools import chain, permutations

from linkage.text.words import stems

_LISTS = tomllib.loads(resources.files(__package__).joinpath("vocabulary.toml").read_text("utf-8"))

FILLER, FILLER_IN_OUTCOMES, FILLER_IN_SPONSORS = (
    frozenset(stems(_LISTS[name])) for name in ("filler", "filler_in_outcomes", "filler_in_sponsors")
)
# Each scale is a list of phrases, and each phrase a set of stems.
OPPOSITES = {
    place: [[set(stems(phrase)) for phrase in scale.split("/")] for scale in scales]
    for place, scales in _LISTS["opposites"].items()
}
FACET_PATTERNS, OFFICE_NOTES = _LISTS["facets"], _LISTS["office_notes"]


def are_opposites(first: str, second: str) -> bool:
    """Of two stems of titles."""
    return (first, second) in _opposed_stems()


@cache
def _opposed_stems() -> set[tuple[str, ...]]:
    scales = ([min(phrase) for phrase in scale if len(phrase) == 1] for scale in chain(*OPPOSITES.values()))
    return {two for scale in scales for two in permutations(scale, 2)}
