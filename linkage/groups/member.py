"""A row with the numbers that say which trial it is."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from linkage.documents.document import Document, Kind
from linkage.documents.facets import FACETS
from linkage.documents.numbers import numbers_in, registry_of
from linkage.documents.record import Record
from linkage.judge.citations import real_publications
from linkage.judge.differences.usage import telling_terms
from linkage.judge.reports import has_byline
from linkage.text.identifiers import squeeze
from linkage.text.normalise import fold
from linkage.text.words import stems

RowKey = tuple[str, str]  # a list's name, and a record's key

_FEWEST_TELLING_WORDS = 2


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
    def key(self) -> RowKey:
        return self.list_name, self.record.key

    @cached_property
    def order(self) -> tuple[str, ...]:
        """By content, so that the order of rows and lists makes no difference."""
        return fold(self.record.title), self.record.fingerprint, *self.key

    @property
    def name(self) -> str:
        return f"{self.record.record_id} ({self.list_name})"

    @property
    def fullness(self) -> int:
        """How much it can tell its trial from a sibling by: a paper least, and a trial's record with a sponsor most."""
        return 0 if self.is_paper else 1 + bool(self.record.document.sponsor)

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
        if self.is_paper and (max(counts.values(), default=0) > 1 or len(record.declared) > 1):
            quoted = {}
        counts.update(map(registry_of, sure))
        alone = {key: number for key, number in quoted.items() if counts[registry_of(key)] == 1}
        return alone | {squeeze(number): number for number in sure}

    @cached_property
    def publications(self) -> set[str]:
        return real_publications(self.record)

    @cached_property
    def wording(self) -> Document:
        """What is compared with other rows, where a likeness alone may join two.

        Registry numbers join rows by themselves, and an abstract would make any short title seem to be found in it.
        """
        document, own_id = self.record.document, squeeze(self.record.record_id)
        if len(telling_terms(stems(" ".join(document.titles)))) < _FEWEST_TELLING_WORDS:
            return Document()
        others = tuple(key for key in document.identifiers if key not in self.numbers and key not in own_id)
        return replace(document, identifiers=others, summary=document.prose, abstract="")

    @property
    def is_paper(self) -> bool:
        return self.record.document.kind == Kind.PAPER

    @property
    def has_byline(self) -> bool:
        return has_byline(self.record.document)

    def claim_to(self, key: str) -> tuple[bool, bool, bool]:
        """The registration itself has the best claim to a number, and an extension that quotes it the weakest."""
        is_offshoot = bool(FACETS["offshoot"].mentions(self.order[0]))
        return key in self.own_numbers, not is_offshoot, not self.is_paper


def in_order(members: Iterable[Member]) -> list[Member]:
    return sorted(members, key=lambda one: one.order)


def numbers_of(members: Iterable[Member]) -> dict[str, str]:
    """By key, each in one spelling."""
    return {key: number for one in in_order(members) for key, number in one.numbers.items()}
