"""The groups while they are being formed, and what people allow."""

from collections import defaultdict
from collections.abc import Sequence

from scipy.cluster.hierarchy import DisjointSet

from linkage.groups.group import Group
from linkage.groups.member import Member, in_order


class Partition:
    """Rows in groups, of which people may have said that some stay apart."""

    def __init__(self, members: Sequence[Member]) -> None:
        self._whole = DisjointSet(members)
        # By the row that stands for a group.
        self._apart: defaultdict[Member, list[Member]] = defaultdict(list)

    def keep_apart(self, one: Member, other: Member) -> None:
        if not self._whole.connected(one, other):
            self._apart[self._whole[one]].append(other)
            self._apart[self._whole[other]].append(one)

    def put_together(self, one: Member, other: Member) -> bool:
        """Says whether that joined them."""
        return not self.are_parted(one, other) and self._merge(one, other)

    def is_open(self, one: Member, other: Member) -> bool:
        """Neither joined yet, nor kept apart by a person."""
        return not (self._whole.connected(one, other) or self.are_parted(one, other))

    def between(self, one: Member, other: Member) -> frozenset[Member]:
        """The same for any two rows of the same two groups."""
        return frozenset((self._whole[one], self._whole[other]))

    def groups(self) -> list[list[Member]]:
        return [in_order(group) for group in self._whole.subsets()]

    def _merge(self, one: Member, other: Member) -> bool:
        roots = self.between(one, other)
        self._whole.merge(one, other)
        for gone in roots - {self._whole[one]}:
            self._apart[self._whole[one]] += self._apart.pop(gone, [])
        return len(roots) > 1

    def are_parted(self, one: Member, other: Member) -> bool:
        return any(self._whole.connected(apart, other) for apart in self._apart.get(self._whole[one], ()))


class TrialPartition(Partition):
    """Evidence is judged within the groups that evidence made, so that a person's "same" joins whole groups."""

    def __init__(self, members: Sequence[Member]) -> None:
        super().__init__(members)
        self._by_evidence, self._groups = DisjointSet(members), {one: Group(one) for one in members}

    def join(self, one: Member, other: Member) -> None:
        self._merge(one, other)
        roots = {self._by_evidence[one], self._by_evidence[other]}
        self._by_evidence.merge(one, other)
        for gone in roots - {self._by_evidence[one]}:
            self._groups[self._by_evidence[one]].take_in(self._groups.pop(gone))

    def is_open(self, one: Member, other: Member) -> bool:
        first, second = self.by_evidence(one, other)
        return super().is_open(one, other) and not (first.rules_out(second) or second.rules_out(first))

    def by_evidence(self, one: Member, other: Member) -> tuple[Group, Group]:
        return self._groups[self._by_evidence[one]], self._groups[self._by_evidence[other]]
