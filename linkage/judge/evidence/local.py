"""Evidence from the list's own institution. No ranker is trained on it: each list shows what it is worth."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from linkage.documents.document import Document
from linkage.documents.people import Person, people_in, people_of
from linkage.institution.names import Institution
from linkage.judge.evidence.feature import FOR, feature

STUDY_COLUMNS = ("nct_id", "status", "sponsor", "investigators", "sites", "places", "site_investigators")
_FEWEST_PEOPLE, _LEAST_SHARE_NAMED = 3, 0.1


def share_investigators(confirmed: Sequence[tuple[Document, Document]]) -> bool:
    """Several investigators each have several of the list's studies. That shows an institution whose sites do not."""
    named = Counter(name for name, _ in _own_investigators(confirmed))
    recurring = [rows for rows in named.values() if rows > 1]
    return len(recurring) >= _FEWEST_PEOPLE and sum(recurring) >= _LEAST_SHARE_NAMED * len(confirmed)


def _own_investigators(confirmed: Sequence[tuple[Document, Document]]) -> list[tuple[str, str]]:
    """The rows' investigators whom their studies name, each with that study's ID."""
    return [(row.investigators[0], study.nct_id) for row, study in confirmed if _names_investigator(row, study) == 1]


def _names_investigator(trial: Document, study: Document) -> float:
    if not ((mine := people_of(trial)) and (theirs := people_of(study))):
        return np.nan
    return any(one.could_be(other) for one in mine for other in theirs)


class Colleagues:
    """The institution's investigators: those of the list, and those that its confirmed studies place there."""

    def __init__(
        self, trials: Collection[Document], confirmed: Sequence[tuple[Document, Document]], institution: Institution
    ) -> None:
        self._by_surname: dict[str, set[tuple[Person, str]]] = defaultdict(set)
        placed = {(name, study.nct_id) for _, study in confirmed for name in _local_people(study, institution)}
        own = set(_own_investigators(confirmed))
        self.recurring = Counter(name for name, _ in own or placed)
        named = [*placed, *((name, "") for trial in trials for name in trial.investigators)]
        for name, source in named:
            for person in people_in(name):
                for surname in person.surnames if person.given else ():
                    self._by_surname[surname].add((person, source))

    def are_named_by(self, study: Document) -> bool:
        """A study is no witness for itself."""
        return any(
            source != study.nct_id and person.could_be(known)
            for person in people_of(study)
            for surname in person.surnames
            for known, source in self._by_surname.get(surname, ())
        )


def _local_people(study: Document, institution: Institution) -> list[str]:
    sites = {place.name for place in institution.places_in(study)}
    at_its_sites = [one.name for one in study.site_investigators if one.site in sites]
    return [
        name
        for name in (*at_its_sites, *study.investigators * (study.sponsor in institution.sponsors))
        if people_in(name)
    ]


@dataclass(frozen=True)
class LocalPairs:
    pairs: Sequence[tuple[Document, Document]]
    institution: Institution
    colleagues: Colleagues


@feature("investigator", FOR, "The study names the record's investigator", agrees_from=1)
def investigator_agrees(local: LocalPairs) -> np.ndarray:
    return np.array([_names_investigator(*pair) for pair in local.pairs], float)


@feature("site", FOR, "The institution is one of the study's sites, or its sponsor", agrees_from=1)
def site_listed(local: LocalPairs) -> np.ndarray:
    institution = local.institution
    return np.array(
        [
            institution.is_named_by(study) or (0 if institution.names and study.sites else np.nan)
            for _, study in local.pairs
        ]
    )


@feature("investigator", FOR, "The study names another of the institution's investigators")
def colleague_named(local: LocalPairs) -> np.ndarray:
    return np.array([1 if local.institution and local.colleagues.are_named_by(s) else np.nan for _, s in local.pairs])


@feature("site", FOR, "The study has a site in the institution's city")
def city_listed(local: LocalPairs) -> np.ndarray:
    return np.array([1 if local.institution.shares_city_with(study) else np.nan for _, study in local.pairs])
