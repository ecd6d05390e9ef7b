"""Words that tell sibling trials apart."""

import re
from collections.abc import Iterable

# Within a group, a trial is usually one thing or another.
_CLINICAL = {
    "timing": {
        "before": r"neo-?adjuvant|pre-?operative|before surgery",
        "after": r"(?<!neo-)adjuvant|post-?operative|after surgery",
    },
    "extent": {
        "early": r"early[ -]stage|early (?:\w+ )?(?:breast|cancer)|locali[sz]ed"
        r"|(?<!un)resectable|operable|non-?metastatic",
        "late": r"(?<!non-)metastatic|(?<!locally )advanced|unresectable|inoperable|stage iv",
    },
    "line": {
        "first": r"untreated|newly[ -]diagnosed|(?:first|1st|front)[ -]?line|naive",
        "later": r"relapsed?|refractory|recurrent|previously[ -]treated|pre-?treated"
        r"|(?:second|2nd|third)[ -]line|experienced",
    },
    "age": {
        "children": r"child(?:ren|hood)?|pa?ediatric|infants?|adolescents?|neonat\w+|toddlers?|boys|girls|juvenile",
        "adults": r"adults?",
        "elderly": r"elderly|older",
    },
    "sex": {"women": r"women|females?", "men": r"men|males?"},
    "health": {"healthy": r"healthy|volunteers", "impaired": r"(?:renal|hepatic) impairment"},
    "aim": {"prevention": r"prevent\w+|prophyla\w+", "treatment": r"(?:for|in) (?:the )?treatment of"},
    "severity": {
        "mild": r"mild|outpatients?|non-?hospitali[sz]ed|ambulatory",
        "severe": r"severe(?! acute resp)|critical(?:ly)?|(?<!non-)hospitali[sz]ed",
    },
    "course": {"acute": r"(?<!severe )acute|episodic", "chronic": r"chronic"},
    "stage": {"induction": r"induction", "maintenance": r"maintenance"},
    "lung": {"small": r"(?<!non-)(?<!non )small[ -]cell|sclc", "non-small": r"non[ -]?small[ -]cell|nsclc"},
    "histology": {"squamous": r"(?<!non-)squamous", "other": r"non-?squamous"},
    "her2": {"positive": r"her-?2[ -]?(?:positive|\+)\w?", "negative": r"her-?2[ -]?negative|triple[ -]negative"},
    "castration": {
        "resistant": r"castrat\w+[ -]resistant|m?crpc",
        "sensitive": r"(?:castrat\w+|hormone)[ -](?:sensitive|naive)",
    },
    "type": {"1": r"type (?:1|i)", "2": r"type (?:2|ii)"},
    "route": {
        "oral": r"oral(?:ly)?",
        "vein": r"intravenous(?:ly)?",
        "skin": r"subcutaneous(?:ly)?",
        "inhaled": r"inhaled|nebuli[sz]ed",
    },
    "country": {name: name for name in ("japanese", "chinese", "korean")},
}
_DESIGN = {
    "blinding": {"open": r"open[ -]label\w*", "blind": r"(?:double|single|observer|triple)[ -](?:blind|mask)\w*"},
    "arms": {"one": r"single[ -]arm|non-?randomi[sz]ed", "several": r"(?<!non-)randomi[sz]ed"},
    "control": {"placebo": r"placebo", "active": r"active[ -](?:controlled|comparator)"},
    "centres": {"one": r"single[ -]cent(?:er|re)", "several": r"multi[ -]?cent(?:er|re|ric)"},
    "regimen": {"alone": r"monotherapy|single[ -]agent", "combined": r"combination|combined|plus"},
}
_OFFSHOOTS = {
    "offshoot": {
        "extension": r"extension|roll-?over|continuation|continued (?:access|treatment)"
        r"|long[ -]term (?:safety|follow)|follow[ -](?:up|on) (?:study|of|to)",
        "access": r"(?:expanded|early|managed) access|compassionate",
        "substudy": r"sub-?stud(?:y|ies)|ancillary|companion|sub-?protocol",
        "pilot": r"pilot|feasibility",
    }
}
_PART = re.compile(
    r"\b(cohort|part|arm|sub-?study|sub-?protocol|module|study|trial|genotype)[ #]+"
    r"([a-z]?\d{1,2}[a-z]?|[b-h]|a(?=\W*$|[:,)]))\b"
)

Choices = dict[str, frozenset[str]]


class _Vocabulary:
    def __init__(self, groups: dict[str, dict[str, str]]) -> None:
        self._choices = [(group, name) for group, choices in groups.items() for name in choices]
        patterns = (f"({pattern})" for choices in groups.values() for pattern in choices.values())
        self._pattern = re.compile(rf"\b(?:{'|'.join(patterns)})(?!\w)")

    def choices_in(self, folded: str) -> Choices:
        found: Choices = {}
        for match in self._pattern.finditer(folded):
            group, name = self._choices[(match.lastindex or 1) - 1]
            found[group] = found.get(group, frozenset()) | {name}
        return found


clinical_choices = _Vocabulary(_CLINICAL).choices_in
design_choices = _Vocabulary(_DESIGN).choices_in
_offshoot_choices = _Vocabulary(_OFFSHOOTS).choices_in


def offshoots(folded: str) -> frozenset[str]:
    return _offshoot_choices(folded).get("offshoot", frozenset())


def parts_named(folded: str) -> frozenset[str]:
    """The labels in "cohort B" and "substudy 02"."""
    return frozenset(label.lstrip("0") for _, label in _PART.findall(folded))


def merged(several: Iterable[Choices]) -> Choices:
    found: Choices = {}
    for choices in several:
        found |= {group: names | found.get(group, frozenset()) for group, names in choices.items()}
    return found


def contradictions(first: Choices, second: Choices) -> list[str]:
    return [group for group in first.keys() & second.keys() if first[group].isdisjoint(second[group])]
