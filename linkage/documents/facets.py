"""Words that tell sibling trials apart. The vocabulary is in text/vocabulary.toml."""

import re
from dataclasses import dataclass
from functools import cached_property

from linkage.text.vocabulary import FACET_PATTERNS

# The labels in "cohort B" and "substudy 02". A lone "a" is usually the article.
PART = re.compile(
    r"\b(?:cohort|part|arm|sub-?study|sub-?protocol|module|study|trial|genotype)[ #]+"
    r"([a-z]?\d{1,2}[a-z]?\b|[b-h]\b|a(?:\W*$|[:,)]))"
)
_NO_VALUE = "_"


@dataclass(frozen=True, eq=False)
class Facet:
    group: str
    name: str
    values: dict[str, str]
    is_loose: bool
    unless_after: str

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        """It takes in `unless_after`, and such a match then names no value."""
        return re.compile(rf"\b(?:{self.unless_after})?(?:{'|'.join(self.values.values())})(?:\W|$)")

    def tags(self, matched: str) -> list[str]:
        """What one match of the pattern says, as "facet=value"."""
        values = (value for value, pattern in self.values.items() if re.fullmatch(rf"(?:{pattern})\W?", matched))
        return [f"{self.name}={value}" for value in values if value != _NO_VALUE]

    def mentions(self, folded: str) -> dict[str, tuple[int, int]]:
        """Each value that the text names, with the place where it first does."""
        found = reversed(list(self.pattern.finditer(folded)))
        return {
            tag: (one.start(), one.end() - (not one.group()[-1].isalnum()))
            for one in found
            for tag in self.tags(one.group())
        }


FACETS = {
    name: Facet(group, name, values, name in FACET_PATTERNS["loose"], FACET_PATTERNS["unless_after"].get(name, ""))
    for group in ("clinical", "design", "offshoot")
    for name, values in FACET_PATTERNS[group].items()
}


def part_labels(text: str) -> list[str]:
    return [re.sub(r"^0+|\W", "", label) for label in PART.findall(text)]
