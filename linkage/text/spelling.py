"""Correcting slips against the registry's own vocabulary."""

import re
from collections.abc import Mapping

from rapidfuzz import process
from rapidfuzz.distance import OSA

from linkage.text.words import stem

# Plain words only: never a code, an acronym, or part of either.
_PLAIN_WORD = re.compile(r"(?<![\w-])[A-Za-z][a-z]{5,}(?!\w|-\d)")
# One letter can tell two drugs apart, and a new drug is in no vocabulary yet.
_DRUG_NAME = re.compile(r"(?:mab|[nl]ib|parib|vir|tide|stat|cel|sertib|platin|mycin|dotin|tecan)$")
_FEWEST_STUDIES = 3
_CLEAR_LEAD = 5


class Speller:
    """A word is corrected only if no study uses it and one common word is a single slip away."""

    def __init__(self, studies_using: Mapping[str, int]) -> None:
        self._studies_using = studies_using
        self._stems = {stem(word) for word, count in studies_using.items() if count >= _FEWEST_STUDIES}
        self._common: dict[tuple[str, int], list[str]] = {}
        for word, count in studies_using.items():
            if count >= _FEWEST_STUDIES:
                for length in range(len(word) - 1, len(word) + 2):
                    self._common.setdefault((word[0], length), []).append(word)

    def correct(self, text: str) -> str:
        return _PLAIN_WORD.sub(lambda found: self._correction(found.group()), text)

    def _correction(self, typed: str) -> str:
        word = typed.lower()
        if word in self._studies_using or stem(word) in self._stems or _DRUG_NAME.search(word):
            return typed
        choices = self._common.get((word[0], len(word)), [])
        near = [found[0] for found in process.extract(word, choices, scorer=OSA.distance, score_cutoff=1, limit=None)]
        near.sort(key=lambda choice: -self._studies_using[choice])
        if not near or (len(near) > 1 and self._studies_using[near[0]] < _CLEAR_LEAD * self._studies_using[near[1]]):
            return typed
        return typed[0] + near[0][1:]
