"""`outcomes compare`: a verdict for each row of a table of registered and reported outcomes."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import polars as pl

from linkage.documents.outcome_lists import Listed, outcomes_in_cell
from linkage.documents.outcome_parts import take_apart
from linkage.errors import InputError
from linkage.outcomes.audit import Finding, audit
from linkage.outcomes.extraction import outcomes_in_prose
from linkage.outcomes.pair_files import ColumnFile
from linkage.outcomes.presence import Comparer, Presence
from linkage.outcomes.verdict import OutcomeVerdict, verdict_on
from linkage.progress import in_batches
from linkage.text.normalise import clean

_COLUMNS = ("registered_primary", "registered_secondary", "paper_text", "primary_outcomes", "secondary_outcomes")
_ADDED = ("reported_primary", "verdict", "changes", "reason")
_LONGEST_CONTEXT = 4_000
_TWO_NAMES = re.compile(r"([\w-]+(?: [\w-]+)?) and ([\w-]+(?: [\w-]+){0,2})")
_IS_ADJECTIVE = re.compile(r"\S+(?:ic|all?|-free)")
_ONE_THING = re.compile(r"(?i)composite|combined|scale|score|index|questionnaire|inventory|tolerab|symptoms| of ")


class Case(NamedTuple):
    """`context` is text that may define abbreviations."""

    mine: list[Listed]
    registered: list[Listed]
    context: str


def case_of(listed: Sequence[Listed], prose: str, registered: list[Listed], registry_prose: str = "") -> Case:
    """Outcomes that are listed count before those that prose announces."""
    described = " ".join(f"{one.outcome.text}. {one.description}." for one in registered if one.role == "primary")
    context = ". ".join(text[:_LONGEST_CONTEXT] for text in (prose, registry_prose, described))
    return Case(list(listed) or outcomes_in_prose(prose), [part for one in registered for part in _apart(one)], context)


def _apart(listed: Listed) -> list[Listed]:
    """ "Anxiety and depression" is two outcomes, and a paper may drop one. The first may lack their common ending."""
    outcome = listed.outcome
    found = _TWO_NAMES.fullmatch(outcome.timeless)
    if not found or listed.role != "primary" or _ONE_THING.search(outcome.text):
        return [listed]
    ending = found[2].partition(" ")[2] if _IS_ADJECTIVE.fullmatch(found[1]) else ""
    names = f"{found[1]} {ending}".strip(), found[2]
    return [listed._replace(outcome=take_apart(name, outcome.time_frame)) for name in names]


def judge(case: Case, comparer: Comparer, presence: Presence | None = None) -> tuple[list[Finding], OutcomeVerdict]:
    mine, registered, _ = case
    likeness = comparer.likeness(*case)
    findings = audit(mine, registered, likeness, presence or Presence.shipped()) if mine and registered else []
    return findings, verdict_on(mine, registered, findings)


class CaseFile(ColumnFile):
    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        super().__init__(path, _COLUMNS, encoding)
        self.column("registered_primary")
        if not (self.has("paper_text") or self.has("primary_outcomes")):
            raise InputError(f"{path} needs a column paper_text, or a column primary_outcomes.")

    def cases(self) -> list[Case]:
        columns = (self.column(name) if self.has(name) else [""] * len(self) for name in _COLUMNS)
        return [_case(*map(clean, cells)) for cells in zip(*columns, strict=True)]

    def with_verdicts(self, comparer: Comparer) -> pl.DataFrame:
        verdicts = [judge(case, comparer)[1] for (case,) in in_batches("Comparing outcomes", self.cases(), 1)]
        return self.with_columns(*(pl.Series(n, [getattr(one, n) for one in verdicts], pl.String) for n in _ADDED))


def _case(registered_primary: str, registered_secondary: str, prose: str, primary: str, secondary: str) -> Case:
    registered, listed = (
        outcomes_in_cell("primary", first) + outcomes_in_cell("secondary", second)
        for first, second in ((registered_primary, registered_secondary), (primary, secondary))
    )
    return case_of(listed, prose, registered)
