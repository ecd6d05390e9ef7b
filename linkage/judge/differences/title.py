"""A title as the terms that it asserts, each with its place in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from linkage.documents.lexicon import Lexicon
from linkage.text.normalise import fold
from linkage.text.words import PHRASE, phrase_words

NOT = "non"
_NEGATIONS = ("not", "no", "without", "non", "never", "lacking")
_BOTH_WAYS = r"with(?:/| or | and | and/or | versus | vs\.? )without|or not|not only"
_SIGNS = {"<": "under", "<=": "under", ">": "over", ">=": "over", "+": "positive", "-": "negative"}
# A minus is a sign only after a marker, which is short or has a digit: "HER2- cancer", but not "low- and high-dose".
_SIGN = r"[<>]=?(?= ?\d)|(?<=\w)\+(?!\w)|(?:(?<=[a-z]\d)|(?<=\b[a-z]{2}))-(?![\w-]| and | or )"
_UNBROKEN = re.compile(r"[\w<>=+-]+")
_OPEN_BRACKET = re.compile(r"\([^)]*$")
_TOKEN = re.compile(
    rf"(?P<both>{_BOTH_WAYS})|(?P<sign>{_SIGN})|(?P<number>\d+[.,]\d+|\b\d+(?=(?:mg|mcg|g|ml|gy|iu)\b))|{PHRASE.pattern}"
)


class Word(NamedTuple):
    """A negation is part of its term: "not receiving" is the term of "receiving", after NOT."""

    term: str
    start: int
    end: int


@dataclass(frozen=True)
class Title:
    typed: str
    lexicon: Lexicon

    @cached_property
    def folded(self) -> str:
        return fold(self.typed)

    @cached_property
    def words(self) -> list[Word]:
        return list(self._words())

    def quote(self, start: int, end: int) -> str:
        """That part of the folded title, out to whole words, and as it was typed if folding only changed its case."""
        for around in _UNBROKEN.finditer(self.folded):
            if around.start() < end and start < around.end():
                start, end = min(start, around.start()), max(end, around.end())
        end += bool(_OPEN_BRACKET.search(self.folded, start, end)) and self.folded.startswith(")", end)
        part = self.folded[start:end]
        typed = " ".join(self.typed.split())
        if len(typed) == len(self.folded):
            return typed[start:end] if typed[start:end].lower() == part else part
        found = re.search(rf"(?<!\w){re.escape(part)}", typed, re.IGNORECASE)
        return found.group() if found else part

    def length_of(self, words: list[Word]) -> int:
        """In words, from the first of these to the last."""
        return self.words.index(words[-1]) - self.words.index(words[0]) + 1

    def joined(self, first: Word, second: Word) -> str:
        """The term that two words would be if written as one, as "follow up" is in "followup"."""
        return self._term(self.folded[first.start : first.end] + self.folded[second.start : second.end])

    def _words(self) -> Iterator[Word]:
        negated_from, last_end = None, None
        for found in _TOKEN.finditer(self.folded):
            text, (start, end) = found.group(), found.span()
            if text in _NEGATIONS:
                negated_from = start
                continue
            # The article follows a little word or a stop. The label in "hepatitis A" follows its noun.
            # And "vitamin D" is not the French "d'".
            is_label = text in ("a", "d") and last_end == start - 1 and not self.folded.startswith("'", end)
            plain = (
                [_SIGNS[text]]
                if found["sign"]
                else [text.replace(",", ".")]
                if found["number"] or is_label
                else phrase_words(text)
            )
            if len(plain) == 1 and text.endswith(f" {plain[0]}"):  # "at 200" has the shape of a drug's code
                start = end - len(plain[0])
            for word in () if found["both"] else plain:
                term = self._term(word)
                yield Word(term, start, end) if negated_from is None else Word(NOT + term, negated_from, end)
                negated_from, last_end = None, end

    def _term(self, word: str) -> str:
        return NOT + self.lexicon.term(word.removeprefix(NOT)) if word.startswith(NOT) else self.lexicon.term(word)
