"""Judging a list's rows. Those that nothing could decide differently since the last run keep their scores."""

import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import logit

from linkage.decisions.history import histories
from linkage.decisions.safekeeping import restored_store
from linkage.documents.record import Record
from linkage.judge.candidate import Candidate, best_first
from linkage.judge.cascade import IS_DECLARED, shortlist
from linkage.judge.evidence.comparison import compare
from linkage.judge.model import Thresholds, ThresholdsByKind
from linkage.judge.ranker import probabilities
from linkage.links.linker import ROWS_SEARCHED_AT_ONCE, Linker, in_parts
from linkage.progress import in_batches
from linkage.registries.reader import Registry
from linkage.results.store import reading
from linkage.search.search import find_candidates
from linkage.storage.code_version import code_version
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest

log = logging.getLogger(__name__)

# Any edit moves every word's rarity a little, and so every score. In log-odds.
_DRIFT = 0.3
_EARLIER_WORK = "SELECT record_key, work_key, scored_against FROM store.records WHERE list_name = ?"


class JudgedRows(NamedTuple):
    """All by record key. `work_keys` hash what each row's candidates depend on, but for the registry's studies."""

    work_keys: dict[str, str]
    stored: dict[str, list[Candidate]]
    fresh: dict[str, list[Candidate]]

    def by_text(self) -> dict[str, list[Candidate]]:
        plain = {key: [one.with_institution({}, {}) for one in found] for key, found in self.stored.items()}
        return {key: best_first(found) for key, found in plain.items()} | self.fresh


class Earlier(NamedTuple):
    """A row's stored candidates, and the studies that were `edited` since."""

    candidates: list[Candidate]
    edited: set[str]

    @property
    def shortlisted(self) -> set[str]:
        return {one.nct_id for one in self.candidates if one.score is not None}

    def is_in_doubt(self, thresholds: Thresholds) -> bool:
        """One of its likely studies was edited, or it stands near a threshold."""
        chances = probabilities(np.array([one.score for one in self.candidates if one.score is not None]))
        tests = [(chances.max(initial=0), thresholds.link), (chances.sum(), thresholds.no_match)]
        tests += [(one.id_chance, thresholds.confirm) for one in self.candidates if one.id_chance]
        is_near = any(abs(logit(chance) - logit(threshold)) < _DRIFT for chance, threshold in tests)
        return is_near or not self.edited.isdisjoint(self.shortlisted)


def judge_rows(
    workspace: Workspace, list_name: str, records: Sequence[Record], linker: Linker, thresholds: ThresholdsByKind
) -> JudgedRows:
    decided = histories(records, restored_store(workspace).in_force(list_name))
    rejected = {key: sorted(history.rejections) for key, history in decided.items() if history.rejections}
    context, code = linker.identity, code_version()
    keys = {r.key: f"{code}:{digest(context, r.document, r.title, r.declared, rejected.get(r.key))}" for r in records}
    earlier, has_moved = _earlier_work(workspace, list_name, keys, linker.registry)
    earlier = {key: one for key, one in earlier.items() if not (one.edited and key in rejected)}
    nearest = linker.nearest([record for record in records if has_moved or record.key not in earlier])
    kept = [record for record in records if record.key in earlier]
    if has_moved:
        kept = [
            one for one in kept if not earlier[one.key].is_in_doubt(thresholds[one.document.kind].for_row(one.document))
        ]
        batches = in_batches("Checking rows", kept, ROWS_SEARCHED_AT_ONCE)
        kept = [one for batch in batches for one in _with_same_shortlist(batch, earlier, linker, nearest)]
    stored = {record.key: earlier[record.key].candidates for record in kept}
    return JudgedRows(
        keys, stored, linker.candidates([one for one in records if one.key not in stored], nearest, rejected)
    )


def _earlier_work(
    workspace: Workspace, list_name: str, keys: Mapping[str, str], registry: Registry
) -> tuple[dict[str, Earlier], bool]:
    """The scores that may still hold, and whether the registry has moved since the list's last run."""
    if not workspace.results.exists():
        return {}, True
    with reading(workspace) as results:
        stored = results.rows(_EARLIER_WORK, list_name)
        if any(row["work_key"] and not row["work_key"].startswith(code_version()) for row in stored):
            log.info("Another release scored this list. Scoring every row again.")
        same = {row["record_key"]: row for row in stored if row["work_key"] == keys.get(row["record_key"])}
        edits = {since: registry.edited_since(since) for since in {row["scored_against"] for row in same.values()}}
        candidates, last_run = results.candidates(list_name, same), results.latest_run(list_name) or {}
    earlier = {
        key: Earlier(candidates[key], edited)
        for key, row in same.items()
        if (edited := edits[row["scored_against"]]) is not None
    }
    return earlier, last_run.get("registry") != registry.snapshot.fingerprint


def _with_same_shortlist(
    records: Sequence[Record], earlier: Mapping[str, Earlier], linker: Linker, nearest: dict[str, list[str]]
) -> list[Record]:
    """Only edited hits are screened, beside the old shortlist. Any other comes or goes only at the search's far end."""
    registry, screen = linker.registry, linker.model.screen
    before = [earlier[record.key] for record in records]
    shortlists = [one.shortlisted for one in before]
    hits = find_candidates(records, registry, nearest)
    pairs = hits.select("row", "nct_id").rows()
    hits = hits.with_columns(
        was_listed=pl.Series([n in shortlists[row] for row, n in pairs], dtype=pl.Boolean),
        is_edited=pl.Series([n in before[row].edited for row, n in pairs], dtype=pl.Boolean),
    )
    is_challenger = (pl.col("is_edited") | IS_DECLARED) & ~pl.col("was_listed")
    contest = hits.filter(is_challenger.any().over("row") & (is_challenger | pl.col("was_listed")))
    moved = set[str]()
    for batch, part in in_parts(records, contest) if contest.height else ():
        table = compare([record.document for record in batch], part, registry).table
        listed = shortlist(table.with_columns(screened=screen.scores(table)))
        moved.update(batch[row].key for row in listed.filter(~pl.col("was_listed"))["row"])
    return [record for record in records if record.key not in moved]
