"""The groups while they are being formed, and what people allow."""

from collections import defaultdict
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from linkage.grouping.member import Member, in_order


class Partition:
    """Evidence is judged within the groups that evidence made, so that a person's "same" joins whole groups."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._whole, self._by_evidence = DisjointSet(members), DisjointSet(members)
        self._apart: defaultdict[Member, list[Member]] = defaultdict(list)

    def keep_apart(self, one: Member, other: Member) -> None:
        if not self._whole.connected(one, other):
            self._apart[one].append(other)
            self._apart[other].append(one)

    def put_together(self, one: Member, other: Member) -> bool:
        """By a person's word. Says whether that joined them."""
        return not self._are_parted(one, other) and bool(self._whole.merge(one, other))

    def join(self, one: Member, other: Member) -> None:
        self._whole.merge(one, other)
        self._by_evidence.merge(one, other)

    def is_open(self, one: Member, other: Member) -> bool:
        """Neither joined yet, nor kept apart by a person."""
        return not (self._whole.connected(one, other) or self._are_parted(one, other) or self._is_ruled_out(one, other))

    def between(self, one: Member, other: Member) -> frozenset[Member]:
        """The same for any two rows of the same two groups."""
        return frozenset((self._whole[one], self._whole[other]))

    def by_evidence(self, one: Member, other: Member) -> tuple[set[Member], set[Member]]:
        return self._by_evidence.subset(one), self._by_evidence.subset(other)

    def groups(self) -> list[list[Member]]:
        return [in_order(group) for group in self._whole.subsets()]

    def _are_parted(self, one: Member, other: Member) -> bool:
        smaller, larger = sorted((one, other), key=self._whole.subset_size)
        parted = (apart for row in self._whole.subset(smaller) for apart in self._apart.get(row, ()))
        return any(self._whole.connected(apart, larger) for apart in parted)

    def _is_ruled_out(self, one: Member, other: Member) -> bool:
        """A person has said that one side's study is not a row of the other side."""
        first, second = self.by_evidence(one, other)
        return any(
            study in row.ruled_out or row.has_no_study
            for side, others in ((first, second), (second, first))
            for study in {linked.nct_id for linked in others if linked.nct_id} - {linked.nct_id for linked in side}
            for row in side
        )
