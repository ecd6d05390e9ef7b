"""The way of a record: read, find candidates, weigh the evidence, rank, decide, publish."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version

from linkage.candidates.search import find_candidates, nearest_in_meaning
from linkage.engine import Engine
from linkage.evidence.comparison import compare
from linkage.institution.learning import SiteOptions
from linkage.institution.names import Institution
from linkage.progress import in_batches
from linkage.ranking.candidate import Candidate
from linkage.ranking.cascade import rank
from linkage.ranking.local_worth import by_text_alone, weigh_institution
from linkage.ranking.model import DecisionModel, Thresholds
from linkage.ranking.upsets import challenged
from linkage.records.reader import RecordList
from linkage.records.record import Record
from linkage.records.spelling import correct_spelling
from linkage.registry.reader import Registry
from linkage.results.publish import Run, publish_run
from linkage.results.reuse import Work, plan_work
from linkage.results.safekeeping import whole_store
from linkage.results.store import rewriting
from linkage.settings import command_hint
from linkage.verdicts.history import DecisionHistory, histories
from linkage.verdicts.settling import decide_all
from linkage.verdicts.verdict import Verdict
from linkage.weights import DECISION_MODEL
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

ROWS_AT_ONCE = 500
_NOT_LOOKED_UP = "The workspace has no registry, so the row was not looked up."


@dataclass(frozen=True)
class Job:
    """`origin` has the run's columns that say where the list came from, and how it was read."""

    list_name: str
    listing: RecordList
    origin: Mapping[str, str]
    target_precision: float
    keep_runs: int
    started_at: datetime
    site: SiteOptions

    def facts(self) -> dict[str, object]:
        """Its columns of the view `runs`."""
        return {
            "started_at": self.started_at.replace(tzinfo=None, microsecond=0),
            "seconds": round((datetime.now(UTC) - self.started_at).total_seconds(), 1),
            **self.origin,
            "target_precision": self.target_precision,
            "version": version("trial-link"),
        }


def link_list(job: Job, engine: Engine, workspace: Workspace) -> None:
    name, registry = job.list_name, engine.registry
    listing = correct_spelling(job.listing, registry.spellings())
    thresholds = engine.model.thresholds(job.target_precision, registry.snapshot.studies)
    work = plan_work(workspace, name, listing.records, registry, engine.identity)
    searched = [record for record in listing.records if work.has_moved or record.key not in work.earlier]
    nearest = nearest_in_meaning(searched, engine.index, engine.readers.encoder)
    stored = _still_good(listing.records, work, thresholds, engine, nearest)
    scored = score([one for one in listing.records if one.key not in stored], engine, work.rejected, nearest)
    with rewriting(workspace) as results:
        # Decisions are read under the results' lock, so one that was made while the job ran is in its results.
        decisions = whole_store(workspace).in_force(name)
        decided = histories(listing.records, decisions)
        by_text = {key: by_text_alone(found) for key, found in stored.items()} | scored
        institution, candidates, verdicts = decide_list(
            listing.records, by_text, thresholds, decided, registry, job.site
        )
        moved = {key: found for key, found in candidates.items() if found != stored.get(key)}
        facts = engine.facts() | thresholds.facts() | job.facts()
        run = Run(name, listing, work.keys, scored.keys(), moved, institution, decisions, verdicts, facts)
        publish_run(results, registry, run, job.keep_runs)


def group_list(job: Job, registry: Registry, workspace: Workspace) -> None:
    """With an empty registry. No row can be linked, and none may be said to have no match."""
    log.warning(
        "There is no registry, so the rows are grouped but not linked. Grouping does better with one: it joins rows "
        "that link to one study, checks their NCT IDs, and knows drugs' other names. `%s` fetches it.",
        command_hint("sync", workspace.folder),
    )
    records = [replace(one, problem=one.problem or _NOT_LOOKED_UP) for one in job.listing.records]
    keys, none = dict.fromkeys((one.key for one in records), ""), {one.key: list[Candidate]() for one in records}
    thresholds = DecisionModel.load(DECISION_MODEL).thresholds(job.target_precision, 0)
    with rewriting(workspace) as results:
        decisions = whole_store(workspace).in_force(job.list_name)
        verdicts = decide_all(records, none, thresholds, histories(records, decisions), registry)
        facts = {"registry": registry.snapshot.fingerprint, "registry_studies": 0} | thresholds.facts() | job.facts()
        listing = replace(job.listing, records=records)
        run = Run(job.list_name, listing, keys, keys, none, Institution(), decisions, verdicts, facts)
        publish_run(results, registry, run, job.keep_runs)


def decide_list(
    records: Sequence[Record],
    by_text: Mapping[str, list[Candidate]],
    thresholds: Thresholds,
    decided: Mapping[str, DecisionHistory],
    registry: Registry,
    site: SiteOptions,
) -> tuple[Institution, dict[str, list[Candidate]], dict[str, Verdict]]:
    """The rows that are linked without the institution show what it is, and then it counts for all."""
    first = decide_all(records, by_text, thresholds, decided, registry)
    confirmed = {key: verdict.nct_id for key, verdict in first.items() if verdict.nct_id}
    institution, candidates = weigh_institution(records, by_text, confirmed, registry, site)
    return institution, candidates, decide_all(records, candidates, thresholds, decided, registry)


def _still_good(
    records: Sequence[Record], work: Work, thresholds: Thresholds, engine: Engine, nearest: dict[str, list[str]]
) -> dict[str, list[Candidate]]:
    """The stored candidates of the rows that need no scoring."""
    good = dict(work.earlier)
    if work.has_moved:
        good = {key: one for key, one in good.items() if not one.is_shaken(thresholds)}
        for batch in in_batches("Checking rows", [record for record in records if record.key in good], ROWS_AT_ONCE):
            for key in challenged(batch, good, engine.registry, nearest, engine.model.screen):
                del good[key]
    return {key: one.candidates for key, one in good.items()}


def score(
    records: Sequence[Record],
    engine: Engine,
    rejected: Mapping[str, list[str]],
    nearest: dict[str, list[str]] | None = None,
) -> dict[str, list[Candidate]]:
    """Each record's candidates, the best first, by record key."""
    by_meaning = nearest_in_meaning(records, engine.index, engine.readers.encoder) if nearest is None else nearest

    # In a function of its own, so that one batch's tables have left memory before the next one's are made.
    def ranked(batch: Sequence[Record]) -> dict[str, list[Candidate]]:
        candidates = find_candidates(batch, engine.registry, by_meaning)
        comparison = compare([record.trial for record in batch], candidates, engine.registry)
        ruled_out = [rejected.get(record.key, ()) for record in batch]
        best_first = rank(comparison, engine.model, engine.readers, ruled_out)
        return {record.key: best_first[row] for row, record in enumerate(batch)}

    batches = map(ranked, in_batches("Matching rows", records, ROWS_AT_ONCE))
    return {key: found for batch in batches for key, found in batch.items()}
