"""The abbreviations that the registry's own text defines."""

import re
from functools import cache, cached_property
from json import loads

from linkage.text.words import stems
from linkage.weights import ABBREVIATIONS

SHORT_FORM = re.compile(r"\b[a-z]?[A-Z][a-z0-9]{0,2}[A-Z0-9][A-Za-z0-9]{0,7}\b")
_DOMINANT_SHARE = 0.7


class Glossary:
    """For each short form in capitals, its long forms with the share of studies that use each, commonest first."""

    def __init__(self, meanings: dict[str, dict[str, float]]) -> None:
        self.meanings = meanings

    def long_form(self, short: str, context: set[str]) -> str | None:
        """The meaning that the stems in `context` bear out, or else the usual one, if there is one."""
        meanings = self.meanings.get(short.removesuffix("s").upper()) or self.meanings.get(short.upper(), {})
        for long in meanings:
            if context.issuperset(stems(long)):
                return long
        return next((long for long, share in meanings.items() if share >= _DOMINANT_SHARE), None)

    @cached_property
    def short_of(self) -> dict[str, str]:
        """The usual abbreviation of each phrase, by the phrase's stems with spaces between."""
        usual = (
            (short, long) for short, forms in self.meanings.items() for long, share in forms.items() if share >= 0.3
        )
        phrases = {" ".join(stems(long)): short for short, long in reversed(list(usual)) if len(short) >= 3}
        return {phrase: short for phrase, short in phrases.items() if " " in phrase}


@cache
def shipped_glossary() -> Glossary:
    return Glossary(loads(ABBREVIATIONS.read_bytes()))
