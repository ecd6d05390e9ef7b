"""Bringing the results up to date with people's decisions. No other row moves."""

import logging
import os
from collections.abc import Collection
from typing import Any

from linkage.decisions.history import histories, sightings
from linkage.decisions.making import ListRow, person
from linkage.decisions.safekeeping import back_up, restored_store
from linkage.decisions.store import Action, Decision, DecisionStore
from linkage.errors import InputError, StorageError, TrialLinkError
from linkage.jobs.grouping import ListState, group_lists
from linkage.links.settling import decide_all
from linkage.registries.reader import Registry
from linkage.results.groups import publish_groups
from linkage.results.publish import owned, publish_decisions, shown_decisions
from linkage.results.store import reading, rewriting
from linkage.results.stored_rows import of_verdicts
from linkage.storage.workspace import Workspace

log = logging.getLogger(__name__)


def catch_up(workspace: Workspace) -> None:
    """Shows the decisions that were saved but never reached the results, as when a server was killed."""
    if not (workspace.results.exists() and os.access(workspace.folder, os.W_OK)):
        return
    with reading(workspace) as results:
        names, shown = results.list_names(), results.frame("SELECT list_name, decided_at FROM store.decisions").rows()
    try:
        saved = {(one.list_name, one.decided_at) for one in DecisionStore(workspace.decisions).in_force()}
    except StorageError as error:
        return log.warning("%s", error)  # the results can still be read
    if behind := {name for name, _ in saved.symmetric_difference(shown) if name in names}:
        show_decisions(workspace, behind)


def accept_discrepancies(workspace: Workspace, row: ListRow, fields: Collection[str], *, by: str, note: str) -> None:
    catch_up(workspace)
    with reading(workspace) as results:
        query = "FROM store.disagreements WHERE list_name = ? AND record_key = ? AND decided_by IS NULL ORDER BY field"
        waiting = {one["field"]: one for one in results.rows(query, row.list_name, row.record.key)}
    if lacking := [field for field in fields if field not in waiting]:
        others = f" It has one in: {', '.join(waiting)}." * bool(waiting)
        raise InputError(f"The record '{row.record.record_id}' has no discrepancy in {lacking[0]} to accept.{others}")
    said: dict[str, Any] = row.description() | {
        "action": Action.ACCEPT_DISCREPANCY,
        "decided_by": person(by),
        "note": note.strip(),
    }
    accepted = (waiting[field] for field in dict.fromkeys(fields))
    restored_store(workspace).add([Decision(nct_id=one["nct_id"], detail=one["mark"], **said) for one in accepted])


def show_decisions(workspace: Workspace, list_names: Collection[str]) -> bool:
    """Bring `links` and the backups up to date, and say whether `links` is. What is stored holds either way."""
    matched: set[str] = set()
    try:
        back_up(workspace)
        if workspace.results.exists() and list_names:
            matched = _apply(workspace, list_names)
    except (TrialLinkError, OSError) as error:
        cause = str(error).split(". ")[0]  # the rest is advice to run again, which would decide twice
        log.warning("This is saved, but will show in `links` only after the next run. %s.", cause.rstrip("."))
        return False
    for name in sorted(set(list_names) - matched):
        log.warning("There is no list called '%s' here yet. Its decisions apply once it is matched by that name.", name)
    return True


def _apply(workspace: Workspace, list_names: Collection[str]) -> set[str]:
    """Returns the names of the lists that were found."""
    store = restored_store(workspace)
    with Registry(workspace) as registry, rewriting(workspace) as results:
        states, changed = {}, {}
        for name in sorted(set(list_names) & set(results.list_names())):
            records, verdicts, owner_of = ListState.stored(results, store, name)
            keys = {key for key, *_ in shown_decisions(results, name) ^ owned(owner_of)}
            touched, decided = [one for one in records if one.key in keys], histories(records, list(owner_of))
            candidates, thresholds = results.candidates(name, keys), results.thresholds(name)
            changed[name] = of_verdicts(decide_all(touched, candidates, thresholds, decided, registry))
            states[name] = ListState(records, {**verdicts, **changed[name]}, owner_of)
        if any(changed.values()):
            publish_groups(results, group_lists(results, store, registry, states, rows_changed=False))
        for name, (records, _, owner_of) in states.items():
            publish_decisions(results, registry, name, records, owner_of, changed[name])
            store.note_sightings(sightings(records, owner_of))
    return set(states)
