"""Learning the table of abbreviations from a registry."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from linkage.registries.reader import Registry
from linkage.storage.files import write_json
from linkage.text.abbreviations import defined_abbreviations
from linkage.text.glossary import SHORT_FORM, Glossary
from linkage.text.words import STOP_WORDS, stems

_BEFORE_BRACKETS = re.compile(r"\b([A-Za-z]{4,}) ([A-Za-z]{4,}) \(([A-Za-z0-9]{4,8})\)")
_FEWEST_STUDIES = 3
_MOST_MEANINGS = 4
_SMALLEST_SHARE = 0.04


def train_glossary(registry: Registry, output: Path) -> int:
    texts = registry.query(
        """SELECT concat_ws('. ', official_title, summary,
            array_to_string([concat_ws('. ', outcome.measure, outcome.description) FOR outcome IN outcomes], '. '))
        FROM studies"""
    )
    glossary = learn_glossary(text for batch in texts.to_batches(10_000) for text in batch[0].to_pylist())
    write_json(output, glossary.meanings, indent=None)
    return len(glossary.meanings)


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
