"""What the registry's own text says about a word: how rare it is, what it names, and its synonyms."""

import math
from dataclasses import dataclass
from functools import cached_property

from linkage.text.glossary import shipped_glossary
from linkage.text.shorthand import with_lay_words
from linkage.text.words import stem, words

_MOSTLY = 0.5


@dataclass(frozen=True, eq=False, repr=False)
class Lexicon:
    size: int
    studies_with: dict[str, int]
    treatment_share: dict[str, float]
    disease_share: dict[str, float]
    drug_named_by: dict[str, str]

    def rarity(self, term: str) -> float:
        """Inverse document frequency on a scale of 0 to 1, so that it means the same in a registry of any size."""
        return self._rarities.get(term, 1.0)

    def is_treatment(self, term: str) -> bool:
        return self.treatment_share.get(term, 0) >= _MOSTLY and not term.isdigit()

    def is_disease(self, term: str) -> bool:
        return self.disease_share.get(term, 0) >= _MOSTLY and not term.isdigit()

    def term_of_stem(self, stemmed: str) -> str:
        """A term is a stem, with one name for each drug."""
        return self.drug_named_by.get(stemmed, stemmed)

    def term(self, word: str) -> str:
        return self.term_of_stem(stem(word))

    def terms(self, text: str) -> list[str]:
        return [self.term(word) for word in words(text)]

    def spelt_out(self, abbreviation: str) -> list[str]:
        return self.terms(shipped_glossary().long_form(abbreviation, set()) or "")

    def meanings(self, term: str) -> list[list[str]]:
        """All that it may be short for, or the lay word for."""
        longs = with_lay_words().by_stems.get((term,), [])
        return [[self.term_of_stem(one) for one in long] for long in longs]

    @cached_property
    def names_of(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, drug in sorted(self.drug_named_by.items()):
            names.setdefault(drug, []).append(name)
        return names

    @cached_property
    def _rarities(self) -> dict[str, float]:
        scale = math.log(self.size + 1)
        return {term: math.log((self.size + 1) / count) / scale for term, count in self.studies_with.items()}
