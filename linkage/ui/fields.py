"""A document's fields as people are shown them, in `explain` and on the review page."""

from linkage.documents.document import Document, Kind
from linkage.documents.record import Record
from linkage.text.abstracts import LONGEST_ABSTRACT
from linkage.text.normalise import one_line

_LONGEST = 400
_PLACE = ("journal", "volume", "issue", "pages")
# These say what the trial is, so their words are set against each other.
DESCRIBING = ("Title", "Short title", "Acronym", "Conditions", "Interventions")


def fields_beside(first: Document, second: Document) -> list[tuple[str, str, str]]:
    """Each field's name and its two values, where either document has one."""
    mine, theirs = _fields(first), _fields(second)
    if mine["Abstract"] and not theirs["Abstract"]:
        theirs |= {"Abstract": theirs["Summary"], "Summary": ""}
    return [(name, mine[name], theirs[name]) for name in mine if mine[name] or theirs[name]]


def citations_beside(first: Record, second: Record) -> list[tuple[str, str, str]]:
    """The same for where two rows were published."""
    both = ((name, *(getattr(one.citation, name) for one in (first, second))) for name in _PLACE)
    return [(name.title(), mine, theirs) for name, mine, theirs in both if mine or theirs]


def _fields(document: Document) -> dict[str, str]:
    title = document.title or document.short_title
    facts = {
        "Acronym": document.acronym,
        "Conditions": "; ".join(document.conditions),
        "Interventions": "; ".join(document.interventions),
        "Sponsor": document.sponsor,
        "Identifiers": ", ".join(document.identifiers + document.publications * (not document.nct_id)),
        "Phase": "/".join(filter(str.isdigit, document.phase)),
        "Start": document.start_date,
        "Enrolment": document.enrollment,
        "Investigator": "; ".join(document.investigators) * (document.kind != Kind.PAPER),
        "Authors": "; ".join(document.investigators) * (document.kind == Kind.PAPER),
        "Published": document.published,
        "Primary outcomes": document.primary_outcomes,
        "Summary": document.summary,
    }
    texts = {name: one_line(str(fact or "")) for name, fact in facts.items()}
    shortened = {name: text[:_LONGEST] + "…" * (len(text) > _LONGEST) for name, text in texts.items()}
    titles = {"Title": title, "Short title": document.short_title * (document.short_title != title)}
    return titles | {"Abstract": one_line(document.abstract)[:LONGEST_ABSTRACT]} | shortened
