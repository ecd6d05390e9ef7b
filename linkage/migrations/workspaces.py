"""Bringing what cannot be remade from an earlier format to the present one.

Each file is replaced whole, each step leaves alone what has had it, and the workspace's stamp is written last.
So a migration that was killed goes on with the files that it had not reached.
"""

import logging
import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

import duckdb

from linkage.decisions.store import DecisionStore
from linkage.storage.audience import audience_of
from linkage.storage.damage import DamagedFileError, noticing_damage
from linkage.storage.database import new_database, read_only, sql, value
from linkage.storage.files import replacing, write_json
from linkage.storage.list_sources import file_of, latest_runs
from linkage.storage.workspace import FORMAT_VERSION, Workspace

log = logging.getLogger(__name__)


def open_workspace(folder: Path, *, create: bool = False) -> Workspace:
    """Someone who may only read the folder gets it as it is, and can still query it."""
    workspace = Workspace(folder, create=create)
    if workspace.stored_format() < FORMAT_VERSION and os.access(folder, os.W_OK):
        with workspace.lock("stamp", wait=True), workspace.lock("results", wait=True):
            _migrate(workspace)
    return workspace


def _migrate(workspace: Workspace) -> None:
    # These take a second to import, which a simple query should not pay for.
    from linkage.migrations.results import upgrade_results
    from linkage.migrations.trained_model import upgrade_trained_model

    found = workspace.stored_format()
    if found == FORMAT_VERSION:  # another process did it while this one waited for the lock
        return
    backups = workspace.backups / f"format-{found}"
    backups.mkdir(parents=True, exist_ok=True)
    for original in (workspace.decisions, workspace.results, workspace.correction):
        if original.exists() and not (backups / original.name).exists():
            with replacing(backups / original.name) as draft:
                shutil.copy(original, draft)
    DecisionStore(workspace.decisions).migrate()
    upgrade_results(workspace)
    upgrade_trained_model(workspace.correction)
    _upgrade_registry(workspace)
    files = {run["list_name"]: file_of(run, workspace.folder) for run in latest_runs(workspace.results)}
    readers = {name: audience_of(file) for name, file in files.items() if file}
    write_json(workspace.stamp, {"format": FORMAT_VERSION, "upgraded_at": time.time(), "readers": readers})
    workspace.keep_private()
    log.info("Moved the workspace from format %d to %d. The old files are kept in %s.", found, FORMAT_VERSION, backups)


def _upgrade_registry(workspace: Workspace) -> None:
    """One that `sync` made has no dump to be read again from. A damaged one is left for the command to report."""
    if not workspace.registry.exists():
        return
    with suppress(DamagedFileError), noticing_damage(workspace.registry), workspace.lock("registry", wait=True):
        with suppress(duckdb.BinderException), read_only(workspace.registry) as connection:
            if not value(connection, "SELECT count(*) FROM (SELECT registered_on FROM studies WHERE places IS NULL)"):
                return
        with new_database(workspace.registry, is_copy=True) as (draft, _):
            draft.execute(sql("migrations/registry"))
