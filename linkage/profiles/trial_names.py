"""Acronyms and other names of trials, such as KEYNOTE-189 or REVEAL 2."""

import re

from linkage.documents.lexicon import Lexicon
from linkage.text.glossary import shipped_glossary
from linkage.text.normalise import fold

_NAME = r"[\w+]*[A-Z][\w+]*(?:[ /&-]{1,2}(?:[A-Z][\w+]*|\d\w{0,4})){0,2}"
# Where titles put their names.
PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"^(?:The )?({_NAME})(?: [Ss]tudy| [Tt]rial)?(?:\s?:| -|\. |$)",
        rf"[(\[](?:[Tt]he )?({_NAME})(?: [Ss]tudy| [Tt]rial)?[)\]]",
        rf"(?: -|[:.,]) ?(?:[Tt]he )?({_NAME})(?: [Ss]tudy| [Tt]rial)?\.?$",
        rf"\b[Tt]he ({_NAME}) (?:[Rr]andomi[sz]ed )?(?:[Cc]linical |[Cc]ontrolled )?(?:[Ss]tudy|[Tt]rial)",
    )
]
THE_TRIAL = PLACES[-1]
TOKEN = "[a-z0-9]+"
SEQUELS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}
_LONGEST_NAME = 24
_SHORTEST_KEY = 3


def could_be_name(text: str) -> bool:
    letters = [letter for letter in text if letter.isalpha()]
    is_usual_abbreviation = len(text) <= 4 and text.upper() in shipped_glossary().meanings
    has_capitals = sum(map(str.isupper, letters)) >= max(2, 0.3 * len(letters))
    return len(text) <= _LONGEST_NAME and has_capitals and not is_usual_abbreviation


def names_a_trial(name: str, lexicon: Lexicon) -> bool:
    """A drug, a disease or a phase can stand where a name would."""
    terms = (term for term in lexicon.terms(name) if not term.isdigit())
    return not all(lexicon.is_treatment(term) or lexicon.is_disease(term) or term.startswith("phase") for term in terms)


def name_keys(name: str) -> list[str]:
    """The name without punctuation, unless that is too short to tell anything."""
    tokens = (SEQUELS.get(token, token) for token in re.findall(TOKEN, fold(name)))
    key = "".join(token for token in tokens if token not in ("the", "study", "trial"))
    return [key] if len(key) >= _SHORTEST_KEY else []


def without_number(name: str) -> str:
    return re.sub(r"\d+[a-z]?$", "", name)
