"""Learning a list's institution from the studies that its rows are known to be.

A large trial names hundreds of hospitals, so many recur. The list's own is the one that explains the most rows with
the fewest of the registry's studies. Each further name must explain rows that the earlier ones do not.
"""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from linkage.documents.document import Document
from linkage.errors import InputError
from linkage.institution.names import Finding, Institution, Name, Spelling, name_words
from linkage.institution.sites import Site, Sites, studies_at
from linkage.registries.reader import Registry

log = logging.getLogger(__name__)

_FEWEST_ROWS = 3
# In log-likelihood. Hundreds of names are tried, so chance alone reaches about half of this.
_LEAST_GAIN = 12
_CITIES_TRIED, _NAMES_TRIED, _MOST_NAMES = 3, 150, 8
_LEAST_SHARE_NAMING_IT, _LEAST_SHARE_IN_ITS_CITIES = 0.3, 0.6
# A further name's studies must be on the list at least this often, beside the first name's.
_LEAST_RELATIVE_RATE = 0.4
_LEAST_SHARE_OF_SPONSORS_STUDIES = 0.6


@dataclass(frozen=True)
class SiteOptions:
    """What the user says of their institution."""

    sites: Sequence[str] = ()
    not_sites: Sequence[str] = ()
    learn: bool = True

    def __post_init__(self) -> None:
        if blank := [name for name in (*self.sites, *self.not_sites) if not name_words(name)]:
            raise InputError(f"'{blank[0]}' has no word that could be part of a site's name.")


class _Choice(NamedTuple):
    gain: float
    rows: int
    studies: np.ndarray
    name: Name


def learn_institution(confirmed: Collection[Document], registry: Registry, options: SiteOptions) -> Institution:
    """It is empty, and false, if the list has none in common and the user named none."""
    sites, sited = Sites(registry), [study for study in confirmed if study.sites]
    given, others = ([Name(name_words(one)) for one in names] for names in (options.sites, options.not_sites))
    learnt = _learn_names(sited, sites, others) if options.learn and len(sited) >= _FEWEST_ROWS else []
    institution = Institution(learnt + given, others)
    if not institution:
        return institution
    called = {
        name: [site for site in sites.called(name) if institution.has_site(site.name, site.city)]
        for name in institution.names
    }
    listed, typed = sites.positions([study.nct_id for study in confirmed]), dict(zip(given, options.sites, strict=True))
    for name in (name for name in typed if not called[name]):
        log.warning(
            "No study has a site like '%s', so it counts for nothing. Check its spelling, or give fewer words.",
            typed[name],
        )
    findings = [_finding(found, listed, typed.get(name)) for name, found in called.items()]
    studies = frozenset(registry.nct_ids[studies_at(site for found in called.values() for site in found)])
    institution = replace(institution, names=[name for name, found in called.items() if found], studies=studies)
    sponsors = list(_sponsors(institution, confirmed, registry))
    return replace(
        institution,
        sponsors=frozenset(one.name for one in sponsors),
        sites=_spellings([site for found in called.values() for site in found], sites),
        findings=findings + sponsors,
    )


def _spellings(own: Sequence[Site], sites: Sites) -> list[Spelling]:
    names = {(site.name, site.city) for site in own}
    near = [site for city in {name_words(site.city) for site in own} for site in sites.in_city(city)]
    nameless = {(site.name, site.city) for site in near if site.is_anonymous}
    return [Spelling(*one, is_own=one in names) for one in sorted(names | nameless)]


def _learn_names(confirmed: Sequence[Document], sites: Sites, others: Sequence[Name]) -> list[Name]:
    listed = sites.positions([study.nct_id for study in confirmed])
    cities = {
        position: {name_words(place.city) for place in study.places}
        for position, study in zip(listed, sorted(confirmed, key=lambda study: study.nct_id), strict=True)
    }
    chosen: list[_Choice] = []
    explained = np.empty(0, np.int32)
    while len(chosen) < _MOST_NAMES:
        rest = np.setdiff1d(listed, explained)
        search = _Search(sites, rest, explained, others)
        choices = search.choices(Counter(city for position in rest for city in cities[position]))
        fitting = [one for one in choices if not chosen or _belongs(one, chosen[0])]
        if not fitting:
            break
        chosen.append(max(fitting, key=lambda one: (one.gain, len(one.name.words), sorted(one.name.words))))
        explained = np.union1d(explained, chosen[-1].studies)
    # Sponsors hide many sites behind "Research Site", and then only the city shows.
    own_cities = {one.name.city for one in chosen if one.name.city}
    is_named = np.isin(listed, explained)
    is_near = is_named | [not own_cities.isdisjoint(cities[position]) for position in listed]
    is_common = is_named.mean() >= _LEAST_SHARE_NAMING_IT and is_near.mean() >= _LEAST_SHARE_IN_ITS_CITIES
    return [one.name for one in chosen] if is_common else []


