"""Words that tell sibling trials apart. The vocabulary is in facets.toml."""

import re
import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib import resources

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

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(rf"\b(?:{'|'.join(self.values.values())})(?:\W|$)")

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


_VOCABULARY = tomllib.loads(resources.files(__package__).joinpath("facets.toml").read_text("utf-8"))
_LOOSE = _VOCABULARY.pop("loose")
FACETS = {
    name: Facet(group, name, values, name in _LOOSE)
    for group, facets in _VOCABULARY.items()
    for name, values in facets.items()
}


def part_labels(text: str) -> list[str]:
    return [re.sub(r"^0+|\W", "", label) for label in PART.findall(text)]
