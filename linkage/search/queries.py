"""The words that a record is searched by."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from linkage.documents.document import Document
from linkage.documents.lexicon import Lexicon
from linkage.profiles.reading import acronym_words
from linkage.profiles.trial_names import TOKEN
from linkage.text.abstracts import LONGEST_ABSTRACT
from linkage.text.glossary import SHORT_FORM, shipped_glossary
from linkage.text.normalise import fold

_MOST_FIELD_TERMS = 25
_FIELD_WEIGHT = 0.6
_LONGEST_PHRASE = 7
_MOST_ABSTRACT_TERMS = 80
_ABSTRACT_WEIGHT = 0.3


# Each term with its weight.
Query = dict[str, float]


def word_queries(document: Document, lexicon: Lexicon) -> list[Query]:
    """The titles alone; and then with the abstract, or with the most telling words of the other cells."""
    terms = {term for title in document.titles for term in lexicon.terms(title)}
    by_title = dict.fromkeys(terms | {lexicon.term(word) for word in acronym_words(document.acronym)}, 1.0)
    by_title = dict(_other_forms(document, lexicon)) | by_title
    if document.abstract:
        return [by_title, _by_abstract(document.abstract, by_title, lexicon)]
    listed = set(lexicon.terms(" ; ".join(document.conditions + document.interventions + document.identifiers)))
    listed |= {word for term in listed for long in lexicon.meanings(term)[:1] for word in long}
    known = (lexicon.studies_with.keys() & listed) - by_title.keys()
    rarest = sorted(known, key=lambda term: (-lexicon.rarity(term), term))[:_MOST_FIELD_TERMS]
    more = dict.fromkeys(rarest + lexicon.terms(document.sponsor)[:_MOST_FIELD_TERMS], _FIELD_WEIGHT)
    return [by_title, more | by_title] if more else [by_title]


def _by_abstract(abstract: str, by_title: Query, lexicon: Lexicon) -> Query:
    """The rare words that it repeats. Its numbers are mostly results, which no registration has."""
    counts = Counter(term for term in lexicon.terms(abstract[:LONGEST_ABSTRACT]) if not term.isdigit())
    weights = {term: _ABSTRACT_WEIGHT * (1 + math.log(n)) for term, n in counts.items() if term in lexicon.studies_with}
    kept = sorted(weights, key=lambda term: (-weights[term] * lexicon.rarity(term), term))[:_MOST_ABSTRACT_TERMS]
    return {term: by_title.get(term, 0) + weights.get(term, 0) for term in (*by_title, *kept)}


def _other_forms(document: Document, lexicon: Lexicon) -> Iterator[tuple[str, float]]:
    """The titles' phrases abbreviated, and their abbreviations spelt out. A long form counts as one word in all."""
    for title in document.titles:
        terms = lexicon.terms(title)
        for start in range(len(terms)):
            phrases = (" ".join(terms[start : start + length]) for length in range(2, _LONGEST_PHRASE + 1))
            for short in filter(None, map(shipped_glossary().short_of.get, phrases)):
                yield lexicon.term(short.lower()), _FIELD_WEIGHT
        # A trial's name is stored with no gap in it, as "covidecho" is.
        joined = (lexicon.term(first + second) for first, second in pairwise(re.findall(TOKEN, fold(title))))
        yield from ((term, 1.0) for term in joined if term in lexicon.studies_with)
        for short in SHORT_FORM.findall(title) if not title.isupper() else ():
            long = lexicon.spelt_out(short)
            yield from ((term, min(_FIELD_WEIGHT, 1 / len(long))) for term in long)
