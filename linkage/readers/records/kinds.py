"""What kind of document a row is, by what its own cells hold."""

import re
from collections.abc import Mapping

from linkage.documents.document import Kind
from linkage.documents.people import people_in
from linkage.text.abstracts import LONGEST_ABSTRACT, tells_results
from linkage.text.identifiers import id_spans, without_ids

# What each filled cell counts for. A trial may have an abstract, a year or an author, so none makes a citation alone.
_SIGNS_OF_A_CITATION = {
    "journal": 1.5,
    "paper_type": 1,
    "pmid": 1,
    "doi": 1,
    "authors": 0.5,
    "published": 0.5,
    "summary": 0.5,
}
_SEVERAL_AUTHORS, _RESULTS, _FROM_A_LIBRARY, _A_CITATION = 0.5, 1, 1.5, 1.5
_SIGNS_OF_A_TRIAL = ("sponsor", "investigator", "status", "phase", "start_date", "criteria", "department", "sites")
_REGISTRY_PAGE = re.compile(r"(?m)^https?://(?:trialsearch\.who\.int|(?:www\.)?who\.int/trialsearch)/\S+")
_SECONDARY_TYPE = re.compile(
    r"(?im)^(?:(?:systematic |scoping )?review|meta-analysis|editorial|comment|news|case reports?)$"
)
_PRIMARY_TYPE = re.compile(r"(?i)trial|study")
_SECONDARY_TITLE = re.compile(
    r"(?i)\b(?:(?:systematic|narrative|literature|scoping|umbrella|critical|comprehensive|rapid) review"
    r"|review of (?:the )?(?:literature|evidence))\b|[:.?] (?:an? )?(?:review|overview|commentary|editorial)\b"
    r"|^(?:an? (?:review|overview)|commentary|editorial|comments? on|reply to|response to comment)\b"
    r"|^(?:re:|journal club|letter to the editor)|\bcase reports?\b"
    r"|(?:^|[:.?] )(?:an? )?(?:network |updated )?meta-?analysis\b"
)
_SECONDARY_ABSTRACT = re.compile(
    r"(?i)\bth(?:is|e present) (?:(?:systematic|narrative|brief|short) )?"
    r"(?:review|commentary|editorial|meta-analysis)\b|\b(?:we|this (?:article|paper)) (?:briefly )?reviews?\b"
    r"|\bwe searched (?:the )?(?:PubMed|MEDLINE|Embase|Cochrane)"
)
_REPORTS_A_TRIAL = re.compile(r"(?i)\brandomi[sz]ed\b.*\b(?:trial|study)\b(?! *s)|\btrial\b|\bprotocol\b")


def kind_of(cells: Mapping[str, str], *, is_from_library: bool) -> Kind:
    """A row is a paper if it holds a citation, and more of one than of the facts that an office keeps on a trial."""
    authors = cells["authors"]
    as_citation = sum(worth for name, worth in _SIGNS_OF_A_CITATION.items() if cells[name])
    as_citation += _SEVERAL_AUTHORS * (len(people_in(authors)) > 1 or authors.count(",") > 1)
    as_citation += _RESULTS * tells_results(cells["summary"]) + _FROM_A_LIBRARY * is_from_library
    is_cited = as_citation >= _A_CITATION and as_citation > sum(bool(cells[name]) for name in _SIGNS_OF_A_TRIAL)
    return Kind.PAPER if is_cited and not copied_registration(cells) else Kind.TRIAL


def copied_registration(cells: Mapping[str, str]) -> str:
    """The number of a registration that a library lists among papers. CENTRAL gives it in the place of the authors."""
    if not cells["journal"] + cells["authors"] or len(without_ids(cells["authors"]).replace(",", " ").split()) > 1:
        return ""
    text = " ".join([cells["authors"], *_REGISTRY_PAGE.findall(cells["mentions"])])
    return "; ".join(dict.fromkeys(text[start:end] for start, end in id_spans(text)))


def review_sign(title: str, abstract: str, types: str) -> str:
    """The words that mark a review or a comment. A trial's report may have "a review of the literature" added."""
    if _PRIMARY_TYPE.search(types) and not _SECONDARY_TITLE.search(title):
        return ""
    found = _SECONDARY_TYPE.search(types)
    if not (found or _REPORTS_A_TRIAL.search(title)):
        found = _SECONDARY_ABSTRACT.search(abstract[:LONGEST_ABSTRACT])
    if (
        not found
        and (found := _SECONDARY_TITLE.search(title))
        and re.search(r"\band (?:an? )?$", title[: found.start()])
    ):
        return ""
    return found.group().strip(":.? ") if found else ""
