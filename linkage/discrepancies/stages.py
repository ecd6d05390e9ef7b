"""Whether a status, in an office's words or the registry's, means that patients can join."""

import re
import tomllib
from enum import StrEnum
from functools import lru_cache
from importlib import resources

from linkage.text.normalise import fold

_PHRASES = tomllib.loads(resources.files(__package__).joinpath("stages.toml").read_text("utf-8"))


class Stage(StrEnum):
    PENDING = "pending"
    OPEN = "open"
    PAUSED = "paused"
    CLOSED = "closed"


@lru_cache(maxsize=10_000)
def stage_of(status: str | None) -> Stage | None:
    plain = " ".join(re.findall(r"[^\W_]+", fold(status or "")))
    if plain in _PHRASES["unknown"]:
        return None
    found = (stage for stage, phrases in _PHRASES["stages"] if any(f" {one} " in f" {plain} " for one in phrases))
    return next(map(Stage, found), None)
