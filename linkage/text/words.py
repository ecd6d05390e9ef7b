"""Text as comparable words: one spelling for numerals, phases, drug codes and British forms."""

import re
import threading
from functools import lru_cache

import Stemmer

from linkage.text.normalise import fold

STOP_WORDS = frozenset(
    """a an and are as at be been by can for from has have in into is it its of on or s that the their these
    this to was were which who whom will with de des du en et la le les l d un une der die und von mit bei
    el del y af og""".split()
)
_NUMERALS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}
_NUMBER_WORDS = {"one": "1", "two": "2", "three": "3", "four": "4", "five": "5", "six": "6", "twelve": "12"}
_PHASE_NUMBER = r"(?:iv|i{1,3}|l{2,3}|[0-4]|one|two|three|four)"
_PHASE_OPENING = r"(?:phases?|fase|ph\.?)[\s:_-]*"
_PHASE_JOIN = r"\s*(?:[/&,+_-]|and|to)\s*(?:phase\s*)?"
# In "phase 2, 3-arm" the second number is no phase.
_COUNTED = r"[\s-]*(?:arm|year|week|month|part|dose)"
_PHASE = re.compile(
    rf"\b{_PHASE_OPENING}({_PHASE_NUMBER})[abc]?\b(?:{_PHASE_JOIN}({_PHASE_NUMBER})[abc]?\b(?!{_COUNTED}))?"
)
_COVID = re.compile(
    r"\b(?:covid[\s_-]*(?:20)?19|covid|sars[\s-]*cov[\s-]*2|2019[\s-]*ncov|corona ?virus disease[\s-]*(?:20)?19)\b"
)
# Lists written for patients say in a phrase what the registry says in a word.
_TECHNICAL_WORDS = {
    "radiation therapy": "radiotherapy",
    "radiation treatment": "radiotherapy",
    "radiation": "radiotherapy",
    "irradiation": "radiotherapy",
    "come back": "recurrent",
    "cannot be removed by surgery": "unresectable",
    "can be removed by surgery": "resectable",
    "removed by surgery": "resected",
    "inoperable": "unresectable",
    "spread to other parts of the body": "metastatic",
    "before surgery": "neoadjuvant",
    "metastases": "metastatic",
    "metastasis": "metastatic",
    "previously untreated": "untreated",
    "carcinoma": "cancer",
    "carcinomas": "cancer",
    "with or without": "",
    "in treating patients": "patients",
    "testing the addition of": "",
    "testing the use of": "",
    "to the usual": "",
    "anti-cancer drug": "",
    "anti-cancer drugs": "",
    "testing whether": "",
    "vs": "versus",
    "participants": "patients",
    "subjects": "patients",
    "people": "patients",
}
_LAY_PHRASE = re.compile(rf"\b(?:{'|'.join(_TECHNICAL_WORDS)})\b")
_PREFIX = "non|pre|post|neo|multi|peri|intra|inter|anti|co|re|sub|un"
_JOINED_PREFIX = re.compile(rf"\b({_PREFIX})-(?=[a-z]{{3}})|\b(non|neo) ")
_CODE = re.compile(r"\b([a-z]{1,6})(-| )(\d+)(?:-(\d{3,})\b)?")
_WORD = re.compile(r"[^\W_]+")
# A word, or a few that are read together. Python and polars both run this pattern, so it has no look-around.
PHRASE = re.compile(
    rf"(?:(?:{_PREFIX})-|non |neo )*(?:"
    rf"{_PHASE_OPENING}{_PHASE_NUMBER}[abc]?\b(?:{_PHASE_JOIN}{_PHASE_NUMBER}[abc]?\b(?:{_COUNTED}[a-z]*)?)?"
    rf"|{_COVID.pattern}|[a-z]+ 2019[\s-]*ncov|{_LAY_PHRASE.pattern}"
    r"|(?:[a-z]{1,6}[- ]\d{3,}|[a-z]{1,4}-\d+)(?:-\d{3,})?[^\W_]*|[^\W_]+)"
)
_BRITISH = [
    (re.compile(pattern), american)
    for pattern, american in [
        (r"(?<=..)is(?=e$|e[ds]$|ing$|ation)", "iz"),
        (r"[ao]e(?=[a-z]{2}|a$)", "e"),
        (r"(?<=...)our(?=s?$|al)", "or"),
        (r"(?<=..)tre(?=s?$)", "ter"),
        (r"^alfa$", "alpha"),
        (r"(?<=..)ogue(?=s?$)", "og"),
    ]
]
_NEVER_A_CODE = STOP_WORDS | {"aged", "age", "than", "over", "under", "after", "versus", "vs", "day", "week", "dose"}
_thread = threading.local()


def _phase_digit(text: str) -> str:
    return _NUMERALS.get(text.replace("l", "i")) or _NUMBER_WORDS.get(text, text)


def _spell_phase(match: re.Match[str]) -> str:
    return " ".join(f"phase{_phase_digit(number)}" for number in match.groups() if number) + " "


def _join_code(match: re.Match[str]) -> str:
    """MK-3475, MK 3475 and MK3475 are one word; "type 2" and "aged 100" are not."""
    letters, gap, digits, more_digits = match.groups()
    is_code = len(digits) >= 3 or (gap == "-" and len(letters) <= 4)
    if not is_code or letters in _NEVER_A_CODE:
        return match.group()
    return letters + digits + (more_digits or "")


def words(text: str) -> list[str]:
    """The content words of clean text, in order and unstemmed."""
    return [word for phrase in PHRASE.findall(fold(text)) for word in phrase_words(phrase)]


@lru_cache(maxsize=500_000)
def phrase_words(phrase: str) -> tuple[str, ...]:
    text = _COVID.sub("covid19", _PHASE.sub(_spell_phase, phrase))
    text = _LAY_PHRASE.sub(lambda phrase: _TECHNICAL_WORDS[phrase.group()], text)
    text = _CODE.sub(_join_code, _JOINED_PREFIX.sub(r"\1\2", text))
    return tuple(_NUMERALS.get(w) or _NUMBER_WORDS.get(w, w) for w in _WORD.findall(text) if w not in STOP_WORDS)


@lru_cache(maxsize=500_000)
def stem(word: str) -> str:
    if not word.isalpha():
        return word
    for pattern, american in _BRITISH:
        word = pattern.sub(american, word)
    # A Snowball stemmer keeps state, and the review page searches from several threads.
    if not hasattr(_thread, "stemmer"):
        _thread.stemmer = Stemmer.Stemmer("english")
    stemmed = str(_thread.stemmer.stemWord(word))
    return stemmed.removesuffix("i") if len(stemmed) > 6 else stemmed  # "mammography" then meets "mammographic"


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]


def phases_named(text: str) -> frozenset[int]:
    """The phases that running text names: "Ph. I/II" gives 1 and 2."""
    found = _PHASE.findall(fold(text))
    return frozenset(int(_phase_digit(number)) for numbers in found for number in numbers if number)
