"""The way of a list: search, judge, decide, group, publish. Only the last stage writes."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from statistics import mode
from typing import NamedTuple

import msgspec

from linkage.decisions.history import DecisionHistory, histories, owners, sightings
from linkage.decisions.safekeeping import restored_store
from linkage.decisions.store import DecisionStore
from linkage.documents.record import Record
from linkage.institution.learning import SiteOptions
from linkage.institution.names import Institution
from linkage.jobs.grouping import ListState, group_lists
from linkage.jobs.reuse import JudgedRows, judge_rows
from linkage.judge.candidate import Candidate
from linkage.judge.institution import weigh_institution
from linkage.judge.model import JudgeModel, ThresholdsByKind
from linkage.links.linker import Linker
from linkage.links.settling import decide_all
from linkage.readers.lists import RecordList
from linkage.readers.spelling import correct_spelling
from linkage.registries.reader import Registry, Snapshot
from linkage.results.groups import publish_groups
from linkage.results.publish import Run, publish_run, repeat_run
from linkage.results.store import Results, reading, rewriting
from linkage.results.stored_rows import of_verdicts
from linkage.settings import Models
from linkage.storage import results_file
from linkage.storage.code_version import code_version
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest
from linkage.text.shorthand import Shorthand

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
    shorthand: Shorthand


def run_jobs(jobs: Sequence[Job], workspace: Workspace, registry: Registry, models: Models) -> None:
    """Each list is judged by itself. They are grouped and published together."""
    model = JudgeModel.load()
    linker = Linker.of(workspace, registry, models) if registry.snapshot.studies else None
    judged = [one for job in jobs if (one := _judged(job, workspace, registry, model, linker))]
    del linker  # its models take memory that publishing needs
    if not judged:
        return
    with rewriting(workspace) as results:
        # Decisions are read under the results' lock, so one that was made while the job ran is in its results.
        store = restored_store(workspace)
        runs = [_decided(one, store, registry) for one in judged]
        states = {run.list_name: ListState(run.listing.records, run.verdicts, run.owner_of) for run in runs}
        publish_groups(results, group_lists(results, store, registry, states, rows_changed=True))
        for one, run in zip(judged, runs, strict=True):
            facts = run.facts | _facts(one.job, registry.snapshot, one.thresholds)
            publish_run(results, registry, replace(run, facts=facts), one.job.keep_runs)
    # With each decided row as it looks now, the next run has only a day's edits to see through.
    for run in runs:
        store.note_sightings(sightings(run.listing.records, run.owner_of))


class _Judged(NamedTuple):
    """The job has its list as it was matched. `facts` are the linker's."""

    job: Job
    rows: JudgedRows
    thresholds: ThresholdsByKind
    inputs: str
    facts: dict[str, object]


def _judged(
    job: Job, workspace: Workspace, registry: Registry, model: JudgeModel, linker: Linker | None
) -> _Judged | None:
    """None if the run only repeats the last."""
    thresholds = model.thresholds(job.target_precision, registry.snapshot.studies)
    if not linker:
        # No row can be linked, and none may be said to have no match.
        records = [replace(one, problem=one.problem or _NOT_LOOKED_UP) for one in job.listing.records]
        rows = JudgedRows({one.key: "" for one in records}, {}, {one.key: [] for one in records})
        job = replace(job, listing=replace(job.listing, records=records))
        return _Judged(job, rows, thresholds, "", {})
    inputs = _inputs_key(job, registry.snapshot, linker)
    if _has_repeated(job, workspace, inputs, _facts(job, registry.snapshot, thresholds)):
        return None
    job = replace(job, listing=correct_spelling(job.listing, registry.spellings(), job.shorthand))
    rows = judge_rows(workspace, job.list_name, job.listing.records, linker, thresholds)
    return _Judged(job, rows, thresholds, inputs, linker.facts())


def _decided(judged: _Judged, store: DecisionStore, registry: Registry) -> Run:
    job, rows, thresholds, inputs, facts = judged
    name, records = job.list_name, job.listing.records
    owner_of = owners(records, store.in_force(name))
    decided = histories(records, list(owner_of))
    institution, candidates = Institution(), rows.by_text()
    if registry.snapshot.studies:
        institution, candidates = _with_institution(records, candidates, thresholds, decided, registry, job.site)
    verdicts = of_verdicts(decide_all(records, candidates, thresholds, decided, registry))
    moved = {key: found for key, found in candidates.items() if found != rows.stored.get(key)}
    facts = facts | {"inputs_key": _with_decisions(inputs, store)}
    return Run(name, job.listing, rows.work_keys, rows.fresh.keys(), moved, institution, owner_of, verdicts, facts)


def _inputs_key(job: Job, snapshot: Snapshot, linker: Linker) -> str:
    listed = msgspec.json.encode([job.listing.records, job.listing.headers, job.listing.mapping, job.listing.shape])
    registry = snapshot.fingerprint, snapshot.snapshot_date
    return digest(
        code_version(),
        listed,
        registry,
        linker.identity,
        job.target_precision,
        job.site,
        job.shorthand.meanings,
    )


def _with_decisions(inputs: str, store: DecisionStore) -> str:
    """Those on any list, since groups span them all."""
    return digest(inputs, [replace(one, last_seen="") for one in (*store.history(), *store.undone())])


def _has_repeated(job: Job, workspace: Workspace, inputs: str, facts: Mapping[str, object]) -> bool:
    """If nothing has changed since the list's last run, this one is only noted."""
    if not workspace.results.exists():
        return False
    with workspace.lock("results", wait=True):
        with reading(workspace) as results:
            last = results.latest_run(job.list_name) or {}
        if last.get("inputs_key") != _with_decisions(inputs, restored_store(workspace)):
            return False
        with results_file.copied(workspace.results) as draft:
            repeat_run(Results(draft), job.list_name, facts, job.keep_runs)
    return True


def _with_institution(
    records: Sequence[Record],
    by_text: Mapping[str, list[Candidate]],
    thresholds: ThresholdsByKind,
    decided: Mapping[str, DecisionHistory],
    registry: Registry,
    site: SiteOptions,
) -> tuple[Institution, dict[str, list[Candidate]]]:
    """The rows that are linked without the institution show what it is, and then it counts for all."""
    first = decide_all(records, by_text, thresholds, decided, registry)
    confirmed = {key: verdict.nct_id for key, verdict in first.items() if verdict.nct_id}
    return weigh_institution(records, by_text, confirmed, registry, site)


def _facts(job: Job, snapshot: Snapshot, thresholds: ThresholdsByKind) -> dict[str, object]:
    """Columns of store.runs. The view shows the thresholds of the list's commonest kind of row."""
    usual = thresholds[mode(record.document.kind for record in job.listing.records)]
    return {
        "started_at": job.started_at.replace(tzinfo=None, microsecond=0),
        "seconds": round((datetime.now(UTC) - job.started_at).total_seconds(), 1),
        "registry": snapshot.fingerprint,
        "registry_studies": snapshot.studies,
        "target_precision": job.target_precision,
        "thresholds": msgspec.json.encode(thresholds).decode(),
        "version": version("trial-link"),
        **{f"{name}_threshold": threshold for name, threshold in asdict(usual).items()},
        **job.origin,
    }
