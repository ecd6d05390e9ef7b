"""What in a title's cell is the title, and what is a translation or an identifier."""

import re
from collections.abc import Container

from linkage.readers.records.mentions import NAMES_ANOTHER_TRIAL
from linkage.text.identifiers import id_spans, nct_ids_in
from linkage.text.language import ENGLISH_WORDS, is_foreign
from linkage.text.normalise import one_line
from linkage.text.vocabulary import OFFICE_NOTES

# What stands before an identifier to say what it is.
_LABEL = re.compile(
    r"(?i)(?:\b(?:clinical ?trials?\.gov|ct\.gov|(?:trial )?registration|eudract|eu ct|nct|identifier|number|no|id)"
    r"\b[\s.:#,]*)*(?:https?://\S*)?$"
)
# A few words before an identifier, inside its brackets or after a stop.
_REMARK = re.compile(r"(?:[(\[]|[;.-] )\w+(?: \w+){0,2}:?$")
# ICTRP adds a trial's acronym to its title, whatever was typed for one.
_NO_ACRONYM = re.compile(r"(?i) - (?:not applicable|not available|none|n[./]?[ad])\.?$")
_NOTE = rf"(?:{'|'.join(OFFICE_NOTES)})"
# A note is set apart: in brackets, or at either end after a stop.
_NOTED = re.compile(rf"(?i)[(\[*]{_NOTE}[)\]*]|^{_NOTE} ?(?::|- )|(?:[,;]| -) ?{_NOTE}$")
_LOCAL_NUMBER = re.compile(r"\d\d-\d{3,5}(?=:? [A-Z])")
_OPENS, _CLOSES = "([-:;,.|/", ")]-:;,.|/"
_LONGEST_LABEL = 80
_MOST_LABELS = 10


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


def without_notes(title: str) -> str:
    """Without what an office adds for itself, such as a status or an investigator."""
    rest = one_line(_NOTED.sub(" ", title))
    if number := _LOCAL_NUMBER.match(rest):
        rest = rest[number.end() :].lstrip(": ")
    return rest if any(map(str.isalpha, rest)) else title


def local_numbers(title: str) -> list[str]:
    """One that opens a title may be the study's own."""
    return [number.group() for number in [_LOCAL_NUMBER.match(one_line(_NOTED.sub(" ", title)))] if number]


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
        ends_the_title = not after and before.rpartition(" ")[2].lower() not in ENGLISH_WORDS | {"in"}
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
    return (rest if any(map(str.isalpha, rest)) else title), found
