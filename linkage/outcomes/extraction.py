"""The outcomes that a paper announces, and the sentences that do. One that it only reports is not guessed at."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from linkage.documents.outcome_lists import Listed
from linkage.documents.outcome_parts import take_apart
from linkage.outcomes.tagging import Tagger
from linkage.text.sections import Part, Sentence, sentences_of
from linkage.text.vocabulary import FILLER_IN_OUTCOMES
from linkage.text.words import stems

_NOUN = r"(?:out-?comes?|end[ -]?points?|variables?|parameters?|measures?|criteri(?:on|a))"
_ANNOUNCES = {
    "primary": re.compile(
        rf"(?i)\b(?:(?:co-?)?primary|main|principal)\b(?: and secondary)?"
        rf"(?: (?!secondary|and )[\w/-]+){{0,3}}? {_NOUN}\b"
    ),
    "secondary": re.compile(rf"(?i)\bsecondary\b(?: [\w/-]+){{0,3}}? {_NOUN}\b"),
}
# These stand in for "the primary outcome was", in a paper that never says that.
_ANALYSIS = re.compile(
    r"(?i)\b(?:primary|main) (?:\w+ )?(?:analys[ie]s|objectives?|aims?)"
    r"(?: of (?:the|this|our) (?:[\w-]+ ){0,3}(?:study|trial))?"
    r" (?:was|were|is|are)"
    r"(?: to (?:evaluate|assess|determine|compare|measure|investigate|examine)(?! if| whether)|(?! to\b))"
    r"(?! (?:\w+ly )?(?:by|based|performed|conducted|done|carried|repeated|adjusted"
    r"|an? (?:\w+ )?intent|intent|per.protocol))"
)
_ASIDE = re.compile(r", [^,]{3,80}, (?=(?:was|were|is|are)\b)")
_FORMER = re.compile(r"\b(?:changed|switched|amended|revised) (?:from .{3,200}? )?to ")
# These speak of the primary outcome, and do not say what it is now.
_IN_PASSING = re.compile(
    r"(?i)\b(?:original|initial|former) (?:co-?)?primary|\bAs the primary (?=[^,]{0,40} met,)"
    r"|\([^()]*\b(?:in|of) the primary\b[^()]*\)"
)
_SECOND_SUBJECT = re.compile(r"(?i) and (?:primary|main)\b.*")
_TWO_PRIMARY = re.compile(r"(?i)\b(?:co-?|two |dual )primary")
_TOO_LOOSE = set(stems("similar significant difference group arm met achieved following same both two trial study"))
_OPENS_A_CLAUSE = re.compile(r"(?i)(?:was|were|is|are|which|that|whether|than|and|or|but|did|does)\b|\w+\)$")
_BRACKETED = re.compile(r"\([^()]*\)")
_GOES_ON = re.compile(
    r"(?i)\b(?:composite|combin(?:ed|ation)|defined|including|consisting|comprising|first occurrence)\b"
)
_ADDS_ONE = re.compile(
    r"(?i)\b(?:second|other|another|also|additional|further)\b(?: \w+){0,2} (?:co-?)?(?:primary|main)|co-?primary"
)
_LONGEST_TEXT, _LONGEST_SENTENCE = 500_000, 1_500
_MOST_OUTCOMES, _MOST_QUOTES = 30, 3
# How likely a sentence is to be the one that defines the outcome, by where it stands and what else it speaks of.
_WORTH_OF_PART = {Part.METHODS: 4, Part.ABSTRACT: 2, Part.INTRODUCTION: 0.5, Part.DISCUSSION: -3, Part.REFERENCES: -9}
_LEAST_WORTH = 0
_WORTH_OF_NAMING, _WORTH_OF_HEADING, _COST_OF_STATISTICS = 3, 1.5, 2
_SAFETY = re.compile(r"(?i)(?:primary|main) safety")
_ON_OUTCOMES = re.compile(r"(?i)outcome|end.?point|measure|assessment|efficacy")
_ON_STATISTICS = re.compile(
    r"(?i)\b(?:sample size|power(?:ed)?\b|statistic|analys[ie]|analyz|previous|regression|inferiority)"
)
_DEFINES = re.compile(
    rf"(?i){_NOUN}(?: \([^)]*\))?(?: (?:of|for|in) (?:[\w-]+ ){{0,4}}?(?:study|trial|interest))?"
    r",? ?(?::|was|were|is|are|will be|includ|compris)"
    rf"|\b(?:was|were|is|are|will be|as) (?:the|our|a) (?:co-?)?(?:primary|main)\b"
)


class Announced(NamedTuple):
    """`quotes` are the paper's own sentences on its primary outcomes, the one that defines them first."""

    outcomes: list[Listed]
    quotes: list[str]


class _Said(NamedTuple):
    sentence: Sentence
    outcomes: list[Listed]

    @property
    def is_defining(self) -> bool:
        return bool(self.outcomes and _DEFINES.search(self.sentence.text))

    @property
    def worth(self) -> float:
        (text, part, heading), is_defined = self.sentence, self.is_defining
        is_headed = announces(heading, "primary") and not announces(text, "primary")
        return (
            _WORTH_OF_PART.get(part, 0)
            + _WORTH_OF_NAMING * (1 if is_headed else (bool(self.outcomes) + is_defined) / 2)
            + _WORTH_OF_HEADING * (part == Part.METHODS and bool(_ON_OUTCOMES.search(heading)))
            - _COST_OF_STATISTICS
            * bool(_ON_STATISTICS.search(heading if is_defined or is_headed else f"{heading} {text}"))
        )


