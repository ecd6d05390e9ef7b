"""Whether a title is in English."""

import re

ENGLISH_WORDS = frozenset("the of and with for to on versus after by from study trial patients".split())
_FOREIGN = frozenset(
    """de des du le les la l d et chez avec pour une dans par sur étude essai der die das und bei mit von zur zum
    eine einer nach für studie el los las del en con para por y estudio ensayo di della nei per e studio em com da
    do estudo van het een bij voor och og av af hos med til ved efter eller w z u na""".split()
)
_WORD = re.compile(r"[^\W\d_]+")
_FOREIGN_LETTER = re.compile("[à-èê-îñ-öø-ž]")
_NOT_LATIN = re.compile(r"[^\W\d_\0-\u024f\u1e00-\u1eff]")


def is_foreign(text: str) -> bool:
    """Clearly not English. Capitals count only in a text of nothing else, since EN or DES may be a trial's name."""
    words = {word.lower() for word in _WORD.findall(text) if text.isupper() or not word.isupper()}
    foreign = len(words & _FOREIGN) + any(not word.isascii() and len(word) > 3 for word in words)
    # English borrows names, such as Sjögren, and a few words, such as naïve and café.
    foreign += not words & ENGLISH_WORDS and any(
        word.islower() and _FOREIGN_LETTER.search(word) for word in text.split()
    )
    return foreign > len(words & ENGLISH_WORDS) + 1 or 4 * len(_NOT_LATIN.findall(text)) > len(text)


def has_english(text: str) -> bool:
    return not ENGLISH_WORDS.isdisjoint(_WORD.findall(text.lower()))
