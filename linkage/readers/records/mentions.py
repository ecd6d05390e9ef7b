"""Registry numbers in running text, such as a note or an abstract, and whose they seem to be."""

import re
from typing import NamedTuple

from linkage.text.identifiers import id_spans, without_ids

NAMES_ANOTHER_TRIAL = re.compile(
    r"(?i)relate|parent|previous(?!ly)|prior(?! to)|similar|companion|(?<![a-z])(?:best|old)|candidate"
    r"|(?:main|core|original).?(?:study|trial)"
)
_LONGEST_LEAD_IN = 60
# What a clause says just before a number, or just after it, when that is another trial's.
_LEAD_IN = re.compile(r"(?:[\w-]+[ :(\[#]+){0,3}$")
_POINTS_ELSEWHERE = re.compile(
    NAMES_ANOTHER_TRIAL.pattern
    + r"|\b(?:see\b|not\b|wrong|replac|supersed|follows|(?:extension|follow.?up|sub.?study) (?:of|to))"
    + r"|^(?!.*regist).*\b(?:with|from|than) $"
)
_IS_ANOTHERS = re.compile(r"(?i)\)? \(?(?:(?:is|was) \w+ )?(?:parent|main|core|original|companion|related|previous)\b")
_SENTENCE_END = re.compile(r"(?<=[.?!]) (?=[A-Z])|\n")
_REGISTERS = re.compile(
    r"(?i)\bregist(?:ered|ration|ry (?:number|id))|\bfunded by\b|clinicaltrials\. ?gov|identifier"
    r"|\btrials? (?:number|regist)"
)
_TELLS_OF_ANOTHER = re.compile(
    r"(?i)\b(?:earlier|previous|previously|prior|another|other|parent|companion|similar|unlike|like|on the) "
    r"(?:\S+ ){0,3}(?:trial|study)\b|\bet al\b"
)
_TELLS_OF_ITSELF = re.compile(
    r"(?i)\b(?:this|our|present) (?:\S+ ){0,8}?(?:trial|study)"
    r"|\bwe (?:\w+ly )?(?:assign|enrol|random|conduct|did|perform)"
)
_WORDS_OF_A_LABEL = 5
# Each register's name, and the shape of its numbers.
_REGISTERS_NAMED = {
    "ACTRN": (r"New Zealand Clinical Trials? Regist\w+|ANZCTR", r"126\d{11}"),
    "ISRCTN": (r"Standard Randomi[sz]ed Controlled Trials?|Current Controlled Trials|ISRCTN Regist\w+", r"\d{8}"),
    "DRKS": (r"German (?:Clinical Trials? Regist\w+|Regist\w+ (?:of|for) Clinical Trials)", r"000\d{5}"),
    "UMIN": (r"University Hospital Medical Information Network|UMIN Clinical Trials? Regist\w+|UMIN-CTR", r"0000\d{5}"),
    "NTR": (r"(?:Netherlands|Dutch) Trial Regist\w+", r"(?!19\d\d|20\d\d)\d{3,4}"),
    "NCT": (r"clinicaltrials\. ?gov", r"0\d{7}"),
}
_LABEL = r"(?:[\s:#.,()]|regist[a-z]+|number|no|id|identifier|under|as|ANZCTR){1,12}"
_BARE_NUMBERS = {
    prefix: re.compile(rf"(?i)((?:{name}){_LABEL})({digits})\b") for prefix, (name, digits) in _REGISTERS_NAMED.items()
}
_NAMES_A_REGISTER = re.compile(
    "regist|controlled trials? n|current controlled|clinicaltrials|anzctr|umin|information network"
)


class Mentions(NamedTuple):
    """The numbers that a text `claims` as its own trial's, and those that it gives only `in_passing`."""

    claimed: str
    in_passing: str = ""


def with_prefixes(text: str) -> str:
    """A number that follows its register's name often lacks its letters."""
    for prefix, pattern in _BARE_NUMBERS.items() if _NAMES_A_REGISTER.search(text.lower()) else ():
        text = pattern.sub(rf"\1 {prefix}\2", text)
    return text


def mentions_in_paper(text: str) -> Mentions:
    """A sentence claims its number if it registers it, is a bare label, or failing those tells of this trial.

    No wording throws a number away: the judge decides whether one in passing is the paper's own.
    """
    numbered = [one for one in _SENTENCE_END.split(text) if id_spans(one)]
    own = [one for one in numbered if not _TELLS_OF_ANOTHER.search(one, 0, id_spans(one)[0][0])]
    labels = [one for one in own if len(without_ids(one).split()) <= _WORDS_OF_A_LABEL and own_numbers(one)]
    claiming = [*filter(_REGISTERS.search, own)] or [*filter(_TELLS_OF_ITSELF.search, own)]
    claimed = (number for one in claiming + labels for number in _claimed_in(one))
    return Mentions("; ".join(claimed), "; ".join(one[start:end] for one in numbered for start, end in id_spans(one)))


def _claimed_in(sentence: str) -> list[str]:
    """Its first number, and later ones that it does not give as another trial's."""
    first, *later = (sentence[start:end] for start, end in id_spans(sentence))
    own = own_numbers(sentence).split("; ")
    return [first, *(number for number in later if number in own)]


def own_numbers(text: str) -> str:
    """The registry numbers in running text, but for those that it gives as another trial's: "replaces NCT01234560"."""
    own, anothers_end = [], None
    for start, end in id_spans(text):
        lead_in = _LEAD_IN.search(text[max(0, start - _LONGEST_LEAD_IN) : start])
        is_listed_with_it = anothers_end is not None and text[anothers_end:start].strip(", ") in ("and", "or")
        if (
            is_listed_with_it
            or (lead_in and _POINTS_ELSEWHERE.search(lead_in.group()))
            or _IS_ANOTHERS.match(text, end)
        ):
            anothers_end = end
        else:
            own.append(text[start:end])
    return "; ".join(own)