def announces(sentence: str, role: str) -> bool:
    return bool(_ANNOUNCES[role].search(sentence))


def outcomes_in_prose(text: str) -> list[Listed]:
    return announced_in(text).outcomes


def announced_in(text: str) -> Announced:
    """Each outcome is described by its sentences, and has its sentence's time frame if it has none of its own."""
    sentences = [one._replace(text=one.text[:_LONGEST_SENTENCE]) for one in sentences_of(text[:_LONGEST_TEXT])]
    primary, secondary = (_best(list(_said(sentences, role))) for role in _ANNOUNCES)
    if not any(one.outcomes for one in primary):
        reworded = ((one, _ANALYSIS.sub("primary outcome was", one.text)) for one in sentences)
        others = [_Said(one, list(_named(new, "primary", one.text))) for one, new in reworded if new != one.text]
        primary = _best([one for one in others if one.outcomes]) or primary
    # A later sentence mostly says the first again, in other words.
    quotes, naming = list(dict.fromkeys(one.sentence.text for one in primary)), [one for one in primary if one.outcomes]
    naming = naming[:1] + [one for one in naming[1:] if _ADDS_ONE.search(one.sentence.text)]
    described = _FORMER.sub("", " ".join(quotes))
    listed = [each._replace(description=described) for one in naming for each in one.outcomes]
    found: dict[tuple[str, str], Listed] = {}
    for each in (*listed, *(each for one in secondary for each in one.outcomes)):
        found.setdefault((each.role, each.outcome.timeless.lower()), each)
    return Announced(list(found.values())[:_MOST_OUTCOMES], quotes)


def _said(sentences: list[Sentence], role: str) -> Iterator[_Said]:
    for before, one in zip([None, *sentences], sentences, strict=False):
        is_first = not (before and before.heading == one.heading)
        if announces(text := _IN_PASSING.sub("", one.text), role):
            yield _Said(one, list(_named(text, role, one.text)))
        elif is_first and one.part != Part.RESULTS and announces(_SECOND_SUBJECT.sub("", one.heading), role):
            # A heading announces what the sentence beneath it names.
            is_short = not re.search(r"\b(?:was|were|is|are|will)\b", one.text)
            yield _Said(one, list(_named(f"{one.heading}: {one.text}", role, one.text)) if is_short else [])


def _best(said: list[_Said]) -> list[_Said]:
    """A whole paper comes back to its outcomes many times, in looser words, so only those near the best are kept."""
    ranked = sorted(said, key=lambda one: -one.worth)
    # An introduction tells of other trials' outcomes.
    ranked = [one for one in ranked if one.is_defining or one.sentence.part != Part.INTRODUCTION]
    near = [one for one in ranked if one.worth >= ranked[0].worth - _WORTH_OF_HEADING][:_MOST_QUOTES]
    if near and near[0].worth < _LEAST_WORTH:
        return []
    defining = [one for one in near if one.is_defining]
    if near and not (near[0].outcomes or defining):
        return near[:1] + [one for one in ranked if one.is_defining and one.worth > _WORTH_OF_NAMING][:1]
    return near[:1] + [one for one in defining if one is not near[0] and not _SAFETY.search(one.sentence.text)]


def _named(text: str, role: str, description: str) -> Iterator[Listed]:
    for clause in (one for one in _clauses(_FORMER.sub("", text)) if announces(one, role)):
        is_alone = not all(announces(clause, other) for other in _ANNOUNCES)
        phrases = _phrases(clause, role) or _phrases(_ASIDE.sub(" ", clause), role)
        if len(phrases) == 1 and role == "primary" and _TWO_PRIMARY.search(clause):
            halves = phrases[0].split(" and ")
            phrases = halves if len(halves) == 2 and all(take_apart(one).days for one in halves) else phrases
        for phrase in phrases:
            outcome = take_apart(phrase)
            if is_alone and not outcome.days:
                outcome = take_apart(phrase, take_apart(clause).time_frame)
            yield Listed(role, outcome, description)


def _clauses(sentence: str) -> list[str]:
    """A semicolon parts the primary outcomes from the secondary ones, where each side announces its own."""
    first, _, second = sentence.rpartition("; ")
    are_apart = announces(first, "primary") and announces(second, "secondary") and not announces(first, "secondary")
    return [f"{first}.", second] if are_apart else [sentence]


def _phrases(sentence: str, role: str) -> list[str]:
    """What stands in an outcome's brackets, or in its definition, is no further outcome."""
    spans: list[tuple[int, int]] = []
    for start, end in Tagger.shipped().spans(sentence, of_secondary=role == "secondary"):
        before = sentence[spans[-1][0] : start] if spans else ""
        is_inside = before.count("(") > before.count(")") or _GOES_ON.search(_BRACKETED.sub("", before))
        spans.append((spans.pop()[0] if is_inside else start, end))
    return list(filter(_is_whole, (sentence[start:end].strip(" ,;:.") for start, end in spans)))


def _is_whole(phrase: str) -> bool:
    """The tagger may mark a scrap, such as what is left of "primary outcome (PO)"."""
    telling = (
        {stem for stem in stems(take_apart(phrase).timeless) if not stem.isdigit()} - FILLER_IN_OUTCOMES - _TOO_LOOSE
    )
    is_scrap = _OPENS_A_CLAUSE.match(phrase) or announces(phrase, "secondary")
    return bool(telling and re.search(r"[^\W\d]{2}", phrase) and not is_scrap)
