"""What a paper's title, abstract and type say about its trial."""

import re
from calendar import month_name
from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import date

from linkage.records.record import Trial
from linkage.text.identifiers import id_spans, without_ids
from linkage.text.normalise import one_line
from linkage.text.words import phases_named

LONGEST_ABSTRACT = 6_000
_MONTHS = [name[:3] for name in month_name]
_MONTH = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_YEAR = r"(?:19|20)\d\d"
# In "from March to June 2020" the first month has no year of its own.
_PERIOD = re.compile(
    rf"\b(?:[Bb]etween|[Ff]rom|[Ss]ince|started (?:in|on)|began (?:in|on)) (?:the )?(?:{_DAY} (?:of )?)?{_MONTH}"
    rf"[^.;]{{0,30}}?\b({_YEAR})\b"
)
_NUMBER = r"(?<![\d.·])(\d{1,3}(?:[, ]\d{3})+|\d+)"
_PEOPLE = (
    r"(?:patients|participants|subjects|women|men|children|adults|adolescents|infants|individuals|volunteers|people"
    r"|persons|cases|workers|survivors|were (?:random|enrolled|included|recruited))"
)
_COUNTED = re.compile(rf"{_NUMBER}(?: \([^)]{{0,12}}\))? ?(?:[A-Za-z][\w-]*,? ){{0,4}}?{_PEOPLE}|\b[nN] ?= ?{_NUMBER}")
_ENROLLING = re.compile(r"(?i)random|enrol|recruit|includ|total of|assigned")
_NEAR = 60
_SECONDARY_TYPE = re.compile(
    r"(?im)^(?:(?:systematic |scoping )?review|meta-analysis|editorial|comment|news|case reports?)$"
)
_PRIMARY_TYPE = re.compile(r"(?i)trial|study")
_SECONDARY_TITLE = re.compile(
    r"(?i)\b(?:(?:systematic|narrative|literature|scoping|umbrella|critical|comprehensive|rapid) review"
    r"|review of (?:the )?(?:literature|evidence))\b|[:.?] (?:an? )?(?:review|overview|commentary|editorial)\b"
    r"|^(?:an? )?(?:review|overview|commentary|editorial|comments? on|reply to|response to comment)\b"
    r"|^(?:re:|journal club|letter to the editor)|\bcase reports?\b"
    r"|(?:^|[:.?] )(?:an? )?(?:network |updated )?meta-?analysis\b"
)
_SECONDARY_ABSTRACT = re.compile(
    r"(?i)\bth(?:is|e present) (?:(?:systematic|narrative|brief|short) )?"
    r"(?:review|commentary|editorial|meta-analysis)\b|\b(?:we|this (?:article|paper)) (?:briefly )?reviews?\b"
    r"|\bwe searched (?:the )?(?:PubMed|MEDLINE|Embase|Cochrane)"
)
_REPORTS_A_TRIAL = re.compile(r"(?i)\brandomi[sz]ed\b.*\b(?:trial|study)\b(?! *s)|\btrial\b|\bprotocol\b")
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z])|\n")
_TELLS_OF_ANOTHER = re.compile(
    r"(?i)\b(?:unlike|in contrast|previous(?:ly)?|earlier|prior (?:trial|study)|recent(?:ly)?|another|ongoing|awaited"
    r"|showed|found|reported|suggested|demonstrated|ha(?:s|ve) shown|follows|modell?ed on|similar to|pooled"
    r"|build\w+ on|(?:results?|findings?|those|that) of)\b"
)
_REGISTERS = re.compile(r"(?i)\bregist(?:ered|ration|ry (?:number|id))|\bfunded by\b")
_TELLS_OF_ITSELF = re.compile(
    r"(?i)\b(?:this|our|present) (?:\S+ ){0,8}?(?:trial|study)"
    r"|\bwe (?:\w+ly )?(?:assign|enrol|random|conduct|did|perform)"
)
_WORDS_OF_A_LABEL = 5
_REGISTRY_PAGE = re.compile(r"(?m)^https?://(?:trialsearch\.who\.int|(?:www\.)?who\.int/trialsearch)/\S+")


def are_papers(fields: Collection[str], headers: Collection[str]) -> bool:
    """A hospital's list may give its trials an abstract or a year. It has no authors and no journal."""
    return "authors" in fields or "journal" in map(str.lower, headers)


def copied_registration(cells: Mapping[str, str]) -> str:
    """The number of a registration that a library lists among papers. CENTRAL gives it in the place of the authors."""
    if len(without_ids(cells["authors"]).replace(",", " ").split()) > 1:
        return ""
    text = " ".join([cells["authors"], *_REGISTRY_PAGE.findall(cells["mentions"])])
    return "; ".join(dict.fromkeys(text[start:end] for start, end in id_spans(text)))


def as_paper(trial: Trial, cells: Mapping[str, str]) -> Trial:
    """A column of the list counts before what the abstract says."""
    abstract, year = trial.summary[:LONGEST_ABSTRACT], re.search(_YEAR, cells["published"])
    period = _PERIOD.search(abstract)
    return replace(
        trial,
        is_paper=True,
        published=int(year.group()) if year else None,
        investigator=trial.investigator or one_line(cells["authors"].replace("\n", "; ")),
        start_date=trial.start_date or (date(int(period[2]), _MONTHS.index(period[1]), 15) if period else None),
        enrollment=trial.enrollment or _enrolled(abstract),
        phases=trial.phases or tuple(sorted(phases_named(abstract))),
    )


def without_citations(text: str, *, is_strict: bool = False) -> str:
    """The sentences whose registry numbers are the paper's own: those that register it, if there are any.

    Otherwise those that tell of no other trial, or with `is_strict` only those that tell of this one.
    """
    numbered = [one for one in _SENTENCE_END.split(text) if id_spans(one)]
    own = [one for one in numbered if not _TELLS_OF_ANOTHER.search(one)]
    labels = [one for one in own if len(without_ids(one).split()) <= _WORDS_OF_A_LABEL]
    if registering := [one for one in numbered if _REGISTERS.search(one)]:
        return "\n".join(registering + labels)
    return "\n".join([*labels, *filter(_TELLS_OF_ITSELF.search, own)] if is_strict else own)


def people_counted(abstract: str) -> list[int]:
    return [_count(found) for found in _COUNTED.finditer(abstract)]


def about_other_trials(title: str, abstract: str, types: str) -> str:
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


def _enrolled(abstract: str) -> int | None:
    """The first count beside a word such as "enrolled", since later ones are of arms. Failing that, the largest."""
    for found in _COUNTED.finditer(abstract):
        around = abstract[max(0, found.start() - _NEAR) : found.end() + _NEAR]
        if (
            found[1]
            and _ENROLLING.search(around)
            and "screen" not in abstract[found.start() : found.end() + _NEAR // 3]
        ):
            return _count(found) or None
    return max(people_counted(abstract), default=0) or None


def _count(found: re.Match[str]) -> int:
    return int(re.sub(r"\D", "", found[1] or found[2])[:8])
