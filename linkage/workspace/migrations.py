"""Bringing what cannot be remade, decisions and history, from an earlier format to the present one.

Each file records its own format and is replaced whole, and the workspace's stamp is written last.
So a migration that was killed goes on with the files that it had not reached.
"""

import logging
import shutil
import time
from typing import TYPE_CHECKING

from linkage.workspace.audience import audience_of
from linkage.workspace.database import sql
from linkage.workspace.files import replacing, write_json

if TYPE_CHECKING:
    from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

# Raise this with any change to sql/results/schema.sql, sql/results/views.sql or sql/decisions/.
FORMAT_VERSION = 4


def migrate(workspace: "Workspace") -> None:
    from linkage.workspace.decisions import DecisionStore
    from linkage.workspace.list_sources import file_of, latest_runs
    from linkage.workspace.results_file import redrafted

    found = workspace.stored_format()
    if found == FORMAT_VERSION:  # another process did it while this one waited for the lock
        return
    backups = workspace.backups / f"format-{found}"
    backups.mkdir(parents=True, exist_ok=True)
    for original in (workspace.decisions, workspace.results, workspace.decision_model):
        if original.exists() and not (backups / original.name).exists():
            with replacing(backups / original.name) as draft:
                shutil.copy(original, draft)
    DecisionStore(workspace.decisions).migrate()
    if workspace.results.exists():
        with redrafted(workspace.results) as draft:
            draft.execute(sql("migrations/results"))
    files = {run["list_name"]: file_of(run, workspace.folder) for run in latest_runs(workspace.results)}
    readers = {name: audience_of(file) for name, file in files.items() if file}
    write_json(workspace.stamp, {"format": FORMAT_VERSION, "upgraded_at": time.time(), "readers": readers})
    workspace.keep_private()
    log.info("Moved the workspace from format %d to %d. The old files are kept in %s.", found, FORMAT_VERSION, backups)
