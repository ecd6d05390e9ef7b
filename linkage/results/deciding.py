"""Turning what a person says about a record into a stored decision."""

import logging
from collections.abc import Sequence

from linkage.errors import InputError
from linkage.records.record import Record
from linkage.registry.reader import Registry
from linkage.results.publish import publish_decisions
from linkage.results.store import reading
from linkage.text.identifiers import declared_ids
from linkage.verdicts.history import histories
from linkage.workspace.decisions import Action, Decision, DecisionStore
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)


def make_decision(
    registry: Registry, list_name: str, record: Record, action: Action, typed_id: str, *, by: str, note: str = ""
) -> Decision:
    return Decision(
        list_name=list_name,
        record_id=record.record_id,
        action=action,
        nct_id="" if action == Action.NO_MATCH else study_named(registry, typed_id),
        decided_by=person(by),
        note=note.strip(),
        title=record.title,
        declared_nct_id=record.declared[0].nct_id if record.declared else "",
        record_key=record.key,
        fingerprint=record.fingerprint,
        cells_digest=record.cells_digest,
    )


def person(name: str) -> str:
    if name.strip().lower() in ("", "model"):
        raise InputError("A decision needs the name of the person who made it.")
    return name.strip()


def study_named(registry: Registry, typed: str) -> str:
    named = declared_ids(typed)
    if len(named) != 1 or not named[0].well_formed:
        raise InputError(f"'{typed}' is not one NCT ID, such as NCT01234560.")
    if not (found := registry.current_ids([named[0].nct_id])):
        raise InputError(
            f"{named[0].nct_id} is not in the registry of {registry.snapshot.snapshot_date}. "
            "Check the number; if the study is newer, run `trial-link sync` first."
        )
    return found[named[0].nct_id]


def record_decisions(workspace: Workspace, decisions: Sequence[Decision]) -> int:
    """Store them, all or none, and show them in `links`. Returns how many were new."""
    added = DecisionStore(workspace.decisions).add(decisions)
    names, matched = {decision.list_name for decision in decisions}, set()
    if workspace.results.exists() and decisions:
        matched = publish_decisions(workspace, names)
    for name in sorted(names - matched):
        log.warning("There is no list called '%s' here yet. Its decisions apply once it is matched by that name.", name)
    return added


def undo_latest(workspace: Workspace, list_name: str, record: Record) -> None:
    store = DecisionStore(workspace.decisions)
    with reading(workspace) as results:
        own = histories(results.records(list_name), store.in_force(list_name)).get(record.key)
    if not own:
        raise InputError(f"The record '{record.record_id}' has no decision to undo.")
    store.undo(own.decisions[-1])
    publish_decisions(workspace, [list_name])
