"""Which records need scoring again."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass

from linkage.ranking.upsets import Earlier
from linkage.records.record import Record
from linkage.registry.reader import Registry
from linkage.results.store import reading
from linkage.text.normalise import digest
from linkage.verdicts.history import histories
from linkage.workspace.code_version import code_version
from linkage.workspace.database import sql
from linkage.workspace.decisions import DecisionStore
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)


_SCORING_CODE = ("text", "profiles", "candidates", "outcomes", "differences", "evidence", "ranking")


@dataclass(frozen=True)
class Work:
    """`keys` hash all that each record's candidates depend on, but for the registry's studies.

    `rejected` are the studies that people ruled out. `earlier` has the scores that may still hold, by record key.
    They are sure to, unless the registry `has_moved` since the list's last run.
    """

    keys: dict[str, str]
    rejected: dict[str, list[str]]
    earlier: dict[str, Earlier]
    has_moved: bool


def plan_work(
    workspace: Workspace, list_name: str, records: Sequence[Record], registry: Registry, context: str
) -> Work:
    """`context` names the models, which are the same for every record."""
    code = code_version(*_SCORING_CODE, "weights/word-usage.json")
    decided = histories(records, DecisionStore(workspace.decisions).in_force(list_name))
    rejected = {key: sorted(history.rejections) for key, history in decided.items() if history.rejections}
    keys = {r.key: f"{code}:{digest(context, r.trial, r.title, r.declared, rejected.get(r.key))}" for r in records}
    if not workspace.results.exists():
        return Work(keys, rejected, {}, has_moved=True)
    with reading(workspace) as results:
        stored = results.rows(sql("results/earlier_work"), list_name)
        if any(row["work_key"] and not row["work_key"].startswith(code) for row in stored):
            log.info("Another release scored this list. Scoring every row again.")
        same = {row["record_key"]: row for row in stored if row["work_key"] == keys.get(row["record_key"])}
        edits = {since: registry.edited_since(since) for since in {row["scored_against"] for row in same.values()}}
        candidates, last_run = results.candidates(list_name, same), results.latest_run(list_name) or {}
    earlier = {
        key: Earlier(candidates[key], set(row["found"] or ()), edited)
        for key, row in same.items()
        if (edited := edits[row["scored_against"]]) is not None and not (edited and key in rejected)
    }
    return Work(keys, rejected, earlier, last_run.get("registry") != registry.snapshot.fingerprint)
