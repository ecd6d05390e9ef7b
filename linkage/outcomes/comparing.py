"""A verdict on a case, and `outcomes compare`, which gives one to each row of a table."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import polars as pl

from linkage.documents.outcome_lists import outcomes_in_cell
from linkage.errors import InputError
from linkage.outcomes.audit import Finding, Pairing, aligned, findings_on
from linkage.outcomes.case import Case, case_of
from linkage.outcomes.pair_files import ColumnFile
from linkage.outcomes.presence import Comparer, Likeness, Presence
from linkage.outcomes.switching import Odds, Situation, shipped_odds, sides_of, signs_of
from linkage.outcomes.verdict import OutcomeVerdict, Switching, in_sum, verdict_on
from linkage.progress import in_batches
from linkage.readers.papers import text_of_paper
from linkage.text.normalise import clean

_COLUMNS = ("registered_primary", "registered_secondary", "paper_text", "primary_outcomes", "secondary_outcomes")
_SURELY_PRESENT = 0.03
_ADDED = ("reported_primary", "verdict", "changes", "reason", "primary_quote", "chance")


class Judged(NamedTuple):
    pairs: Pairing
    findings: list[Finding]
    verdict: OutcomeVerdict


def judge(case: Case, comparer: Comparer) -> Judged:
    return judged(case, comparer.likeness(case.mine, case.registered, case.context), Presence.shipped(), shipped_odds())


def judged(case: Case, likeness: Likeness, presence: Presence, models: Mapping[Situation, Odds]) -> Judged:
    pairs, findings = compared(case, likeness, presence)
    odds = models[Situation.of(case)]
    chance = odds.chance(signs_of(case, likeness, presence, findings))
    # A change is likely, so the outcome that is least surely present is taken to be the one.
    if chance >= odds.major_from and in_sum(findings)[0] != Switching.MAJOR and (sides := sides_of(case, likeness)):
        weakest = max(presence.absence(rows).max() for rows in sides)
        pairs, findings = compared(case, likeness, replace(presence, absent_from=max(weakest, _SURELY_PRESENT)))
    return Judged(pairs, findings, verdict_on(case, findings, chance, odds.major_from))


def compared(case: Case, likeness: Likeness, presence: Presence) -> tuple[Pairing, list[Finding]]:
    if not (case.mine and case.registered):
        return [], []
    pairs = aligned(case.mine, case.registered, likeness, presence)
    return pairs, findings_on(case.mine, case.registered, pairs, likeness.score)


class CaseFile(ColumnFile):
    def __init__(self, path: Path, encoding: str = "utf-8") -> None:
        super().__init__(path, (*_COLUMNS, "paper_file"), encoding)
        self.column("registered_primary")
        if not any(map(self.has, ("paper_text", "paper_file", "primary_outcomes"))):
            raise InputError(f"{path} needs a column paper_text, paper_file or primary_outcomes.")
        self._encoding = encoding

    def papers(self) -> list[Path | None]:
        return [self._path.parent / name if name else None for name in self._cells("paper_file")]

    def cases(self) -> list[Case]:
        """Every file is read before any model is loaded, so that a wrong name shows at once."""
        columns = {name: list(map(clean, self._cells(name))) for name in _COLUMNS}
        for at, file in enumerate(self.papers()):
            columns["paper_text"][at] = (
                clean(text_of_paper(file, self._encoding)) if file else columns["paper_text"][at]
            )
        return [_case(*cells) for cells in zip(*columns.values(), strict=True)]

    def with_verdicts(self, comparer: Comparer) -> pl.DataFrame:
        verdicts = [judge(case, comparer).verdict for (case,) in in_batches("Comparing outcomes", self.cases(), 1)]
        types = dict.fromkeys(_ADDED, pl.String) | {"chance": pl.Float64}
        return self.with_columns(*(pl.Series(n, [getattr(one, n) for one in verdicts], types[n]) for n in _ADDED))

    def _cells(self, name: str) -> list[str]:
        return self.column(name) if self.has(name) else [""] * len(self)


def _case(registered_primary: str, registered_secondary: str, prose: str, primary: str, secondary: str) -> Case:
    registered, listed = (
        outcomes_in_cell("primary", first) + outcomes_in_cell("secondary", second)
        for first, second in ((registered_primary, registered_secondary), (primary, secondary))
    )
    return case_of(listed, prose, registered)
