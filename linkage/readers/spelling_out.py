"""Giving a title in shorthand a twin in whole words, which is matched beside it."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from linkage.documents.document import Kind
from linkage.documents.record import Record, Repair
from linkage.profiles.word_vectors import shipped_vectors, unit
from linkage.text.normalise import one_line
from linkage.text.shorthand import Shorthand, shipped_shorthand
from linkage.text.words import stems

_TOKEN = re.compile(r"\w+(?:[/&+-]\w+)*[+/]?")
_PART = re.compile(r"\w+")
_LONGEST_TITLE = 1_000
# What each later place among a short form's meanings costs, in cosine to the rest of the row.
_LESS_USUAL = 0.15
# A word that this many studies use is a word of its own, such as "all" or "map", unless its case is the entry's.
_A_WORD_FROM = 30
_SHORTEST_IN_ANY_CASE, _LONGEST_INITIALS = 3, 4


class Writer:
    """The office's `own` entries come before the shipped ones."""

    def __init__(self, studies_using: Mapping[str, int], own: Shorthand | None = None) -> None:
        self._studies_using, self._as_typed = studies_using, shipped_shorthand().meanings
        self._in_any_case = shipped_shorthand().in_any_case
        self._own_in_any_case = own.in_any_case if own else {}
        # Only an office's entries, and a few of the shipped ones, are more than one token.
        phrases = [short for short in (*self._own_in_any_case, *self._as_typed) if not _TOKEN.fullmatch(short)]
        longest_first = (rf"(?i:{re.escape(short)})(?!\w)" for short in sorted(phrases, key=len, reverse=True))
        self._token = re.compile("|".join([*longest_first, _TOKEN.pattern]))

    def with_twin(self, record: Record, header: str) -> Record:
        document = record.document
        if document.kind == Kind.PAPER or record.is_foreign:
            return record
        typed = document.title[:_LONGEST_TITLE]
        row = " ".join((typed, *document.conditions, *document.interventions))[:_LONGEST_TITLE]

        def spelt_out(found: re.Match[str]) -> str:
            token = found.group()
            if meanings := self._meanings(token, is_shouted=typed.isupper()):
                return _likeliest(meanings, row.replace(token, " ")) + " " * token.endswith("/")
            return token if _PART.fullmatch(token) else _PART.sub(spelt_out, token)

        twin = one_line(self._token.sub(spelt_out, typed))
        if set(stems(twin)) <= set(stems(typed)):
            return record
        repairs = (*record.repairs, Repair(header, "shorthand", typed, twin))
        return replace(record, document=replace(document, spelt_out=twin), repairs=repairs)

    def _meanings(self, token: str, *, is_shouted: bool) -> list[str]:
        lower = token.lower()
        if lower in self._own_in_any_case:
            return self._own_in_any_case[lower]
        is_a_word = self._studies_using.get(lower, 0) >= _A_WORD_FROM
        if is_a_word and is_shouted and len(token) <= _LONGEST_INITIALS:
            return []
        found = self._as_typed.get(token) or self._as_typed.get(lower if token.istitle() else token.removesuffix("s"))
        if not found and (is_shouted or not is_a_word) and len(token) >= _SHORTEST_IN_ANY_CASE:
            found = self._in_any_case.get(lower)
        return found or []


def _likeliest(meanings: list[str], rest_of_row: str) -> str:
    if len(meanings) == 1:
        return meanings[0]
    vectors = unit(shipped_vectors().of_terms(map(stems, [rest_of_row, *meanings])))
    return meanings[int(np.argmax(vectors[1:] @ vectors[0] - _LESS_USUAL * np.arange(len(meanings))))]
