"""Registry numbers as things that a trial has at most one of, for each registry."""

import re

from linkage.text.identifiers import id_spans, registry_numbers, squeeze

_REGISTRY = re.compile(r"JRCT|CHICTR|RBR|[A-Z]+")
_EUROPEAN = re.compile(r"(20\d\d)(\d{6})(\d\d)")
_FILLER = re.compile(r"(?:[A-Z]+|\d{4})(?:0+|1+|9+|0*12345678?9?0?\d?)|(?:\D+\d{4}|\d{4})?\D*(?:0{6}\d{0,2}|9{8,})")


def numbers_in(text: str) -> list[str]:
    """As their registries write them. NCT IDs are left to `declared_ids`, and placeholders are left out."""
    found = {}
    for typed in (text[start:end].removeprefix("JPRN-") for start, end in id_spans(text)):
        for key in registry_numbers(typed):
            is_tidy = squeeze(typed) == key and typed.isascii() and " " not in typed and not typed.islower()
            european = _EUROPEAN.fullmatch(key)
            found[key] = "-".join(european.groups()) if european else typed if is_tidy else key
    return sorted(number for key, number in found.items() if not _FILLER.fullmatch(key))


def registry_of(number: str) -> str:
    key = squeeze(number)
    letters = _REGISTRY.match(key)
    return letters.group() if letters else "CTIS" if key[4] == "5" else "EudraCT"
