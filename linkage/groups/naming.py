"""What each group is called."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from linkage.groups.member import Member, RowKey, numbers_of
from linkage.judge.judge import is_another_trial
from linkage.text.identifiers import is_nct_id, squeeze
from linkage.text.normalise import digest

_UNNUMBERED = "T-"
# The rank of a number to which the group has the weakest claim. The lowest rank is granted first.
_BY_NUMBER = 6


def name_groups(groups: Sequence[Sequence[Member]], former: Mapping[RowKey, str]) -> list[str]:
    """Its NCT ID; or else the name that most of its rows had; or else a registry number, or a hash of a title."""
    owned = {key for group in groups for one in group for key in one.own_numbers}
    wishes = sorted(
        (rank, -weight, group[0].order, name, at)
        for at, group in enumerate(groups)
        for rank, weight, name in _wishes(group, former)
        if squeeze(name) not in owned or any(squeeze(name) in one.own_numbers for one in group)
    )
    names: dict[int, str] = {}
    taken: set[str] = set()
    for *_, name, at in wishes:
        if at not in names and name not in taken:
            names[at] = name
            taken.add(name)
    # Every wish may be taken, by groups that this one was once a part of.
    return [names.get(at) or _UNNUMBERED + digest([one.order for one in group]) for at, group in enumerate(groups)]


def _wishes(group: Sequence[Member], former: Mapping[RowKey, str]) -> Iterator[tuple[int, int, str]]:
    links = Counter(one.nct_id for one in group if one.nct_id)
    holders = Counter(key for one in group for key in one.numbers)
    written = numbers_of(group)
    yield from ((0, count, nct_id) for nct_id, count in links.items())
    yield from ((1, count, key) for key, count in holders.items() if is_nct_id(key))
    for name, count in Counter(filter(None, (former.get(one.key) for one in group))).items():
        if name.startswith(_UNNUMBERED) or squeeze(name) in holders:
            yield 2, count, name
    claims = {key: max(one.claim_to(key) for one in group if key in one.numbers) for key in holders}
    yield from (
        (_BY_NUMBER - 2 * claims[key][0] - claims[key][1], count, written[key]) for key, count in holders.items()
    )
    for rank, parts in enumerate((group[0].order[:1], group[0].order[:2]), _BY_NUMBER + 1):
        yield rank, 0, _UNNUMBERED + digest(*parts)[:10]


def name_publication(copies: Sequence[Member]) -> str:
    return "P-" + digest(min(one.order for one in copies))[:14]


def former_names(members: Sequence[Member], stored: Sequence[Mapping[str, Any]]) -> dict[RowKey, str]:
    """A row's ID may have passed to another trial, as it does when a list is renumbered."""
    by_key = {(row["list_name"], row["record_key"]): row for row in stored}
    former = {}
    for one in members:
        if (row := by_key.get(one.key)) and not is_another_trial(row["title"] or "", one.record.title):
            former[one.key] = by_key.pop(one.key)["trial_group"]
    by_title = {(row["list_name"], row["title"]): row["trial_group"] for row in by_key.values()}
    for one in members:
        if name := by_title.get((one.list_name, one.record.title)):
            former.setdefault(one.key, name)
    return former
