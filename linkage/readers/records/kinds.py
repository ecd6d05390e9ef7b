"""What kind of document a row is, by what its own cells hold."""

import re
from collections.abc import Mapping

from linkage.documents.document import Kind
from linkage.documents.people import people_in
from linkage.text.abstracts import LONGEST_ABSTRACT, tells_results
from linkage.text.identifiers import id_spans, without_ids

# What each filled cell counts for. A trial may have a summary, a year and authors, so those only back up the others.
_SIGNS_OF_A_CITATION = {"journal": 1.5, "paper_type": 1, "pmid": 1, "doi": 1, "pages": 1, "full_text": 2}
_WEAK_SIGNS, _WEAK_SIGN = ("authors", "published", "summary"), 0.5
_RESULTS, _IN_THE_PAST, _BYLINE, _FROM_A_LIBRARY, _A_CITATION = 1, 0.5, 0.5, 1.5, 1.5
_WAS_DONE = re.compile(r"\b(?:[Ww]e|were) (?:\w+ly )?\w{2,}ed\b")
_AUTHORS_OF_A_BYLINE = 3
_SIGNS_OF_A_TRIAL = ("sponsor", "investigator", "status", "phase", "start_date", "criteria", "department", "sites")
_REGISTRY_PAGE = re.compile(r"(?m)^https?://(?:trialsearch\.who\.int|(?:www\.)?who\.int/trialsearch)/\S+")
_SECONDARY_TYPE = re.compile(
    r"(?im)^(?:(?:systematic |scoping )?review|meta-analysis|editorial|comment|news|case reports?"
    r"|(?:practice )?guideline)$"
)
_PRIMARY_TYPE = re.compile(r"(?i)trial|study")
_SECONDARY_TITLE = re.compile(
    r"(?i)\b(?:(?:systematic|narrative|literature|scoping|umbrella|critical|comprehensive|rapid|Cochrane) review"
    r"|review of (?:the )?(?:literature|evidence))\b|[:.?] (?:an? )?(?:review|overview|commentary|editorial)\b"
    r"|^(?:an? (?:review|overview)(?!.*:.*\btrial\b)|commentary|editorial|comments? on|reply to|response to comment)\b"
    r"|^(?:re:|journal club|letter to the editor|(?:the )?authors?'? repl(?:y|ies))"
    r"|\bcase reports?\b|\bin (?:\w+ )?(?:rats|mice)\b"
    r"|(?:^|[:.?] )(?:an? )?(?:\w+ )?meta-?analysis\b"
)
_SECONDARY_ABSTRACT = re.compile(
    r"(?i)\bth(?:is|e present) (?:(?:systematic|narrative|brief|short) )?"
    r"(?:review|commentary|editorial|meta-analysis)\b|\b(?:we|this (?:article|paper)) (?:briefly )?reviews?\b"
    r"|\bwe searched (?:the )?(?:PubMed|MEDLINE|Embase|Cochrane)|\bdatabases were searched\b"
    r"|\b(?:we|this (?:article|paper)) summari[sz]es? (?:\w+ ){0,3}(?:evidence|literature)\b"
)
_REPORTS_A_TRIAL = re.compile(r"(?i)\brandomi[sz]ed\b.*\b(?:trial|study)\b(?! *s)|\btrial\b|\bprotocol\b")


def kind_of(cells: Mapping[str, str], *, is_from_library: bool) -> Kind:
    """A row is a paper if it holds a citation, and more of one than of the facts that an office keeps on a trial."""
    as_citation = sum(worth for name, worth in _SIGNS_OF_A_CITATION.items() if cells[name])
    as_citation += _RESULTS * tells_results(cells["summary"]) or _IN_THE_PAST * bool(_WAS_DONE.search(cells["summary"]))
    as_citation += _BYLINE * _is_byline(cells["authors"]) + _FROM_A_LIBRARY * is_from_library
    as_citation += _WEAK_SIGN * sum(bool(as_citation and cells[name]) for name in _WEAK_SIGNS)
    is_cited = as_citation >= _A_CITATION and as_citation > sum(bool(cells[name]) for name in _SIGNS_OF_A_TRIAL)
    return Kind.PAPER if is_cited and not copied_registration(cells) else Kind.TRIAL


def _is_byline(authors: str) -> bool:
    names = people_in(authors) if ";" in authors or "\n" in authors else authors.split(",")
    return len(names) >= _AUTHORS_OF_A_BYLINE or "et al" in authors


def copied_registration(cells: Mapping[str, str]) -> str:
    """The number of a registration that a library lists among papers. CENTRAL gives it as the author or the journal."""
    text = cells["journal"] * bool(re.fullmatch(r"https?://\S+", cells["journal"]))
    if cells["journal"] + cells["authors"] and len(without_ids(cells["authors"]).replace(",", " ").split()) <= 1:
        text = " ".join([text, cells["authors"], *_REGISTRY_PAGE.findall(cells["mentions"])])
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
