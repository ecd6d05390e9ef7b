"""What registries' forms add to conditions and interventions, and says nothing about the trial."""

import re

from linkage.text.normalise import one_line

_FORM_TEXT = re.compile(
    r"""MedDRA\ version:\s*[\d.]+ | Level:\s*(?:PT|LLT|HLT|HLGT|SOC) | Classification\ code\s*\d+ | Term:
    | System\ Organ\ Class:\s*\d+(?:\ -\ [^\n;]{0,90}?(?=MedDRA|[\n;]|$))? | Therapeutic\ area:[^\n;]{0,200}
    | AJCC\ v\d(?:\ and\ v\d)? | (?:Trade|Product)\ (?:Name|Code): | INN\ or\ Proposed\ INN: | CAS\ Number:\s*[\d-]+
    | Current\ Sponsor\ code: | Other\ descriptive\ name:
    | (?:Pharmaceutical\ [Ff]orm|Concentration\ (?:unit|type|number)|Route\ of\ administration)(?:\ of\ the\ placebo)?:
      [^\n:]{0,80}?(?=\n|$|INN\ or|Trade\ Name|Product\ |CAS\ N
        |Current\ S|Other\ d|Concentration|Pharmaceutical|Route\ of)
    | \b(?:Drug|Biological|Device|Procedure|Behavioral|Other|Radiation|Dietary\ Supplement|Diagnostic\ Test):
    """,
    re.VERBOSE,
)
# Conditions and interventions are named early. What follows is procedure.
_MOST_CHARACTERS = 4_000


def items_listed(cell: str) -> tuple[str, ...]:
    """The conditions or interventions in a cell."""
    parts = re.split(r"[;\n|]", _FORM_TEXT.sub(";", cell[:_MOST_CHARACTERS]))
    return tuple(dict.fromkeys(filter(None, map(one_line, parts))))
