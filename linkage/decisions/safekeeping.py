"""Keeping people's decisions safe. The store never deletes, so whatever a copy has and it lacks was lost."""

import logging
from dataclasses import replace
from datetime import date
from pathlib import Path

from linkage.decisions.store import Decision, DecisionStore
from linkage.errors import StorageError
from linkage.storage.database import rows, sql
from linkage.storage.results_file import opened
from linkage.storage.workspace import FORMAT_VERSION, Workspace

log = logging.getLogger(__name__)

_BACKUPS_KEPT = 7


def restored_store(workspace: Workspace) -> DecisionStore:
    """The store, after anything that it has lost is put back from the latest backup and the results."""
    # The copies are read first, so that a decision which is being made meanwhile cannot seem lost.
    (backed_up, undone), published = _latest_backup(workspace), _published(workspace)
    store = DecisionStore(workspace.decisions)
    held = set(map(_gist, store.history()))
    fresher = {_gist(one): one.last_seen for one in published}
    lost = [one for one in backed_up if _gist(one) not in held]
    lost = [replace(one, last_seen=fresher.get(_gist(one)) or one.last_seen) for one in lost]
    held |= set(map(_gist, lost))
    lost += [one for one in published if _gist(one) not in held]
    revived = set(undone) & set(store.in_force()) if undone else set()
    if lost or revived:
        store.add(lost, undoing=undone)
        log.warning(
            "%s had lost %s of its entries. They are restored from the backups and the results.",
            workspace.decisions,
            f"{len(lost) + len(revived):,}",
        )
    return store


def back_up(workspace: Workspace) -> None:
    """One file for each of the latest days on which the decisions changed. A failure stops nothing else."""
    store = restored_store(workspace)
    if (store.history(), store.undone()) == _latest_backup(workspace):
        return
    try:
        with workspace.lock("backups", wait=True):
            workspace.backups.mkdir(exist_ok=True)
            store.copy_to(workspace.backups / f"decisions-{date.today()}.sqlite")
            for old in _backups(workspace)[_BACKUPS_KEPT:]:
                old.unlink()
    except (StorageError, OSError):
        log.warning("The decisions could not be backed up. Check %s and its free space.", workspace.backups)


def _backups(workspace: Workspace) -> list[Path]:
    """The latest first."""
    return sorted(workspace.backups.glob("decisions-????-??-??.sqlite"), reverse=True)


def _latest_backup(workspace: Workspace) -> tuple[list[Decision], list[Decision]]:
    """All its decisions, and the undone ones. A backup that is damaged or empty gives way to the one before."""
    for backup in map(DecisionStore, _backups(workspace)):
        try:
            if history := backup.history():
                return history, backup.undone()
        except StorageError:
            continue
    return [], []


def _published(workspace: Workspace) -> list[Decision]:
    if not workspace.results.exists() or workspace.stored_format() < FORMAT_VERSION:
        return []
    try:
        with opened(workspace.results) as results:
            return list(map(Decision.of, rows(results, sql("results/copied_decisions"))))
    except StorageError:
        return []  # damaged results must not stop an export, and whatever needs them says so


def _gist(decision: Decision) -> tuple[str, ...]:
    """What tells it from any other. The halves of a pair may differ only in their rows."""
    row = decision.record_key if decision.pair else ""
    return decision.list_name, decision.decided_at, decision.action, decision.nct_id, decision.title, row
