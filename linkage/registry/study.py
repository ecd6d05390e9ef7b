"""A registered study."""

from dataclasses import dataclass, field
from datetime import date
from typing import TypedDict

# Withheld device trials share this title. It says nothing about any of them.
WITHHELD = "[trial of device that is not approved"


class RegisteredOutcome(TypedDict):
    role: str
    measure: str
    time_frame: str | None
    description: str | None


class OtherName(TypedDict):
    intervention: str | None
    name: str


class SiteInvestigator(TypedDict):
    site: str | None
    name: str


class Place(TypedDict):
    """A site in its parts. Only a study that is recruiting gives its sites a status."""

    name: str | None
    city: str | None
    status: str | None


@dataclass(frozen=True, kw_only=True, slots=True)
class Study:
    nct_id: str
    brief_title: str | None = None
    official_title: str | None = None
    acronym: str | None = None
    study_type: str | None = None
    status: str | None = None
    phase: str | None = None
    start_date: date | None = None
    completion_date: date | None = None
    enrollment: int | None = None
    source: str | None = None
    sponsor: str | None = None
    collaborators: list[str] = field(default_factory=list)
    officials: list[str] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)
    retired_ids: list[str] = field(default_factory=list)
    publications: list[str] = field(default_factory=list)
    conditions: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    interventions: list[str] = field(default_factory=list)
    other_names: list[OtherName] = field(default_factory=list)
    summary: str | None = None
    criteria: str | None = None
    outcomes: list[RegisteredOutcome] = field(default_factory=list)
    arms: list[str] = field(default_factory=list)
    site_investigators: list[SiteInvestigator] = field(default_factory=list)
    sex: str | None = None
    youngest_years: float | None = None
    oldest_years: float | None = None
    places: list[Place] | None = None
    content_hash: str = ""

    @property
    def titles(self) -> list[str]:
        """The titles to match on, the brief one first."""
        titles = (self.brief_title, self.official_title)
        return list(dict.fromkeys(title for title in titles if title and not title.lower().startswith(WITHHELD)))

    @property
    def primary_outcomes(self) -> str:
        return " ; ".join(outcome["measure"] for outcome in self.outcomes if outcome["role"] == "primary")
