"""Acronyms and other names of trials, such as KEYNOTE-189 or REVEAL 2."""

import re
from itertools import pairwise

from linkage.registry.lexicon import Lexicon
from linkage.text.abbreviations import defined_abbreviations
from linkage.text.glossary import shipped_glossary
from linkage.text.normalise import fold

_NAME = r"[\w+]*[A-Z][\w+]*(?:[ /&-]{1,2}(?:[A-Z][\w+]*|\d\w{0,4})){0,2}"
_PLACES = [
    re.compile(pattern)
    for pattern in (
        rf"^(?:The )?({_NAME})(?: [Ss]tudy| [Tt]rial)?(?:\s?:| -|\. |$)",
        rf"[(\[](?:[Tt]he )?({_NAME})(?: [Ss]tudy| [Tt]rial)?[)\]]",
        rf"(?: -|[:.,]) ?(?:[Tt]he )?({_NAME})(?: [Ss]tudy| [Tt]rial)?\.?$",
        rf"\b[Tt]he ({_NAME}) (?:[Rr]andomi[sz]ed )?(?:[Cc]linical |[Cc]ontrolled )?(?:[Ss]tudy|[Tt]rial)",
    )
]
_SEQUELS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "v": "5"}
_LONGEST_NAME = 24


def _tokens(text: str) -> list[str]:
    return [_SEQUELS.get(token, token) for token in re.findall(r"[a-z0-9]+", fold(text))]


def name_key(name: str) -> str:
    return "".join(token for token in _tokens(name) if token not in ("the", "study", "trial"))


def spellable(text: str) -> set[str]:
    """Every name that one, two or three neighbouring words of a text spell."""
    tokens = _tokens(text)
    return {
        *tokens,
        *map("".join, pairwise(tokens)),
        *map("".join, zip(tokens, tokens[1:], tokens[2:], strict=False)),
    }


def names_in(title: str, lexicon: Lexicon) -> set[str]:
    """What stands where titles put their names, unless it is a drug, a disease or a common abbreviation."""
    names = set()
    for name in {name for place in _PLACES for name in place.findall(title)}:
        letters = [letter for letter in name if letter.isalpha()]
        if len(name) > _LONGEST_NAME or sum(map(str.isupper, letters)) < max(2, 0.3 * len(letters)):
            continue
        terms = [term for term in lexicon.terms(name) if not term.isdigit()]
        if name.upper() in shipped_glossary().meanings and (
            len(name) <= 4 or name in dict(defined_abbreviations(title))
        ):
            continue
        if not all(lexicon.is_treatment(t) or lexicon.is_disease(t) or t.startswith("phase") for t in terms):
            names.add(name_key(name))
    return {name for name in names if len(name) >= 3}


def without_number(name: str) -> str:
    return re.sub(r"\d+[a-z]?$", "", name)
