"""The way of a record: read, find candidates, weigh the evidence, rank, decide, publish."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version

from linkage.candidates.search import find_candidates, nearest_in_meaning
from linkage.engine import Engine
from linkage.evidence.comparison import compare
from linkage.progress import in_batches
from linkage.ranking.candidate import Candidate
from linkage.ranking.cascade import rank
from linkage.records.reader import RecordList
from linkage.records.record import Record
from linkage.records.spelling import correct_spelling
from linkage.results.publish import Run, publish_run
from linkage.results.reuse import plan_work
from linkage.results.safekeeping import whole_store
from linkage.results.store import rewriting
from linkage.verdicts.history import histories
from linkage.verdicts.settling import decide_all
from linkage.workspace.layout import Workspace

ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Job:
    list_name: str
    listing: RecordList
    input_file: str | None
    target_precision: float
    keep_runs: int
    started_at: datetime

    def facts(self) -> dict[str, object]:
        """Its columns of the view `runs`."""
        return {
            "started_at": self.started_at.replace(tzinfo=None, microsecond=0),
            "seconds": round((datetime.now(UTC) - self.started_at).total_seconds(), 1),
            "input_file": self.input_file,
            "target_precision": self.target_precision,
            "version": version("trial-link"),
        }


def link_list(job: Job, engine: Engine, workspace: Workspace) -> None:
    name, registry = job.list_name, engine.registry
    listing = correct_spelling(job.listing, registry.spellings())
    work = plan_work(workspace, name, listing, engine.identity)
    scored = score(work.to_score, engine, work.rejected)
    thresholds = engine.model.thresholds(job.target_precision, registry.snapshot.studies)
    with rewriting(workspace) as results:
        # Decisions are read under the results' lock, so one that was made while the job ran is in its results.
        decisions = whole_store(workspace).in_force(name)
        candidates = results.candidates(name, work.unchanged) | scored
        verdicts = decide_all(listing.records, candidates, thresholds, histories(listing.records, decisions), registry)
        facts = engine.facts() | thresholds.facts() | job.facts()
        publish_run(results, registry, Run(name, listing, work.keys, scored, decisions, verdicts, facts), job.keep_runs)


def score(records: Sequence[Record], engine: Engine, rejected: Mapping[str, list[str]]) -> dict[str, list[Candidate]]:
    """Each record's candidates, the best first, by record key."""
    nearest = nearest_in_meaning(records, engine.index, engine.readers.encoder)

    # In a function of its own, so that one batch's tables have left memory before the next one's are made.
    def ranked(batch: Sequence[Record]) -> dict[str, list[Candidate]]:
        candidates = find_candidates(batch, engine.registry, nearest)
        comparison = compare([record.trial for record in batch], candidates, engine.registry)
        ruled_out = [rejected.get(record.key, ()) for record in batch]
        best_first = rank(comparison, engine.model, engine.readers, ruled_out, engine.site)
        return {record.key: best_first[row] for row, record in enumerate(batch)}

    batches = map(ranked, in_batches("Matching rows", records, ROWS_AT_ONCE))
    return {key: found for batch in batches for key, found in batch.items()}
