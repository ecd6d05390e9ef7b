"""Which records need scoring again."""

import logging
from dataclasses import dataclass

from linkage.records.reader import RecordList
from linkage.records.record import Record
from linkage.results.store import reading
from linkage.text.normalise import digest
from linkage.verdicts.history import histories
from linkage.workspace.code_version import code_version
from linkage.workspace.decisions import DecisionStore
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Work:
    """`keys` hash all that each record's candidates depend on. `rejected` are the studies that people ruled out."""

    keys: dict[str, str]
    rejected: dict[str, list[str]]
    to_score: list[Record]
    unchanged: list[str]


def plan_work(workspace: Workspace, list_name: str, listing: RecordList, context: str) -> Work:
    """`context` names the registry, index and models, which are the same for every record."""
    records, code = (
        listing.records,
        code_version(
            "text",
            "profiles",
            "candidates",
            "outcomes",
            "differences",
            "evidence",
            "ranking",
            "weights/word-usage.json",
        ),
    )
    decided = histories(records, DecisionStore(workspace.decisions).in_force(list_name))
    rejected = {key: sorted(history.rejections) for key, history in decided.items() if history.rejections}
    keys = {r.key: f"{code}:{digest(context, r.trial, r.title, r.declared, rejected.get(r.key))}" for r in records}
    stored = _stored_keys(workspace, list_name)
    if any(not key.startswith(code) for key in stored.values()):
        log.info("Another release scored this list. Scoring every row again.")
    unchanged = [key for key in keys if keys[key] == stored.get(key)]
    return Work(keys, rejected, [record for record in records if keys[record.key] != stored.get(record.key)], unchanged)


def _stored_keys(workspace: Workspace, list_name: str) -> dict[str, str]:
    if not workspace.results.exists():
        return {}
    with reading(workspace) as results:
        return dict(
            results.frame("SELECT record_key, work_key FROM store.records WHERE list_name = ?", list_name).rows()
        )
