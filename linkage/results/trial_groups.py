"""Keeping the groups of all the workspace's lists up to date."""

import json
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

from linkage.grouping.joining import Grouping, group_rows
from linkage.grouping.likeness import Likeness, compare_rows, lexicon_of
from linkage.grouping.member import Member, Place, numbers_of
from linkage.grouping.naming import name_groups
from linkage.grouping.rulings import rulings_among
from linkage.records.record import Record
from linkage.registry.reader import Registry
from linkage.results.store import Results
from linkage.verdicts.history import is_another_trial
from linkage.workspace.database import sql

_PLACES = ("list_name", "record_key", "other_list_name", "other_record_key")


def regroup(results: Results, registry: Registry, *, rows_changed: bool, list_is_new: bool = False) -> None:
    """A run compares the rows. A decision changes none of them, and uses the stored likenesses."""
    members = _members(results)
    lexicon = registry.lexicon if registry.snapshot.studies else lexicon_of(members)
    if rows_changed:
        found = compare_rows(members, lexicon)
        _replace(
            results, "likenesses", [_pair(*one[:2], chance=one.chance, agreements=one.agreements) for one in found]
        )
    likenesses = [
        Likeness((row[0], row[1]), (row[2], row[3]), *row[4:]) for row in results.frame("FROM store.likenesses").rows()
    ]
    rulings = rulings_among(members, results.rows("FROM store.decisions WHERE pair <> '' AND record_key IS NOT NULL"))
    grouping = group_rows(members, likenesses, rulings, lexicon)
    _store_groups(results, grouping, list_is_new)
    doubts = [_pair(one.first.place, one.second.place, chance=one.chance, reason=one.reason) for one in grouping.doubts]
    _replace(results, "doubts", doubts)


def _members(results: Results) -> list[Member]:
    return [
        Member(
            record=Record.from_json(json.loads(row.pop("content")), {}), ruled_out=frozenset(row.pop("rejected")), **row
        )
        for row in results.rows(sql("results/members"))
    ]


def _store_groups(results: Results, grouping: Grouping, list_is_new: bool) -> None:
    """Lists that first come on one day count as coming together, so that their order does not decide the names."""
    stored, today = results.rows("FROM store.groups ORDER BY trial_group"), date.today()
    kept = [row for row in stored if not (list_is_new and row["named_on"] == today)]
    named_on = {row["trial_group"]: row["named_on"] for row in kept}
    names = name_groups(grouping.groups, _former_names(grouping, kept))
    rows = [
        {
            "list_name": one.list_name,
            "record_key": one.record.key,
            "title": one.record.title,
            "trial_group": name,
            "named_on": named_on.get(name, today),
            "reason": grouping.reasons.get(one),
            "numbers": [written[key] for key in one.numbers],
            "publications": sorted(one.publications),
            "is_paper": one.record.trial.is_paper,
            "is_review": bool(one.record.review_sign),
        }
        for group, name, written in zip(grouping.groups, names, map(numbers_of, grouping.groups), strict=True)
        for one in group
    ]
    _replace(results, "groups", rows)


def _former_names(grouping: Grouping, stored: Sequence[Mapping[str, Any]]) -> dict[Place, str]:
    """A row's ID may have passed to another trial, as it does when a list is renumbered."""
    by_key = {(row["list_name"], row["record_key"]): row for row in stored}
    members, former = [one for group in grouping.groups for one in group], {}
    for one in members:
        if (row := by_key.get(one.place)) and not is_another_trial(row["title"] or "", one.record.title):
            former[one.place] = by_key.pop(one.place)["trial_group"]
    by_title = {(row["list_name"], row["title"]): row["trial_group"] for row in by_key.values()}
    for one in members:
        if name := by_title.get((one.list_name, one.record.title)):
            former.setdefault(one.place, name)
    return former


def _pair(first: Place, second: Place, **more: object) -> dict[str, object]:
    return dict(zip(_PLACES, first + second, strict=True)) | more


def _replace(results: Results, table: str, rows: Sequence[Mapping[str, object]]) -> None:
    results.connection.execute(f"DELETE FROM store.{table}")
    results.insert(table, rows)
