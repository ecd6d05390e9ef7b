"""A whole document in a line, short enough for the reranker to read beside another."""

from rapidfuzz import fuzz

from linkage.documents.document import Document
from linkage.text.normalise import fold

_WORDS_OF_A_TITLE, _WORDS_OF_TREATMENTS, _WORDS_OF_CONDITIONS = 32, 10, 7
_SAME_TITLE = 90


def card_of(document: Document) -> str:
    """A second title comes last, since the end is what gets cut."""
    name = document.spelt_out or document.name
    other = document.title if document.short_title and fuzz.ratio(document.title, document.name) < _SAME_TITLE else ""
    parts = (
        (document.acronym, _WORDS_OF_CONDITIONS),
        (name, _WORDS_OF_A_TITLE),
        (", ".join(document.interventions[:4]), _WORDS_OF_TREATMENTS),
        (", ".join(document.conditions[:2]), _WORDS_OF_CONDITIONS),
        (other, _WORDS_OF_A_TITLE),
    )
    return fold("; ".join(" ".join(text.split(maxsplit=most)[:most]) for text, most in parts if text))
