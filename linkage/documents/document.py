"""What a study, a list's row, a registration or a paper says about its trial. This alone is searched and judged."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from enum import StrEnum

# Withheld device trials share this title. It says nothing about any of them.
WITHHELD = "[trial of device that is not approved"


class Kind(StrEnum):
    """A registration, and a list's own entry for a trial, are both of the kind `trial`."""

    TRIAL = "trial"
    PAPER = "paper"


@dataclass(frozen=True)
class OutcomeEntry:
    """`role` is primary, secondary, other, or empty where a list does not say."""

    role: str
    measure: str
    time_frame: str | None = None
    description: str | None = None


@dataclass(frozen=True)
class OtherName:
    intervention: str | None
    name: str


@dataclass(frozen=True)
class SiteInvestigator:
    site: str | None
    name: str


@dataclass(frozen=True)
class Place:
    """A site in its parts. Only a study that is recruiting gives its sites a status."""

    name: str
    city: str
    status: str | None


@dataclass(frozen=True, kw_only=True, slots=True)
class Document:
    """Each source fills the fields that it has. `phase`, `status` and `study_type` are spelt as the registry's are.

    Only a study has an `nct_id`. The one that a row gives is in its record, since this text is what checks it.
    A paper's `investigators` are its authors, and `published` is its year. `publications` are PMIDs and DOIs.
    `spelt_out` is the title in whole words, if it has shorthand.
    """

    kind: Kind = Kind.TRIAL
    nct_id: str = ""
    title: str = ""
    short_title: str = ""
    other_titles: tuple[str, ...] = ()
    spelt_out: str = ""
    acronym: str = ""
    identifiers: tuple[str, ...] = ()
    publications: tuple[str, ...] = ()
    sponsor: str = ""
    collaborators: tuple[str, ...] = ()
    investigators: tuple[str, ...] = ()
    sites: tuple[str, ...] = ()
    places: tuple[Place, ...] = ()
    site_investigators: tuple[SiteInvestigator, ...] = ()
    study_type: str = ""
    status: str = ""
    phase: str = ""
    start_date: date | None = None
    completion_date: date | None = None
    registered_on: date | None = None
    published: int | None = None
    enrollment: int | None = None
    conditions: tuple[str, ...] = ()
    keywords: tuple[str, ...] = ()
    interventions: tuple[str, ...] = ()
    other_names: tuple[OtherName, ...] = ()
    arms: tuple[str, ...] = ()
    summary: str = ""
    abstract: str = ""
    criteria: str = ""
    outcomes: tuple[OutcomeEntry, ...] = ()
    sex: str = ""
    youngest_years: float | None = None
    oldest_years: float | None = None
    content_hash: str = ""

    @property
    def titles(self) -> list[str]:
        """Those to match on, the main one first."""
        titles = (self.title, self.short_title, *self.other_titles, self.spelt_out)
        return list(dict.fromkeys(title for title in titles if title and not title.lower().startswith(WITHHELD)))

    @property
    def name(self) -> str:
        """The title to show."""
        return self.short_title or self.title

    @property
    def prose(self) -> str:
        return self.abstract or self.summary

    @property
    def primary_outcomes(self) -> str:
        return " ; ".join(one.measure for one in self.outcomes if one.role in ("primary", ""))


def phase_named(numbers: Iterable[int]) -> str:
    return "/".join(f"PHASE{number}" for number in sorted(numbers))
