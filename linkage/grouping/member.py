"""A row with the numbers that say which trial it is."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from linkage.differences.usage import shipped_usage
from linkage.profiles.facets import FACETS
from linkage.records.numbers import numbers_in, registry_of
from linkage.records.record import Record
from linkage.text.identifiers import squeeze
from linkage.text.normalise import fold
from linkage.text.words import stems

Place = tuple[str, str]  # a list's name, and a record's key

# Placeholders are one digit repeated, or a DOI of no publisher.
_PUBLICATION = re.compile(r"PMID:(?!(\d)\1+$|12345678$)\d+|DOI:(?!10\.0+/).+")
_GRANT = re.compile(r"\d?[A-Z][A-Z\d]\d[A-Z]{2}\d{6}|GRANT|AWARD|FUND")
_OF_ANY_TRIAL = frozenset(
    stems(
        """study trial protocol randomised controlled clinical pilot double single blind placebo multicentre open label
        results safety efficacy effect prospective phase1 phase2 phase3 phase4"""
    )
)


@dataclass(frozen=True, eq=False)
class Member:
    """`nct_id` is its link. `is_unchecked` says that the registry could not judge the NCT ID that the row gives.

    `ruled_out` are the studies that people rejected for it, and `has_no_study` says that they found no match.
    `leans_to` is the best candidate of a row that is not linked, and `differs` says that they contradict each other.
    """

    list_name: str
    record: Record
    nct_id: str | None = None
    is_unchecked: bool = False
    ruled_out: frozenset[str] = frozenset()
    has_no_study: bool = False
    leans_to: str | None = None
    differs: bool = False

    @property
    def place(self) -> Place:
        return self.list_name, self.record.key

    @cached_property
    def order(self) -> tuple[str, ...]:
        """By content, so that the order of rows and lists makes no difference."""
        return fold(self.record.title), self.record.fingerprint, *self.place

    @property
    def name(self) -> str:
        return f"{self.record.record_id} ({self.list_name})"

    @cached_property
    def own_numbers(self) -> set[str]:
        """A row that is called by a registry number is that registration, and does not merely quote it."""
        return set(map(squeeze, numbers_in(self.record.record_id)))

    @cached_property
    def numbers(self) -> dict[str, str]:
        """By key. Of two from one registry, one is another trial's, and a paper that has two pools several trials."""
        record = self.record
        declared = [one.nct_id for one in record.declared if one.well_formed] if self.is_unchecked else []
        sure = [*numbers_in(record.record_id), *filter(None, [self.nct_id])]
        quoted = {squeeze(number): number for number in (*record.numbers, *declared) if number not in self.ruled_out}
        counts = Counter(map(registry_of, quoted))
        if record.trial.is_paper and (max(counts.values(), default=0) > 1 or len(record.declared) > 1):
            quoted = {}
        counts.update(map(registry_of, sure))
        alone = {key: number for key, number in quoted.items() if counts[registry_of(key)] == 1}
        return alone | {squeeze(number): number for number in sure}

    @cached_property
    def publications(self) -> set[str]:
        return {key for key in self.record.trial.identifiers if _PUBLICATION.fullmatch(key)}

    @cached_property
    def protocols(self) -> set[str]:
        """Digits alone are often a grant's, and a code that the title or the treatments have is a drug's."""
        trial = self.record.trial
        codes = {key for key in trial.identifiers if key.isalnum() and not (key.isdigit() or key.isalpha())}
        named = squeeze(" ".join((self.record.record_id, *trial.titles, trial.interventions))) if codes else ""
        return {key for key in codes - self.numbers.keys() if key not in named and not _GRANT.search(key)}

    def claim_to(self, key: str) -> tuple[bool, bool, bool]:
        """The registration itself has the best claim to a number, and an extension that quotes it the weakest."""
        is_offshoot = bool(FACETS["offshoot"].mentions(self.order[0]))
        return key in self.own_numbers, not is_offshoot, not self.record.trial.is_paper


def in_order(members: Iterable[Member]) -> list[Member]:
    return sorted(members, key=lambda one: one.order)


def numbers_of(members: Iterable[Member]) -> dict[str, str]:
    """By key, each in one spelling."""
    return {key: number for one in in_order(members) for key, number in one.numbers.items()}


def telling_terms(terms: Iterable[str]) -> set[str]:
    """Without those that any trial's title may have."""
    return set(terms) - shipped_usage().loose - _OF_ANY_TRIAL
