"""A row of an institution's list, read and cleaned."""

from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any, NamedTuple, Self

from linkage.text.identifiers import DeclaredId, declared_ids
from linkage.text.normalise import digest


class Repair(NamedTuple):
    """One change made in reading. `field` is the list's own header, or empty for the row as a whole."""

    field: str
    kind: str
    before: str
    after: str


@dataclass(frozen=True, kw_only=True)
class Trial:
    """What a row says about its trial, apart from its NCT ID. This alone is compared with the registry."""

    title: str = ""
    short_title: str = ""
    other_titles: tuple[str, ...] = ()
    acronym: str = ""
    identifiers: tuple[str, ...] = ()
    sponsor: str = ""
    investigator: str = ""
    phases: tuple[int, ...] = ()
    start_date: date | None = None
    enrollment: int | None = None
    conditions: str = ""
    interventions: str = ""
    keywords: tuple[str, ...] = ()
    summary: str = ""
    criteria: str = ""
    primary_outcomes: str = ""
    secondary_outcomes: str = ""
    outcomes_have_roles: bool = True
    is_completed: bool = False
    # A paper's authors are its `investigator`, and its abstract is its `summary`. `published` is a year.
    is_paper: bool = False
    published: int | None = None

    @property
    def titles(self) -> list[str]:
        return list(dict.fromkeys(title for title in (self.title, self.short_title, *self.other_titles) if title))


@dataclass(frozen=True, kw_only=True)
class Record:
    """`key` follows a record from run to run. `fingerprint` finds it again if its key changes.

    `review_sign` has the words that show a paper to be a review or a comment, which reports no trial of its own.
    `numbers` are those that the row gives as its own, in registries other than ClinicalTrials.gov.
    """

    record_id: str
    key: str
    fingerprint: str
    row_number: int
    line: int
    title: str
    trial: Trial
    nct_cell: str = ""
    status: str = ""
    department: str = ""
    problem: str = ""
    raw_text: str = ""
    is_foreign: bool = False
    review_sign: str = ""
    numbers: tuple[str, ...] = ()
    cells: dict[str, str] = field(default_factory=dict)
    repairs: tuple[Repair, ...] = ()

    @property
    def declared(self) -> list[DeclaredId]:
        return declared_ids(self.nct_cell)

    @property
    def cells_digest(self) -> str:
        """Tells apart rows that share a fingerprint."""
        return digest(self.fingerprint, sorted(self.cells.items()))

    def to_json(self) -> dict[str, Any]:
        """Without the cells and repairs, which the results keep in columns of their own."""
        content = {name: value for name, value in vars(self).items() if name not in ("cells", "repairs")}
        started = self.trial.start_date
        return content | {"trial": asdict(self.trial) | {"start_date": started and started.isoformat()}}

    @classmethod
    def from_json(cls, content: dict[str, Any], cells: dict[str, str]) -> Self:
        trial: dict[str, Any] = {n: tuple(v) if isinstance(v, list) else v for n, v in content["trial"].items()}
        trial["start_date"] = trial["start_date"] and date.fromisoformat(trial["start_date"])
        content = content | {"trial": Trial(**trial), "cells": cells, "numbers": tuple(content.get("numbers", ()))}
        return cls(**content)
