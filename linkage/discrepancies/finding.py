"""Comparing a linked row with its study, field by field. A field that either side lacks is no discrepancy."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from linkage.discrepancies.sponsors import is_same_sponsor, names_a_sponsor
from linkage.discrepancies.stages import Stage, stage_of
from linkage.documents.document import Document, Kind, Place
from linkage.documents.people import people_in, people_of
from linkage.documents.record import Record
from linkage.text.normalise import digest, fold, one_line

NOT_LISTED = "NOT_LISTED"
# For each stage on the list, the study's stages that contradict it. A site often opens after the study has.
_CONTRADICTED_BY = {
    Stage.OPEN: (Stage.PENDING, Stage.PAUSED, Stage.CLOSED),
    Stage.CLOSED: (Stage.OPEN, Stage.PENDING),
    Stage.PAUSED: (Stage.OPEN, Stage.CLOSED),
    Stage.PENDING: (Stage.CLOSED,),
}


class Discrepancy(NamedTuple):
    """`mark` changes when either value does, but not when one is only spelt otherwise."""

    field: str
    list_value: str
    registry_value: str
    mark: str


@dataclass(frozen=True)
class Office:
    """`mapping` has the list's headers by field. Sites are names with cities, and `nameless` ones may be its own."""

    mapping: Mapping[str, Sequence[str]]
    sites: Collection[tuple[str, str]] = ()
    nameless: Collection[tuple[str, str]] = ()
    sponsors: Collection[str] = ()


@dataclass(frozen=True)
class Link:
    record: Record
    study: Document
    office: Office

    @cached_property
    def stage(self) -> Stage | None:
        return stage_of(self.record.status)

    @cached_property
    def places(self) -> list[Place]:
        """The study's entries for this institution: an open one first, and then one that has any status."""
        own = [place for place in self.study.places if (place.name, place.city) in self.office.sites]
        return sorted(own, key=lambda place: (stage_of(place.status) != Stage.OPEN, not place.status))

    @cached_property
    def site_status(self) -> str | None:
        if self.places:
            return self.places[0].status
        may_be_hidden = any((place.name, place.city) in self.office.nameless for place in self.study.places)
        return NOT_LISTED if self.office.sites and self.study.places and not may_be_hidden else None

    @property
    def is_open_here(self) -> bool:
        """The study recruits, and nothing says that this site does not. A status that cannot be read may say so."""
        if self.record.status.strip() and not self.stage and self.site_stage != Stage.OPEN:
            return False
        here = self.stage or (Stage.CLOSED if self.site_status == NOT_LISTED else Stage.OPEN)
        return {stage_of(self.study.status), here, self.site_stage or Stage.OPEN} == {Stage.OPEN}

    @property
    def site_stage(self) -> Stage | None:
        return stage_of(self.places[0].status) if self.places else None

    def typed(self, field: str) -> str:
        return one_line(" ".join(self.record.cells[header] for header in self.office.mapping.get(field, ())))

    def is_headed(self, field: str, word: str) -> bool:
        return any(word in fold(header) for header in self.office.mapping.get(field, ()))


# What the list's value means, and the registry's value.
_Found = tuple[object, object] | None


def _status(link: Link) -> _Found:
    """One site may close while the study goes on, and the registry then says so of that site."""
    theirs = stage_of(link.study.status)
    is_explained = theirs == Stage.OPEN and link.site_stage not in (None, Stage.OPEN)
    if link.stage and theirs in _CONTRADICTED_BY[link.stage] and not is_explained:
        return link.stage, link.study.status
    return None


def _site_status(link: Link) -> _Found:
    """Sponsors take sites off the record as they close, and add them as they open."""
    if link.site_status == NOT_LISTED:
        is_missed = link.stage in (None, Stage.OPEN) and stage_of(link.study.status) != Stage.CLOSED
        return (link.stage, NOT_LISTED) if is_missed else None
    if link.stage and (link.site_stage in _CONTRADICTED_BY[link.stage] or link.site_stage == Stage.OPEN != link.stage):
        return link.stage, link.site_status
    return None


def _phase(link: Link) -> _Found:
    mine, theirs = (re.findall(r"\d", one.phase) for one in (link.record.document, link.study))
    return (mine, link.study.phase) if mine and link.study.phase and mine != theirs else None


def _sponsor(link: Link) -> _Found:
    """A funder is often the registry's collaborator."""
    mine, study = link.record.document.sponsor, link.study
    theirs = [study.sponsor, *study.collaborators * link.is_headed("sponsor", "fund")]
    if study.sponsor and names_a_sponsor(mine) and not any(is_same_sponsor(mine, name) for name in theirs):
        return fold(mine), study.sponsor
    return None


def _enrollment(link: Link) -> _Found:
    mine, theirs = link.record.document.enrollment, link.study.enrollment
    return (mine, theirs) if mine and theirs is not None and mine != theirs else None


def _start_date(link: Link) -> _Found:
    """By the month, since the registry often has no day. The day that a site opened may be any later one."""
    if not (link.record.document.start_date and link.study.start_date):
        return None
    length = len("2020" if re.fullmatch(r"\d{4}", link.typed("start_date")) else "2020-01")
    mine, theirs = (str(one.start_date)[:length] for one in (link.record.document, link.study))
    differs = mine < theirs if link.is_headed("start_date", "open") else mine != theirs
    return (mine, link.study.start_date) if differs else None


def _investigator(link: Link) -> _Found:
    """A study's officials lead all its sites, so they are compared only where it is the institution's own."""
    study, mine = link.study, people_of(link.record.document)
    if not mine or any(one.could_be(other) for one in mine for other in people_of(study)):
        return None
    sites = {place.name for place in link.places}
    is_only_here = len(link.places) == len(study.places) if link.office.sites else len(study.places) <= 1
    officials = study.investigators * (is_only_here or study.sponsor in link.office.sponsors)
    named = [one.name for one in study.site_investigators if one.site in sites] or officials
    people = "; ".join(dict.fromkeys(filter(people_in, named)))
    return (sorted(name for one in mine for name in one.surnames), people) if people else None


FIELDS: dict[str, Callable[[Link], _Found]] = {
    "status": _status,
    "site_status": _site_status,
    "phase": _phase,
    "sponsor": _sponsor,
    "enrollment": _enrollment,
    "start_date": _start_date,
    "investigator": _investigator,
}


def discrepancies(link: Link) -> Iterator[Discrepancy]:
    """A paper has none: it is no record that an office could correct."""
    for field, compare in FIELDS.items() if link.record.document.kind == Kind.TRIAL else ():
        if found := compare(link):
            typed = link.record.status if field.endswith("status") else link.typed(field)
            yield Discrepancy(field, typed, str(found[1]), f"{field} {digest(*map(str, found))}")
