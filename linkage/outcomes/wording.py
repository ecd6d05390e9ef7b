"""How alike two outcomes' words are, over their variants."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz

from linkage.documents.outcome_parts import Outcome, take_apart
from linkage.outcomes.synonyms import with_usual_names
from linkage.text.abbreviations import defined_abbreviations
from linkage.text.glossary import SHORT_FORM, shipped_glossary
from linkage.text.normalise import fold
from linkage.text.vocabulary import FILLER_IN_OUTCOMES, OPPOSITES
from linkage.text.words import stems

_SHORT_NAME = 4


@dataclass(frozen=True)
class Pair:
    """Two outcomes with abbreviations expanded, in a fixed order: it never matters which was given first."""

    first: Outcome
    second: Outcome

    @property
    def texts(self) -> tuple[str, str]:
        return fold(self.first.timeless), fold(self.second.timeless)

    @property
    def is_identical(self) -> bool:
        first, second = (stems(outcome.timeless) for outcome in (self.first, self.second))
        return bool(first) and first == second

    @property
    def is_opposed(self) -> bool:
        first, second = (set(stems(outcome.measure)) for outcome in (self.first, self.second))
        sides = [
            ([side <= first for side in pair], [side <= second for side in pair]) for pair in OPPOSITES["anywhere"]
        ]
        return any(sum(mine) == sum(theirs) == 1 and mine != theirs for mine, theirs in sides)

    @property
    def swaps_a_word(self) -> bool:
        """Two short names with a word in common and a word of their own, as overall and disease-free survival are."""
        mine, theirs = (content(one.measure) | {*re.findall(r"\d+", one.measure)} for one in (self.first, self.second))
        shorter, longer = coverage(mine, theirs)
        return max(len(mine), len(theirs)) <= _SHORT_NAME and longer > 0 and shorter < 1

    @property
    def swaps_a_number(self) -> bool:
        """As PASI 75 and PASI 90 do."""
        first, second = self.first.measure.lower(), self.second.measure.lower()
        return first != second and re.sub(r"\d+", "0", first) == re.sub(r"\d+", "0", second)

    def features(self) -> list[float]:
        first, second = self.first, self.second
        mine, theirs = content(first.timeless), content(second.timeless)
        shared = len(_shared(mine, theirs))
        lengths = sorted(map(len, (mine, theirs)))
        ends = [
            [stem for stem in stems(outcome.measure) if stem not in FILLER_IN_OUTCOMES][-1:]
            for outcome in (first, second)
        ]
        return [
            *coverage(mine, theirs),
            *coverage(content(first.measure), content(second.measure)),
            max((coverage(content(a), content(b))[1] for a in first.variants for b in second.variants), default=0),
            fuzz.token_sort_ratio(*self.texts) / 100,
            fuzz.partial_ratio(*self.texts) / 100,
            lengths[0] - shared,
            lengths[1] - shared,
            shared,
            *lengths,
            theirs.issuperset(ends[0]) + mine.issuperset(ends[1]),
            coverage(frozenset(stems(first.text)), frozenset(stems(second.text)))[0],
            _has_initials(first.text, second.text) or _has_initials(second.text, first.text),
            max(len(first.variants), len(second.variants)),
        ]


def pair_of(first: str, second: str, context: str = "") -> Pair:
    """`context` is text around the outcomes that may define their abbreviations."""
    first, second = sorted((first, second), key=lambda text: (-len(text), text))
    defined = dict(defined_abbreviations(f"{context}. {first}. {second}"))
    known = set(stems(f"{first} {second}"))
    expanded = [take_apart(with_usual_names(_expand(text, defined, known))) for text in (first, second)]
    return Pair(*sorted(expanded, key=lambda outcome: (-len(outcome.timeless), outcome.text)))


@lru_cache(maxsize=100_000)
def content(text: str) -> frozenset[str]:
    found = frozenset(stems(with_usual_names(text)))
    return frozenset(stem for stem in found - FILLER_IN_OUTCOMES if not stem.isdigit()) or found


def coverage(first: frozenset[str], second: frozenset[str]) -> tuple[float, float]:
    """The share of the shorter and of the longer text's words that both have."""
    shorter, longer = sorted(map(len, (first, second)))
    shared = len(_shared(first, second))
    return (shared / shorter, shared / longer) if shorter else (0.0, 0.0)


def share_found(own: frozenset[str], other: frozenset[str]) -> float:
    return len(_shared(own, other)) / max(1, len(_shared(own, own)))


def _shared(first: frozenset[str], second: frozenset[str]) -> set[str]:
    """Stems that differ only after their sixth letter count, as in "parasit" and "parasitemia"."""
    return {stem[:6] for stem in first} & {stem[:6] for stem in second}


def _expand(text: str, defined: dict[str, str], known: set[str]) -> str:
    for short, long in defined.items():
        text = re.sub(rf"\s*[(\[]\s*{re.escape(short)}\s*[)\]]", "", text) if long in text else text
        text = text if long in text else re.sub(rf"(?<!\w){re.escape(short)}(?!\w)", long.replace("\\", ""), text)
    return SHORT_FORM.sub(lambda found: shipped_glossary().long_form(found.group(), known) or found.group(), text)


def _has_initials(text: str, other: str) -> bool:
    initials = "".join(word[0] for word in re.findall(r"[a-z]+", other.lower()) if word not in ("of", "and", "the"))
    return any(len(short) >= 3 and short.lower() in initials for short in SHORT_FORM.findall(text))
