"""What is asked of a group while it forms. It is kept as the group grows, so that no question reads all its rows."""

from typing import Self

from linkage.documents.numbers import registry_of
from linkage.groups.member import Member

# Larger groups are copies and papers of one trial, and more of them would say nothing new.
_MOST_WORDINGS = 12


class Group:
    """`numbers` are by registry, and then by key. `differing` has the first row that contradicts each study."""

    def __init__(self, one: Member) -> None:
        self.size = 1
        self.links = {one.nct_id} if one.nct_id else set()
        self.ruled_out, self.has_no_study = set(one.ruled_out), one.has_no_study
        self.fullness = one.fullness
        self.differing = {one.leans_to: one} if one.differs and one.leans_to else {}
        self.numbers: dict[str, dict[str, str]] = {}
        for key, number in one.numbers.items():
            self.numbers.setdefault(registry_of(key), {})[key] = number
        self.wordings = [one]

    def take_in(self, other: Self) -> None:
        self.size += other.size
        self.links |= other.links
        self.ruled_out |= other.ruled_out
        self.has_no_study |= other.has_no_study
        self.fullness = max(self.fullness, other.fullness)
        for study, one in other.differing.items():
            self.differing[study] = min(one, self.differing.get(study, one), key=lambda row: row.order)
        for registry, numbers in other.numbers.items():
            self.numbers.setdefault(registry, {}).update(numbers)
        rows = sorted(self.wordings + other.wordings, key=lambda row: row.order)
        # Registrations come before papers.
        by_wording = {(row.is_paper, *row.record.document.titles): row for row in rows}
        self.wordings = [by_wording[wording] for wording in sorted(by_wording)[:_MOST_WORDINGS]]

    def rules_out(self, other: Self) -> bool:
        """Whether a person has said that a study of the other group is not one of these rows."""
        studies = other.links - self.links
        return bool(studies) and (self.has_no_study or not studies.isdisjoint(self.ruled_out))
