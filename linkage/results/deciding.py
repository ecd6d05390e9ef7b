"""Turning what a person says about a record into a stored decision."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from linkage.errors import InputError, TrialLinkError
from linkage.records.record import Record
from linkage.registry.reader import Registry
from linkage.results.publish import publish_decisions
from linkage.results.safekeeping import back_up, whole_store
from linkage.results.store import reading
from linkage.text.identifiers import declared_ids
from linkage.text.normalise import digest
from linkage.verdicts.following import RowFinder
from linkage.verdicts.history import owners
from linkage.workspace.decisions import Action, Decision, DecisionStore, now
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ListRow:
    """`finder` has the rest of the record's list."""

    list_name: str
    record: Record
    finder: RowFinder

    def description(self) -> dict[str, Any]:
        """The fields of a decision that say which row it is about."""
        record = self.record
        return {
            "list_name": self.list_name,
            "record_id": record.record_id,
            "title": record.title,
            "declared_nct_id": record.declared[0].nct_id if record.declared else "",
            "record_key": record.key,
            "fingerprint": record.fingerprint,
            "cells_digest": record.cells_digest,
            "last_seen": self.finder.sighting(record).to_text(),
        }


def make_decision(
    registry: Registry, row: ListRow, action: Action, typed_id: str, *, by: str, note: str = ""
) -> Decision:
    return Decision(
        action=action,
        nct_id="" if action == Action.NO_MATCH else study_named(registry, typed_id),
        decided_by=person(by),
        note=note.strip(),
        **row.description(),
    )


def make_ruling(two: Sequence[ListRow], action: Action, *, by: str, note: str = "") -> list[Decision]:
    """That two rows are the same trial, or different ones."""
    first, second = two
    if (first.list_name, first.record.key) == (second.list_name, second.record.key):
        raise InputError("That is one row twice. Name two.")
    at = now()
    pair = digest(at, first.list_name, first.record.key)[:12]
    return [
        Decision(action=action, decided_by=person(by), decided_at=at, note=note.strip(), pair=pair, **row.description())
        for row in two
    ]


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


def undo_latest(workspace: Workspace, row: ListRow) -> list[Decision]:
    store = whole_store(workspace)
    owner_of = owners(row.finder.records, store.in_force(row.list_name))
    own = [one for one, owner in owner_of.items() if owner and owner.key == row.record.key]
    if not own:
        raise InputError(f"The record '{row.record.record_id}' has no decision to undo.")
    undone = [one for one in store.in_force() if one.pair == own[-1].pair] if own[-1].pair else own[-1:]
    store.add([], undoing=undone)
    return undone


def reattach(workspace: Workspace, row: ListRow, reference: str, *, by: str, note: str) -> None:
    """The decisions are made afresh, since a person now vouches that they fit this row as it reads today."""
    store = whole_store(workspace)
    owner_of = owners(row.finder.records, store.in_force(row.list_name))
    detached = [one for one, owner in owner_of.items() if not owner and one.reference == reference.strip().lower()]
    if not detached:
        raise InputError(
            f"The list '{row.list_name}' has no detached decision with the reference '{reference}'. "
            "`trial-link sql detached-decisions` shows them."
        )

    def afresh(old: Decision) -> Decision:
        notes = f"First decided by {old.decided_by} on {old.decided_at[:10]}.", old.note, note.strip()
        new_note = " ".join(filter(None, notes))
        said: dict[str, Any] = {"action": old.action, "nct_id": old.nct_id, "pair": old.pair}
        return Decision(decided_by=person(by), note=new_note, **said | row.description())

    store.add(list(map(afresh, detached)), undoing=detached)


def catch_up(workspace: Workspace) -> None:
    """Shows the decisions that were saved but never reached the results, as when a server was killed."""
    with reading(workspace) as results:
        names, shown = results.list_names(), results.frame("SELECT list_name, decided_at FROM store.decisions").rows()
    saved = {(one.list_name, one.decided_at) for one in DecisionStore(workspace.decisions).in_force()}
    if behind := {name for name, _ in saved.symmetric_difference(shown) if name in names}:
        show_decisions(workspace, behind)


def show_decisions(workspace: Workspace, list_names: Collection[str]) -> bool:
    """Bring `links` and the backups up to date, and say whether `links` is. What is stored holds either way."""
    matched: set[str] = set()
    try:
        back_up(workspace)
        if workspace.results.exists() and list_names:
            matched = publish_decisions(workspace, list_names)
    except (TrialLinkError, OSError) as error:
        cause = str(error).split(". ")[0]  # the rest is advice to run again, which would decide twice
        log.warning("This is saved, but will show in `links` only after the next run. %s.", cause.rstrip("."))
        return False
    for name in sorted(set(list_names) - matched):
        log.warning("There is no list called '%s' here yet. Its decisions apply once it is matched by that name.", name)
    return True
