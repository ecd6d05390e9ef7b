"""What a language model is shown of a row or a study: the fields that describe the trial, and no others."""

from collections.abc import Sequence

from linkage.documents.document import Document, Kind
from linkage.documents.record import Record
from linkage.text.identifiers import without_nct_ids
from linkage.text.normalise import digest, one_line

Fields = dict[str, str]

_SHORT, _LONG, _ABSTRACT = 200, 500, 1_800


def described(document: Document) -> Fields:
    """NCT IDs are hidden, so that a row whose answer is known looks like any other."""
    ages = (f"from {document.youngest_years:g}" if document.youngest_years else "", _up_to(document.oldest_years))
    fields = {
        "title": (document.title, _LONG),
        "other titles": (_joined([document.short_title, *document.other_titles], but=document.title), _LONG),
        "acronym": (document.acronym, _SHORT),
        "protocol numbers": (_joined(document.identifiers), _SHORT),
        "sponsor": (document.sponsor, _SHORT),
        "design": (_joined([document.study_type, document.phase]), _SHORT),
        "start": (str(document.start_date or ""), _SHORT),
        "published": (str(document.published or ""), _SHORT),
        "participants": (str(document.enrollment or ""), _SHORT),
        "ages": (" ".join(ages), _SHORT),
        "conditions": (_joined(document.conditions), _SHORT),
        "treatments": (_joined(document.interventions), _LONG),
        "primary outcomes": (document.primary_outcomes, _SHORT),
        "summary": (document.prose, _ABSTRACT if document.kind == Kind.PAPER else _LONG),
        "criteria": (document.criteria, _SHORT),
    }
    texts = {name: one_line(without_nct_ids(text[: 2 * most]))[:most].strip() for name, (text, most) in fields.items()}
    return {name: text for name, text in texts.items() if text}


def cited(record: Record) -> Fields:
    """A paper's authors are public, and tell its copies and its companions. A list's investigators are staff."""
    citation, fields = record.citation, described(record.document)
    if record.document.kind != Kind.PAPER:
        return fields
    place = _joined([citation.journal, citation.volume, citation.issue, citation.pages])
    more = {"authors": citation.authors.replace("\n", "; ")[:_LONG], "journal, volume, issue and pages": place[:_SHORT]}
    return fields | {name: text for name, text in more.items() if text}


def mark_of(record: Record) -> str:
    """A language model's word on a row holds only while this stays the same."""
    return digest(cited(record))


def _joined(texts: Sequence[str], but: str = "") -> str:
    return "; ".join(text for text in texts if text and text != but)


def _up_to(years: float | None) -> str:
    return f"up to {years:g}" if years else ""
