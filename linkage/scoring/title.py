"""All that is read from one title."""

import math
from functools import cached_property, lru_cache

from linkage.registry.lexicon import Lexicon
from linkage.scoring import contrasts, trial_names
from linkage.text.glossary import SHORT_FORM, shipped_glossary
from linkage.text.identifiers import codes_in
from linkage.text.normalise import fold
from linkage.text.words import phases_named

_LONGEST_TITLE = 1_000


class Title:
    def __init__(self, text: str, lexicon: Lexicon) -> None:
        self.text, self.folded, self._lexicon = text, fold(text), lexicon
        self.terms = lexicon.terms(text)
        self.weights = {term: lexicon.rarity(term) for term in self.terms}
        self.total = sum(self.weights.values())
        self.norm = math.hypot(*self.weights.values())
        self.joined = " ".join(self.terms)
        self.pairs = set(zip(self.terms, self.terms[1:], strict=False))
        self.letter_runs = {self.joined[at : at + 4] for at in range(len(self.joined) - 3)}
        self.phases = phases_named(self.folded)
        self.clinical = contrasts.clinical_choices(self.folded)
        self.design = contrasts.design_choices(self.folded)
        self.offshoots = contrasts.offshoots(self.folded)
        self.parts = contrasts.parts_named(self.folded)

    @cached_property
    def stands_for(self) -> dict[str, list[str]]:
        """For each abbreviation, the terms of its long form."""
        longs = {short: shipped_glossary().long_form(short, set()) for short in SHORT_FORM.findall(self.text)}
        term, terms = self._lexicon.term, self._lexicon.terms
        return {term(short.lower()): terms(long) if long else [] for short, long in longs.items()}

    @cached_property
    def other_forms(self) -> set[str]:
        """What its abbreviations stand for, and what its phrases are shortened to."""
        spelt_out = set() if self.text.isupper() else set().union(*self.stands_for.values())
        shortened = shipped_glossary().short_forms(self.terms)
        return spelt_out | {self._lexicon.term(short.lower()) for short, _ in shortened}

    @cached_property
    def names(self) -> set[str]:
        return trial_names.names_in(self.text, self._lexicon)

    @cached_property
    def spellable(self) -> set[str]:
        return trial_names.spellable(self.folded)

    @cached_property
    def codes(self) -> set[str]:
        return set(codes_in(self.text))


@lru_cache(maxsize=4_000)
def read_title(text: str, lexicon: Lexicon) -> Title:
    return Title(text[:_LONGEST_TITLE], lexicon)
