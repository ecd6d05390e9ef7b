"""The groups of all the lists, as they are stored."""

from datetime import date
from typing import Any, NamedTuple

from linkage.groups.grouping import Grouping, Level
from linkage.groups.likeness import Likenesses
from linkage.groups.member import RowKey, numbers_of
from linkage.groups.naming import name_publication
from linkage.judge.judge import Judgement
from linkage.results.store import Results

_KEYS = ("list_name", "record_key", "other_list_name", "other_record_key")


class Groups(NamedTuple):
    """`copies` are the publications, and `grouping` the trials. `named_on` has the day of `names` that are not new."""

    copies: Grouping
    grouping: Grouping
    names: list[str]
    named_on: dict[str, date]
    likenesses: Likenesses


def stored_likenesses(results: Results) -> Likenesses:
    return {(row[:2], row[2:4]): Judgement(*row[4:]) for row in results.frame("FROM store.likenesses").rows()}


def publish_groups(results: Results, groups: Groups) -> None:
    grouping = groups.grouping
    copies = {
        one: {"publication_group": name, "is_fullest": one is group[0]}
        for group, name in zip(groups.copies.groups, map(name_publication, groups.copies.groups), strict=True)
        for one in group
    }
    rows = [
        {
            "list_name": one.list_name,
            "record_key": one.record.key,
            "title": one.record.title,
            "trial_group": name,
            "named_on": groups.named_on.get(name, date.today()),
            "reason": grouping.reasons.get(one),
            "numbers": [written[key] for key in one.numbers],
            "publications": sorted(one.publications),
            "is_review": bool(one.record.review_sign),
            **copies[one],
        }
        for group, name, written in zip(grouping.groups, groups.names, map(numbers_of, grouping.groups), strict=True)
        for one in group
    ]
    likenesses = [_pair(*two) | likeness._asdict() for two, likeness in groups.likenesses.items()]
    doubts = [
        _pair(one.first.key, one.second.key) | {"chance": one.chance, "reason": one.reason, "question": level}
        for level, found in ((Level.PUBLICATION, groups.copies), (Level.TRIAL, grouping))
        for one in found.doubts
    ]
    for table, new_rows in (("groups", rows), ("likenesses", likenesses), ("doubts", doubts)):
        results.connection.execute(f"DELETE FROM store.{table}")
        results.insert(table, new_rows)


def _pair(first: RowKey, second: RowKey) -> dict[str, Any]:
    return dict(zip(_KEYS, first + second, strict=True))
