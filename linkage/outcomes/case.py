"""What a record or a paper says of its outcomes, beside the registered ones."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from linkage.documents.outcome_lists import Listed
from linkage.documents.outcome_parts import take_apart
from linkage.outcomes.extraction import announced_in

_LONGEST_CONTEXT = 4_000
_TWO_NAMES = re.compile(r"([\w-]+(?: [\w-]+)?) and ([\w-]+(?: [\w-]+){0,2})")
_IS_ADJECTIVE = re.compile(r"\S+(?:ic|all?|-free)")
_ONE_THING = re.compile(r"(?i)composite|combined|scale|score|index|questionnaire|inventory|tolerab|symptoms| of ")


class Case(NamedTuple):
    """`context` may define abbreviations. `quotes` are the sentences of `prose` on its primary outcomes."""

    mine: list[Listed]
    registered: list[Listed]
    context: str
    quotes: Sequence[str] = ()
    prose: str = ""


def case_of(listed: Sequence[Listed], prose: str, registered: list[Listed], registry_prose: str = "") -> Case:
    """Outcomes that are listed count before those that prose announces."""
    mine, quotes = (list(listed), []) if listed else announced_in(prose)
    described = " ".join(f"{one.outcome.text}. {one.description}." for one in registered if one.role == "primary")
    context = ". ".join(text[:_LONGEST_CONTEXT] for text in (prose, *quotes, registry_prose, described))
    return Case(mine, [part for one in registered for part in _apart(one)], context, quotes, "" if listed else prose)


def _apart(listed: Listed) -> list[Listed]:
    """ "Anxiety and depression" is two outcomes, and a paper may drop one. The first may lack their common ending."""
    outcome = listed.outcome
    found = _TWO_NAMES.fullmatch(outcome.timeless)
    if not found or listed.role != "primary" or _ONE_THING.search(outcome.text):
        return [listed]
    ending = found[2].partition(" ")[2] if _IS_ADJECTIVE.fullmatch(found[1]) else ""
    names = f"{found[1]} {ending}".strip(), found[2]
    return [listed._replace(outcome=take_apart(name, outcome.time_frame)) for name in names]