def _belongs(choice: _Choice, first: _Choice) -> bool:
    """Another hospital that joins the same large trials is in another city, under another name."""
    is_related = choice.name.city == first.name.city or not choice.name.words.isdisjoint(first.name.words)
    rate, first_rate = (one.rows / len(one.studies) for one in (choice, first))
    return is_related and rate >= _LEAST_RELATIVE_RATE * first_rate


@dataclass(frozen=True)
class _Search:
    """One round: names for the `listed` studies, among all that are not yet `explained`."""

    sites: Sites
    listed: np.ndarray
    explained: np.ndarray
    others: Sequence[Name]

    def choices(self, rows_by_city: Counter[frozenset[str]]) -> Iterator[_Choice]:
        gains = {
            city: self._gain(rows, max(rows, sum(self.sites.cities[city].values())))
            for city, rows in rows_by_city.items()
            if rows >= _FEWEST_ROWS
        }
        for city in sorted(gains, key=lambda city: (-gains[city], sorted(city)))[:_CITIES_TRIED]:
            yield from self._in_city(city)

    def _in_city(self, city: frozenset[str]) -> Iterator[_Choice]:
        with_word: dict[str, list[Site]] = defaultdict(list)
        rows_with: dict[tuple[str, ...], set[int]] = defaultdict(set)
        listed = set(self.listed.tolist())
        for site in self.sites.in_city(city):
            if site.is_anonymous or any(other.fits(site.name, site.city) for other in self.others):
                continue
            words = sorted(name_words(site.name))
            for word in words:
                with_word[word].append(site)
            if rows := listed.intersection(site.studies.tolist()):
                for some in (*combinations(words, 1), *combinations(words, 2)):
                    rows_with[some] |= rows
        for some in sorted(rows_with, key=lambda some: (-len(rows_with[some]), some))[:_NAMES_TRIED]:
            name, count = Name(frozenset(some), city), len(rows_with[some])
            fitting = (site for site in with_word[some[0]] if name.words <= name_words(site.name))
            studies = np.setdiff1d(studies_at(fitting), self.explained, assume_unique=True)
            if count >= _FEWEST_ROWS and (gain := self._gain(count, len(studies))) >= _LEAST_GAIN:
                yield _Choice(gain, count, studies, name)

    def _gain(self, rows: int, studies: int) -> float:
        """How much likelier the list is if it draws on these studies at a higher rate than on the rest."""
        all_rows, all_studies = len(self.listed), self.sites.studies_with_sites - len(self.explained)
        if rows / studies <= all_rows / all_studies:
            return 0.0
        apart = _fit(rows, studies) + _fit(all_rows - rows, all_studies - studies)
        return round(apart - _fit(all_rows, all_studies), 6)


def _fit(rows: int, studies: int) -> float:
    rate = min(1.0, rows / max(1, studies))
    return float(xlogy(rows, rate) + xlogy(max(0, studies - rows), 1 - rate))


def _finding(found: Sequence[Site], listed: np.ndarray, typed: str | None) -> Finding:
    """A name that was learnt is shown as its commonest spelling."""
    studies = studies_at(found)
    counts = int(np.isin(listed, studies).sum()), len(studies), len({site.name for site in found})
    if typed:
        return Finding("given site", typed, *counts)
    usual = max(found, key=lambda site: len(site.studies))
    return Finding("site", ", ".join(filter(None, (usual.name, usual.city))), *counts)


def _sponsors(institution: Institution, confirmed: Collection[Document], registry: Registry) -> Iterator[Finding]:
    """A sponsor is the institution if it has its name, and most of its studies that list any site list that one."""
    rows = Counter(study.sponsor for study in confirmed)
    seen = {study.sponsor for study in registry.studies(institution.studies, ("nct_id", "sponsor")).values()}
    alike = {
        sponsor
        for sponsor in filter(None, seen | rows.keys())
        if any(name.words <= name_words(sponsor) for name in institution.names)
        and not any(other.fits(sponsor, "") for other in institution.others)
    }
    query = "SELECT sponsor, list(nct_id) FILTER (len(sites) > 0) AS sited, count(*) AS studies FROM studies"
    found = registry.query(f"{query} SEMI JOIN wanted ON sponsor = key GROUP BY 1 ORDER BY 3 DESC, 1", alike)
    for one in found.to_pylist():
        sited = one["sited"] or []
        if len(institution.studies.intersection(sited)) >= _LEAST_SHARE_OF_SPONSORS_STUDIES * len(sited):
            yield Finding("sponsor", one["sponsor"], rows[one["sponsor"]], one["studies"])
