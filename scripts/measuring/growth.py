"""How links fare as the registry grows, and so how much longer the odds must be in a larger one."""

import shutil
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import brentq
from scipy.special import expit, logit

from linkage.evaluation.metrics import Scored
from linkage.judge.ranker import Ranker, chance
from linkage.registries.build import drafting, finish
from linkage.registries.reader import Registry
from linkage.search.search import find_candidates
from linkage.storage.workspace import Workspace
from linkage.training.examples import Example, scored_by_fold, weigh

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


def screened(examples: Sequence[Example], registry: Registry, screens: Mapping[int, Ranker]) -> list[Scored]:
    """Each example's best candidate by the screen of its fold."""
    table = weigh(examples, find_candidates([one.record for one in examples], registry, {}), registry).table
    scored = scored_by_fold(table, screens.__getitem__, "score").with_columns(chance=chance(pl.col("score")))
    best = scored.sort("chance", "nct_id").unique("row", keep="last").select("row", "nct_id", "chance")
    return [Scored(examples[row].answer, "", nct_id, probability, False) for row, nct_id, probability in best.rows()]


def overconfidence(rows: Sequence[Scored]) -> float:
    """What must come off the log-odds for the probabilities to promise as many right answers as there are."""
    log_odds = logit(np.clip([row.probability for row in rows], 1e-6, 1 - 1e-6))
    right = np.clip(sum(row.is_right for row in rows), 0.5, len(rows) - 0.5)
    return float(brentq(lambda shift: expit(log_odds - shift).sum() - right, -_WIDEST_SHIFT, _WIDEST_SHIFT))


def growth_power(rows_by_size: Mapping[int, Sequence[Scored]]) -> float:
    """The odds of a link are overstated by this power of the registry's growth."""
    shifts = [overconfidence(rows) for rows in rows_by_size.values()]
    return max(0.0, float(np.polyfit(np.log(list(rows_by_size)), shifts, 1)[0]))
