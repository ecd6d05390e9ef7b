"""Turning what a person says about a record into a stored decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from linkage.decisions.following import RowFinder
from linkage.decisions.history import owners
from linkage.decisions.safekeeping import restored_store
from linkage.decisions.store import LANGUAGE_MODEL, Action, Decision, now
from linkage.documents.record import Record
from linkage.errors import InputError
from linkage.registries.reader import Registry
from linkage.storage.workspace import Workspace
from linkage.text.identifiers import declared_ids
from linkage.text.normalise import digest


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
    """That two rows are one trial or publication, or two."""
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
    if name.strip().lower() in ("", "model") or name.strip().lower().startswith(LANGUAGE_MODEL):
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
    store = restored_store(workspace)
    owner_of = owners(row.finder.records, store.in_force(row.list_name))
    own = [one for one, owner in owner_of.items() if owner and owner.key == row.record.key]
    own = [one for one in own if not one.is_by_language_model]
    if not own:
        raise InputError(f"The record '{row.record.record_id}' has no decision to undo.")
    undone = [one for one in store.in_force() if one.pair == own[-1].pair] if own[-1].pair else own[-1:]
    store.add([], undoing=undone)
    return undone


def reattach(workspace: Workspace, row: ListRow, reference: str, *, by: str, note: str) -> None:
    """The decisions are made afresh, since a person now vouches that they fit this row as it reads today."""
    store = restored_store(workspace)
    owner_of = owners(row.finder.records, store.in_force(row.list_name))
    detached = [one for one, owner in owner_of.items() if not owner and one.reference == reference.strip().lower()]
    detached = [one for one in detached if not one.is_by_language_model]
    if not detached:
        raise InputError(
            f"The list '{row.list_name}' has no detached decision with the reference '{reference}'. "
            "`trial-link sql detached-decisions` shows them."
        )

    def afresh(old: Decision) -> Decision:
        notes = f"First decided by {old.decided_by} on {old.decided_at[:10]}.", old.note, note.strip()
        new_note = " ".join(filter(None, notes))
        said: dict[str, Any] = {name: getattr(old, name) for name in ("action", "nct_id", "pair", "detail")}
        return Decision(decided_by=person(by), note=new_note, **said | row.description())

    store.add(list(map(afresh, detached)), undoing=detached)
