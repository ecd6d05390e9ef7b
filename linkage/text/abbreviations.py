"""Abbreviations that a text defines, found in the manner of Schwartz and Hearst (2003)."""

import re
from collections.abc import Iterator

from linkage.text.words import STOP_WORDS

# A lookahead, so that brackets inside brackets are found too.
_BRACKETED = re.compile(r"(?<=\s)(?=\(\s*((?:[^()]|\([^()]{1,30}\)){1,120}?)\s*\)|\[\s*([^\[\]]{1,120}?)\s*\])")
_CLAUSE_START = re.compile(r".*[.;:!?]\s", re.DOTALL)
_WORD_START = re.compile(r"(?<![^\W_])[^\W_]")
# The numbers that open a chemical's name, as in 2,3-diaminonaphthalene.
_LOCANTS = re.compile(r"(?<!\S)\d[\d,']*-\(?(?:\d-)?$")
_NOT_SHORT_FORMS = re.compile(r"[=<>%]|^(?:[ivx]+|[IVX]{2,4}|e\.?g\.?|i\.?e\.?|and|or|not|see .*|\d+ .*)$")


def defined_abbreviations(text: str) -> Iterator[tuple[str, str]]:
    """Pairs of short and long form, from "long form (LF)", "LF (long form)" and "(long form, LF)"."""
    for found in _BRACKETED.finditer(text):
        whole = found[1] or found[2]
        inside, *rest = (part.strip() for part in re.split(r"[;,] ", whole))
        before = _CLAUSE_START.sub("", text[max(0, found.start() - 200) : found.start()], count=1).strip()
        if _could_be_short(inside) and (long := _long_form(inside, before)):
            yield inside, long
        elif before and (long := _spelt_out(before.split()[-1], [inside, whole])):
            yield before.split()[-1], long
        elif rest and _spelt_out(rest[0], [inside]):
            yield rest[0], inside


def _spelt_out(short: str, texts: list[str]) -> str | None:
    if not _could_be_short(short) or sum(map(str.isupper, short)) < 2:
        return None
    return next((text for text in texts if _long_form(short, text) == text), None)


def _is_balanced(text: str) -> bool:
    return not re.search(r'[()\[\]"]', re.sub(r"\([^()]*\)|\[[^\[\]]*\]", "", text))


def _could_be_short(text: str) -> bool:
    is_plain_word = text.isalpha() and len(text) > 5 and text[1:].islower()
    return (
        1 <= len(text) <= 12
        and len(text.split()) <= 2
        and (text[0].isalnum() or text[0] == "[")
        and any(map(str.isalpha, text))
        and not is_plain_word
        and not _NOT_SHORT_FORMS.search(text)
    )


def _long_form(short: str, before: str) -> str | None:
    """Of the endings of `before` that spell `short`, the one whose words it accounts for best."""
    letters = [letter for letter in short.lower() if letter.isalnum()]
    most_words = min(len(letters) + 5, 2 * len(letters))
    best: tuple[float, str] | None = None
    for start in reversed([found.start() for found in _WORD_START.finditer(before)]):
        ending = before[start:]
        if len(ending.split()) > most_words:
            break
        if ending[0].lower() != letters[0] or len(ending) <= len(short) + 1 or ending.split()[0].lower() in STOP_WORDS:
            continue
        fit = _fit(letters, ending.lower())
        if locants := _LOCANTS.search(before[:start]):
            ending = locants.group() + ending
        if fit is not None and _is_balanced(ending) and short not in ending.split() and (best is None or fit > best[0]):
            best = fit, ending
    if best is None or (len(letters) == 1 and not short.isupper()):
        return None
    return best[1] if best[0] > -1.5 else None


def _fit(letters: list[str], text: str) -> float | None:
    """A letter that opens a word earns a point. A content word that gives no letter costs one, and the last more."""
    words = re.findall(r"[^\W_]+", text)
    scores = {0: 0.0}  # by the number of letters used so far
    for at, word in enumerate(words):
        skip_cost = 0.1 if word in STOP_WORDS else 2.5 if at == len(words) - 1 else 1.0
        following = {used: score - skip_cost for used, score in scores.items() if used}
        for used, score in scores.items():
            position, gain = 0, 0.0
            for count, letter in enumerate(letters[used:], used + 1):
                position = word.find(letter, position) + 1
                if not position:
                    break
                gain += 1.0 if position == 1 else -0.5 if count == used + 1 else 0.0
                following[count] = max(following.get(count, -99), score + gain)
        scores = following
    return scores.get(len(letters))
