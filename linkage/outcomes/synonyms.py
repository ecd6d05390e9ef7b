"""One name for each thing that outcomes call by several."""

import re
import tomllib
from functools import cache, lru_cache
from importlib import resources

from linkage.text.words import stems

_WORD = re.compile(r"[^\W_]+")
_MOST_WORDS = 4


@lru_cache(maxsize=100_000)
def with_usual_names(text: str) -> str:
    words, done, parts = list(_WORD.finditer(text)), 0, []
    for at, first in enumerate(words):
        for last in reversed(words[at : at + _MOST_WORDS] if first.start() >= done else ()):
            usual = _usual_of().get(tuple(stems(text[first.start() : last.end()])))
            if usual and stems(first.group()) and stems(last.group()):
                parts += [text[done : first.start()], usual]
                done = last.end()
                break
    return "".join([*parts, text[done:]])


@cache
def _usual_of() -> dict[tuple[str, ...], str]:
    groups = tomllib.loads(resources.files(__package__).joinpath("synonyms.toml").read_text("utf-8"))["groups"]
    return {tuple(stems(name)): usual for usual, *others in (line.split(" / ") for line in groups) for name in others}
