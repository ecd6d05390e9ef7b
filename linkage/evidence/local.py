"""Evidence from the list's own institution. No ranker is trained on it: each list shows what it is worth."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from linkage.evidence.kind import FOR, kind
from linkage.institution.names import Institution
from linkage.institution.people import Person, people_in, people_of
from linkage.records.record import Trial
from linkage.registry.study import Study

STUDY_COLUMNS = ("nct_id", "status", "sponsor", "officials", "sites", "places", "site_investigators")
_FEWEST_PEOPLE, _LEAST_SHARE_NAMED = 3, 0.1


def share_investigators(confirmed: Sequence[tuple[Trial, Study]]) -> bool:
    """Several investigators each have several of the list's studies. That shows an institution whose sites do not."""
    named = Counter(trial.investigator for trial, study in confirmed if _names_investigator(trial, study) == 1)
    recurring = [rows for rows in named.values() if rows > 1]
    return len(recurring) >= _FEWEST_PEOPLE and sum(recurring) >= _LEAST_SHARE_NAMED * len(confirmed)


def _names_investigator(trial: Trial, study: Study) -> float:
    if not ((mine := people_in(trial.investigator)) and (theirs := people_of(study))):
        return np.nan
    return any(one.could_be(other) for one in mine for other in theirs)


class Colleagues:
    """The institution's investigators: those of the list, and those that its confirmed studies place there."""

    def __init__(
        self, trials: Collection[Trial], confirmed: Sequence[tuple[Trial, Study]], institution: Institution
    ) -> None:
        self._by_surname: dict[str, set[tuple[Person, str]]] = defaultdict(set)
        placed = {(name, study.nct_id) for _, study in confirmed for name in _local_people(study, institution)}
        own = {
            (trial.investigator, study.nct_id) for trial, study in confirmed if _names_investigator(trial, study) == 1
        }
        self.recurring = Counter(name for name, _ in own or placed)
        named = [*placed, *((trial.investigator, "") for trial in trials)]
        for name, source in named:
            for person in people_in(name):
                for surname in person.surnames if person.given else ():
                    self._by_surname[surname].add((person, source))

    def are_named_by(self, study: Study) -> bool:
        """A study is no witness for itself."""
        return any(
            source != study.nct_id and person.could_be(known)
            for person in people_of(study)
            for surname in person.surnames
            for known, source in self._by_surname.get(surname, ())
        )


def _local_people(study: Study, institution: Institution) -> list[str]:
    sites = {place["name"] for place in institution.places_in(study)}
    at_its_sites = [one["name"] for one in study.site_investigators if one["site"] in sites]
    return [
        name for name in at_its_sites + study.officials * (study.sponsor in institution.sponsors) if people_in(name)
    ]


@dataclass(frozen=True)
class LocalPairs:
    pairs: Sequence[tuple[Trial, Study]]
    institution: Institution
    colleagues: Colleagues


@kind("investigator", FOR, "The study names the record's investigator")
def investigator_agrees(local: LocalPairs) -> np.ndarray:
    return np.array([_names_investigator(*pair) for pair in local.pairs], float)


@kind("site", FOR, "The institution is one of the study's sites, or its sponsor")
def site_listed(local: LocalPairs) -> np.ndarray:
    institution = local.institution
    return np.array(
        [
            institution.is_named_by(study) or (0 if institution.names and study.sites else np.nan)
            for _, study in local.pairs
        ]
    )


@kind("investigator", FOR, "The study names another of the institution's investigators")
def colleague_named(local: LocalPairs) -> np.ndarray:
    return np.array([1 if local.institution and local.colleagues.are_named_by(s) else np.nan for _, s in local.pairs])


@kind("site", FOR, "The study has a site in the institution's city")
def city_listed(local: LocalPairs) -> np.ndarray:
    return np.array([1 if local.institution.shares_city_with(study) else np.nan for _, study in local.pairs])
