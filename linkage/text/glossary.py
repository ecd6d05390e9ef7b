"""The abbreviations that the registry's own text defines."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import pairwise
from json import loads

from linkage.text.abbreviations import defined_abbreviations
from linkage.text.words import STOP_WORDS, stems
from linkage.weights import ABBREVIATIONS

SHORT_FORM = re.compile(r"\b(?=[a-z]?[A-Z][a-z0-9]{0,2}[A-Z0-9])[A-Za-z0-9]{2,10}\b")
_BEFORE_BRACKETS = re.compile(r"\b([A-Za-z]{4,}) ([A-Za-z]{4,}) \(([A-Za-z0-9]{4,8})\)")
_FEWEST_STUDIES = 3
_MOST_MEANINGS = 4
_SMALLEST_SHARE = 0.04
_DOMINANT_SHARE = 0.7
_LONGEST_PHRASE = 7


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

    def short_forms(self, terms: list[str]) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The usual abbreviation of each phrase among a text's stems, and that phrase."""
        for start, opening in enumerate(pairwise(terms)):
            if opening not in self._openings:
                continue
            for end in range(start + 2, min(start + _LONGEST_PHRASE, len(terms)) + 1):
                if short := self._short_of.get(tuple(terms[start:end])):
                    yield short, tuple(terms[start:end])

    @cached_property
    def _openings(self) -> set[tuple[str, ...]]:
        return {phrase[:2] for phrase in self._short_of}

    @cached_property
    def _short_of(self) -> dict[tuple[str, ...], str]:
        usual = (
            (short, long) for short, forms in self.meanings.items() for long, share in forms.items() if share >= 0.3
        )
        return {tuple(stems(long)): short for short, long in reversed(list(usual)) if len(short) >= 3}


@cache
def shipped_glossary() -> Glossary:
    return Glossary(loads(ABBREVIATIONS.read_bytes()))


def learn_glossary(texts: Iterable[str]) -> Glossary:
    """Each text is one study's. Short forms come out commonest first."""
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    loose: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for text in texts:
        defined = dict(defined_abbreviations(text))
        for short, long in defined.items():
            if SHORT_FORM.fullmatch(short):
                uses[short.removesuffix("s").upper()][long.lower().replace("-", " ")] += 1
        # Some are not spelt from their letters, as in "glycated hemoglobin (HbA1c)".
        for first, second, short in set(_BEFORE_BRACKETS.findall(text)):
            if short not in defined and SHORT_FORM.fullmatch(short) and first.lower() not in STOP_WORDS:
                loose[short.upper()][f"{first} {second}".lower()] += 1
    for short in uses.keys() & loose.keys():
        uses[short].update({long: count for long, count in loose[short].items() if count >= 5 * _FEWEST_STUDIES})
    ranked = sorted(uses, key=lambda short: (-uses[short].total(), short))
    return Glossary({short: meanings for short in ranked if (meanings := _meanings(uses[short]))})


def _meanings(uses: Counter[str]) -> dict[str, float]:
    """Spellings with the same stems are one meaning."""
    spelling: dict[tuple[str, ...], str] = {}
    counts: Counter[str] = Counter()
    for long, count in sorted(uses.items(), key=lambda use: (-use[1], use[0])):
        counts[spelling.setdefault(tuple(stems(long)), long)] += count
    fewest = max(_FEWEST_STUDIES, _SMALLEST_SHARE * uses.total())
    return {
        long: round(count / uses.total(), 2) for long, count in counts.most_common(_MOST_MEANINGS) if count >= fewest
    }
