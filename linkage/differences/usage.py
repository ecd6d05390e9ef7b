"""How registrants reword a title, as learnt from studies' brief and official titles."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib import resources

from linkage.text.words import stems
from linkage.weights import WORD_USAGE
from linkage.workspace.files import read_json


@dataclass(frozen=True)
class WordUsage:
    """`loose` terms often give way to any other, as "evaluate" does. `synonyms` give way to particular ones."""

    loose: frozenset[str] = frozenset()
    synonyms: dict[str, list[str]] = field(default_factory=dict)

    def are_on_one_scale(self, first: str, second: str) -> bool:
        return _scale_of().get(first, -1) == _scale_of().get(second, -2)


@cache
def _scale_of() -> dict[str, int]:
    scales = tomllib.loads(resources.files(__package__).joinpath("scales.toml").read_text("utf-8"))["scales"]
    return {term: number for number, scale in enumerate(scales) for term in stems(scale)}


@cache
def shipped_usage() -> WordUsage:
    content = read_json(WORD_USAGE)
    return WordUsage(frozenset(content["loose"]), content["synonyms"])
