"""The stage that groups the rows of all the workspace's lists into trials."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple, Self

from linkage.decisions.history import owners
from linkage.decisions.store import Action, Decision, DecisionStore, is_a_person
from linkage.documents.record import Record
from linkage.groups.clusterer import cluster
from linkage.groups.likeness import compare_rows, lexicon_of
from linkage.groups.member import Member
from linkage.groups.naming import former_names, name_groups
from linkage.groups.publications import find_copies, one_of_each
from linkage.groups.rulings import rulings_among
from linkage.judge.judge import Judge
from linkage.judge.model import JudgeModel
from linkage.links.verdict import IdStatus, LinkDecision
from linkage.registries.reader import Registry
from linkage.results.groups import Groups, stored_likenesses
from linkage.results.store import Results

_WORTH_LEANING_TO = 0.2


class ListState(NamedTuple):
    """`verdicts` are by record key, as they are stored."""

    records: Sequence[Record]
    verdicts: Mapping[str, Mapping[str, Any]]
    owner_of: Mapping[Decision, Record | None]

    @classmethod
    def stored(cls, results: Results, store: DecisionStore, name: str) -> Self:
        records = results.records(name)
        verdicts = {row["record_key"]: row for row in results.rows("FROM store.verdicts WHERE list_name = ?", name)}
        return cls(records, verdicts, owners(records, store.in_force(name)))


def group_lists(
    results: Results, store: DecisionStore, registry: Registry, fresh: Mapping[str, ListState], *, rows_changed: bool
) -> Groups:
    """`fresh` lists stand in the place of the stored ones. A decision changes no row, so it needs no comparing."""
    known = results.list_names()
    lists = {name: ListState.stored(results, store, name) for name in known if name not in fresh} | dict(fresh)
    members = {one.key: one for name, state in lists.items() for one in _members(name, state)}
    rows = list(members.values())
    judge = Judge(JudgeModel.load(), registry.lexicon if registry.snapshot.studies else lexicon_of(rows))
    owned = [(half, row) for state in lists.values() for half, row in state.owner_of.items() if half.pair]
    rulings = rulings_among({half: members[half.list_name, row.key] for half, row in owned if row})
    copies = find_copies(rows, rulings)
    likenesses = compare_rows(one_of_each(copies), judge) if rows_changed else stored_likenesses(results)
    grouping = cluster(copies, likenesses, rulings, judge)
    # Lists that first come on one day count as coming together, so that their order does not decide the names.
    earlier = results.rows("FROM store.groups ORDER BY trial_group")
    earlier = [row for row in earlier if len(lists) == len(known) or row["named_on"] != date.today()]
    names = name_groups(grouping.groups, former_names(rows, earlier))
    return Groups(copies, grouping, names, {row["trial_group"]: row["named_on"] for row in earlier}, likenesses)


def _members(name: str, state: ListState) -> Iterator[Member]:
    rejected = defaultdict(set)
    for decision, row in state.owner_of.items():
        if row and decision.action == Action.REJECT:
            rejected[row.key].add(decision.nct_id)
    for record in state.records:
        verdict = state.verdicts[record.key]
        is_open, differs = verdict["decision"] == LinkDecision.REVIEW, bool(verdict["differences"])
        leans = (is_open and (verdict["probability"] or 0) >= _WORTH_LEANING_TO) or (differs and not verdict["nct_id"])
        yield Member(
            name,
            record,
            verdict["nct_id"],
            is_unchecked=is_open and verdict["id_status"] == IdStatus.UNKNOWN and not record.is_id_in_passing,
            ruled_out=frozenset(rejected[record.key]),
            has_no_study=verdict["decision"] == LinkDecision.NO_MATCH and is_a_person(verdict["decided_by"]),
            leans_to=verdict["best_nct_id"] if leans else None,
            differs=differs,
        )
