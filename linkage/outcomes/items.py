"""The separate outcomes in a list's cell or a study's registration."""

import re
from typing import NamedTuple

from linkage.outcomes.parts import Outcome, take_apart
from linkage.records.record import Trial
from linkage.registry.study import Study
from linkage.text.normalise import one_line

_SEPARATOR = re.compile(
    r"\|+|\n|;(?![^(\[]*[)\]])|\s[•*]\s|(?:^|\s)\(?\d{1,2}[.)]\s(?=[A-Za-z])|(?<=[a-z)\]]\.)\s+(?=[A-Z])"
)
# The EU register's export puts objectives and time points in the same cell as the end points.
_END_POINTS = re.compile(
    r"(?:Primary|Secondary) end point\(s\):(.*?)(?=Main Objective:|Secondary Objective:|Timepoint\(s\)|$)", re.S
)
_LEAD_IN = re.compile(
    r"^.{0,80}?\b(?:co-?)?(?:primary|secondary|main)\b[\w -]{0,30}?"
    r"(?:outcome|end[ -]?point|variable|objective|measure)s?"
    r"(?:\(s\))?[\w -]{0,30}?(?:\s?:| (?:was|were|is|are|will be|included?)\b:?)",
    re.IGNORECASE,
)
_MOST_OUTCOMES = 200


class Listed(NamedTuple):
    """`role` is primary, secondary, other, or empty where the list does not say."""

    role: str
    outcome: Outcome
    description: str = ""


def split_outcomes(cell: str) -> list[str]:
    text = "\n".join(_END_POINTS.findall(cell)) or cell
    items: list[str] = []
    for part in _SEPARATOR.split(text):
        item = _LEAD_IN.sub("", one_line(part)).strip(' -*•".:')
        is_timing = re.match(r"time ?(?:frame|points?)\b", item, re.IGNORECASE)
        if items and is_timing:
            items[-1] += f" [Time Frame: {item.partition(':')[2].strip() or item}]"
        elif re.search(r"[^\W\d]{2}", item):
            items.append(item)
    return list(dict.fromkeys(items))[:_MOST_OUTCOMES]


def outcomes_in_passage(passage: str) -> list[str]:
    """From a paper's prose: the sentences that say what the primary outcome was, or else the first."""
    sentences = [
        one_line(part) for part in re.split(r'(?<=[\w)\]]\.)\s+(?=[A-Z(])|["“”]', passage) if len(part.split()) > 2
    ]
    stating = [one for one in sentences if _LEAD_IN.match(one) and "secondary" not in _LEAD_IN.findall(one)[0].lower()]
    return [_LEAD_IN.sub("", one).strip(" .:") for one in stating or sentences[:1] or [passage]]


def outcomes_of_trial(trial: Trial) -> list[Listed]:
    cells = {
        "primary" if trial.outcomes_have_roles else "": trial.primary_outcomes,
        "secondary": trial.secondary_outcomes,
    }
    return [Listed(role, take_apart(item)) for role, cell in cells.items() for item in split_outcomes(cell)]


def outcomes_of_study(study: Study) -> list[Listed]:
    ranked = sorted(study.outcomes, key=lambda outcome: ("primary", "secondary", "other").index(outcome["role"]))
    return [
        Listed(one["role"], take_apart(one["measure"], one["time_frame"] or ""), one["description"] or "")
        for one in ranked
    ]
