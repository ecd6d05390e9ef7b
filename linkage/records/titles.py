"""What in a title's cell is the title, and what is a translation or an identifier."""

import re
from collections.abc import Container

from linkage.records.id_columns import NAMES_ANOTHER_TRIAL
from linkage.text.identifiers import id_spans, nct_ids_in
from linkage.text.normalise import one_line

_ENGLISH = frozenset("the of and with for to on versus after by from study trial patients".split())
_FOREIGN = frozenset(
    """de des du le les la l d et chez avec pour une dans par sur étude essai der die das und bei mit von zur zum
    eine einer nach für studie el los las del en con para por y estudio ensayo di della nei per e studio em com da
    do estudo van het een bij voor och og av af hos med til ved efter eller w z u na""".split()
)
_WORD = re.compile(r"[^\W\d_]+")
_FOREIGN_LETTER = re.compile("[à-èê-îñ-öø-ž]")
_NOT_LATIN = re.compile(r"[^\W\d_\0-\u024f\u1e00-\u1eff]")
# What stands before an identifier to say what it is.
_LABEL = re.compile(
    r"(?i)(?:\b(?:clinical ?trials?\.gov|ct\.gov|(?:trial )?registration|eudract|eu ct|nct|identifier|number|no|id)"
    r"\b[\s.:#,]*)*(?:https?://\S*)?$"
)
# A few words before an identifier, inside its brackets or after a stop.
_REMARK = re.compile(r"(?:[(\[]|[;.-] )\w+(?: \w+){0,2}:?$")
# ICTRP adds a trial's acronym to its title, whatever was typed for one.
_NO_ACRONYM = re.compile(r"(?i) - (?:not applicable|not available|none|n[./]?[ad])\.?$")
_OPENS, _CLOSES = "([-:;,.|/", ")]-:;,.|/"
_LONGEST_LABEL = 80
_MOST_LABELS = 10


def is_foreign(text: str) -> bool:
    """Clearly not English. Capitals count only in a text of nothing else, since EN or DES may be a trial's name."""
    words = {word.lower() for word in _WORD.findall(text) if text.isupper() or not word.isupper()}
    foreign = len(words & _FOREIGN) + any(not word.isascii() and len(word) > 3 for word in words)
    # English borrows names, such as Sjögren, and a few words, such as naïve and café.
    foreign += not words & _ENGLISH and any(word.islower() and _FOREIGN_LETTER.search(word) for word in text.split())
    return foreign > len(words & _ENGLISH) + 1 or 4 * len(_NOT_LATIN.findall(text)) > len(text)


def has_english(text: str) -> bool:
    return not _ENGLISH.isdisjoint(_WORD.findall(text.lower()))


def without_translation(cell: str) -> str:
    """The English lines of a cell, if the others are in another language. A title that is only wrapped stays whole."""
    if "\n" not in cell:
        return cell
    lines = [line for line in cell.split("\n") if line.strip()]
    english = [line for line in lines if not is_foreign(line)]
    is_a_title = len(" ".join(english).split()) > 2 and not english[0].lstrip()[0].islower()
    return "\n".join(english) if is_a_title and not is_foreign(" ".join(english)) else cell


def without_filler(title: str) -> str:
    return _NO_ACRONYM.sub("", title)


def split_off_ids(title: str, own_ids: Container[str]) -> tuple[str, list[str]]:
    """The title without the registry numbers that label it, and those numbers as typed.

    One that is part of the sentence, as in "Extension of NCT01234560", names another trial and stays.
    """
    rest = title
    found: list[str] = []
    for start, end in reversed(id_spans(title)[-_MOST_LABELS:]):
        before, typed, after = rest[:start], rest[start:end], rest[end:].strip()
        if label := _LABEL.search(before[-_LONGEST_LABEL:]):
            before = before.removesuffix(label.group()).rstrip()
        ids = nct_ids_in(typed)
        is_set_apart = not before or (before[-1] in _OPENS and after[:1] in _CLOSES)
        ends_the_title = not after and before.rpartition(" ")[2].lower() not in _ENGLISH | {"in"}
        is_anothers = (remark := _REMARK.search(before)) and NAMES_ANOTHER_TRIAL.search(remark.group())
        if ((is_set_apart or ends_the_title) and not is_anothers) or (ids and ids[0] in own_ids):
            found.insert(0, typed)
            before = before.rstrip(" -:;,|/")
            if before[-1:] + after[:1] in ("()", "[]"):
                before, after = before[:-1].rstrip(), after[1:].lstrip()
            elif before.endswith(("(", "[")):
                after = after.lstrip(" -:;,|/")
            rest = (
                before + ("" if after[:1] in ")].,:;" or before[-1:] in "([" else " ") + after
                if before
                else after.lstrip(" -:;,.|/")
            )
        elif ids:
            rest = rest[:start] + ids[0] + rest[end:]
    rest = one_line(rest)
    return (rest if _WORD.search(rest) else title), found
