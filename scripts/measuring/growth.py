"""How links fare as the registry grows, and so how much longer the odds must be in a larger one."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from linkage.evaluation.metrics import Scored
from linkage.registry.build import drafting, finish
from linkage.registry.reader import Registry
from linkage.workspace.layout import Workspace

_WIDEST_SHIFT = 20


def thinned(whole: Workspace, folder: Path, share: float, answers: Collection[str]) -> Workspace:
    """A registry with all the answers and a share of the other studies. A larger share holds a smaller one."""
    workspace = Workspace(folder, create=True)
    shutil.copy(whole.registry, workspace.registry)
    with Registry(workspace) as registry:
        snapshot = registry.snapshot
    with drafting(workspace, snapshot) as (connection, draft):
        connection.execute((Path(__file__).parent / "sql/thinned.sql").read_text(), [share, list(answers)])
        finish(connection, draft, snapshot, snapshot.snapshot_date, "thinned", "")
    return workspace


def overconfidence(rows: Sequence[Scored]) -> float:
    """What must come off the log-odds for the probabilities to promise as many right answers as there are."""
    log_odds = logit(np.clip([row.probability for row in rows], 1e-6, 1 - 1e-6))
    right = np.clip(sum(row.is_right for row in rows), 0.5, len(rows) - 0.5)
    return float(brentq(lambda shift: expit(log_odds - shift).sum() - right, -_WIDEST_SHIFT, _WIDEST_SHIFT))


def growth_power(rows_by_size: Mapping[int, Sequence[Scored]]) -> float:
    """The odds of a link are overstated by this power of the registry's growth."""
    shifts = [overconfidence(rows) for rows in rows_by_size.values()]
    return max(0.0, float(np.polyfit(np.log(list(rows_by_size)), shifts, 1)[0]))
