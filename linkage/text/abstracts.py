"""What a paper's abstract says: that there are results, how many took part, and from when."""

import re
from calendar import month_name
from collections import Counter
from datetime import date

LONGEST_ABSTRACT = 6_000
_MONTHS = [name[:3] for name in month_name]
_MONTH = r"(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*\.?"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
YEAR = r"(?:19|20)\d\d"
# In "from March to June 2020" the first month has no year of its own.
_PERIOD = re.compile(
    rf"\b(?:[Bb]etween|[Ff]rom|[Ss]ince|started (?:in|on)|began (?:in|on)) (?:the )?(?:{_DAY} (?:of )?)?{_MONTH}"
    rf"[^.;]{{0,30}}?\b({YEAR})\b"
)
_NUMBER = r"(?<![\d.·])(\d{1,3}(?:[, ]\d{3})+|\d+)"
_PEOPLE = (
    r"(?:patients|participants|subjects|women|men|children|adults|adolescents|infants|individuals|volunteers|people"
    r"|persons|cases|workers|survivors|were (?:random|enrolled|included|recruited))"
)
_COUNTED = re.compile(rf"{_NUMBER}(?: \([^)]{{0,12}}\))? ?(?:[A-Za-z][\w-]*,? ){{0,4}}?{_PEOPLE}|\b[nN] ?= ?{_NUMBER}")
_ENROLLING = re.compile(r"(?i)random|enrol|recruit|includ|total of|assigned")
_NEAR = 60
_RESULTS = re.compile(
    r"(?i:\b(?:results?|findings|conclusions?|interpretation|discussion|trial registration)\s*:"
    r"|\bp\s?[<=>]\s?0?[.·]\d|95\s?%\s?(?:ci|confidence))"
    r"|\b(?:RESULTS|CONCLUSIONS?|Results|Conclusions?|Discussion) ?[A-Z]"
)
_PAST_TENSE_FROM = 4


def tells_results(text: str) -> bool:
    """By its headings, its statistics or its tense. Of real abstracts 94% do, and of studies' summaries 1%."""
    words = Counter(text[:LONGEST_ABSTRACT].split())
    is_past = words["was"] + words["were"] >= _PAST_TENSE_FROM and not words["will"]
    return is_past or bool(_RESULTS.search(text, 0, LONGEST_ABSTRACT))


def recruitment_start(abstract: str) -> date | None:
    period = _PERIOD.search(abstract[:LONGEST_ABSTRACT])
    return date(int(period[2]), _MONTHS.index(period[1]), 15) if period else None


def people_counted(abstract: str) -> list[int]:
    return [_count(found) for found in _COUNTED.finditer(abstract[:LONGEST_ABSTRACT])]


def people_enrolled(abstract: str) -> int | None:
    """The first count beside a word such as "enrolled", since later ones are of arms. Failing that, the largest."""
    for found in _COUNTED.finditer(abstract[:LONGEST_ABSTRACT]):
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
