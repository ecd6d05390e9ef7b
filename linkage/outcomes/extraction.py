"""The outcomes that an abstract or a methods passage announces. One that it only reports is not guessed at."""

import re

from linkage.documents.outcome_lists import Listed
from linkage.documents.outcome_parts import take_apart
from linkage.outcomes.tagging import Tagger
from linkage.text.normalise import one_line

_SENTENCE = re.compile(
    r"(?:[^\n]|\n(?=[a-z])|(?<=:)\n)+?(?:(?<!\bvs)(?<!\bal)(?<!\b[a-z])\.(?=\s+[A-Z(“\"])|$|(?=\n[^a-z])(?<!:))"
)
_NOUN = r"(?:out-?comes?|end[ -]?points?|variables?|parameters?|measures?|criteri(?:on|a))"
_ANNOUNCES = {
    "primary": re.compile(rf"(?i)\b(?:(?:co-?)?primary|main|principal)\b(?: (?!secondary)[\w/-]+){{0,3}}? {_NOUN}\b"),
    "secondary": re.compile(rf"(?i)\bsecondary\b(?: [\w/-]+){{0,3}}? {_NOUN}\b"),
}
_ASIDE = re.compile(r", [^,]{3,80}, (?=(?:was|were|is|are)\b)")
_FORMER = re.compile(r"\b(?:changed|switched|amended|revised) from .{3,200}? to ")
# What is left of "primary outcome (PO)".
_LABEL = re.compile(r"\w+\)")
_LONGEST_TEXT, _LONGEST_SENTENCE = 50_000, 1_500
_MOST_OUTCOMES = 30


def sentence_spans(text: str) -> list[tuple[int, int]]:
    return [found.span() for found in _SENTENCE.finditer(text)]


def announces(sentence: str, role: str) -> bool:
    return bool(_ANNOUNCES[role].search(sentence))


def outcomes_in_prose(text: str, tagger: Tagger | None = None) -> list[Listed]:
    """Each has its sentence as its description, and that sentence's time frame if it has none of its own."""
    tagger, text = tagger or Tagger.shipped(), text[:_LONGEST_TEXT]
    found: dict[tuple[str, str], Listed] = {}
    sentences = (_FORMER.sub("", one_line(text[start:end])[:_LONGEST_SENTENCE]) for start, end in sentence_spans(text))
    for sentence in (clause for one in sentences for clause in _clauses(one)):
        for role in (role for role in _ANNOUNCES if announces(sentence, role)):
            is_alone = not all(announces(sentence, other) for other in _ANNOUNCES)
            for phrase in _phrases(sentence, role, tagger) or _phrases(_ASIDE.sub(" ", sentence), role, tagger):
                if re.search(r"[^\W\d]{2}", phrase) and not (
                    announces(phrase, "secondary") or _LABEL.fullmatch(phrase)
                ):
                    outcome = take_apart(phrase)
                    if is_alone and not outcome.days:
                        outcome = take_apart(phrase, take_apart(sentence).time_frame)
                    found.setdefault((role, outcome.timeless.lower()), Listed(role, outcome, sentence))
    return sorted(found.values(), key=lambda one: one.role)[:_MOST_OUTCOMES]


def _clauses(sentence: str) -> list[str]:
    """A semicolon parts the primary outcomes from the secondary ones, where each side announces its own."""
    first, _, second = sentence.rpartition("; ")
    are_apart = announces(first, "primary") and announces(second, "secondary") and not announces(first, "secondary")
    return [f"{first}.", second] if are_apart else [sentence]


def _phrases(sentence: str, role: str, tagger: Tagger) -> list[str]:
    return [
        sentence[start:end].strip(" ,;:.") for start, end in tagger.spans(sentence, of_secondary=role == "secondary")
    ]
