"""Writing a run, or people's latest decisions, into the results."""

import json
import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from linkage.institution.missing import open_studies
from linkage.institution.names import Institution
from linkage.ranking.candidate import Candidate
from linkage.records.reader import RecordList
from linkage.records.record import Record
from linkage.registry.reader import Registry
from linkage.results import stored_rows
from linkage.results.changes import changes_between, list_state
from linkage.results.registrations import note_linked_studies
from linkage.results.safekeeping import note_rows, whole_store
from linkage.results.store import Results, rewriting
from linkage.results.trial_groups import regroup
from linkage.verdicts.history import histories, owners, sightings
from linkage.verdicts.settling import decide_all
from linkage.verdicts.verdict import Verdict
from linkage.workspace.database import sql, value
from linkage.workspace.decisions import Decision
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

# Decisions that have a row, each as its record_key, decided_at, action and nct_id.
_Owned = set[tuple[str, ...]]


@dataclass(frozen=True)
class Run:
    """`candidates` has all those of the records that were `scored` afresh, and of others whose weights have moved.

    `facts` are columns of the view `runs`.
    """

    list_name: str
    listing: RecordList
    work_keys: Mapping[str, str]
    scored: Collection[str]
    candidates: Mapping[str, list[Candidate]]
    institution: Institution
    decisions: Sequence[Decision]
    verdicts: Mapping[str, Verdict]
    facts: dict[str, Any]


def publish_run(results: Results, registry: Registry, run: Run, keep_runs: int) -> None:
    name = run.list_name
    before = list_state(results, name)
    note_linked_studies(results, name)  # for rows that people linked since, and for a run of an earlier release
    run_id = value(results.connection, "SELECT coalesce(max(run_id), 0) + 1 FROM store.runs")
    counts = {"records": len(run.listing.records), "records_scored": len(run.scored)}
    form = {"headers": run.listing.headers, "shape": asdict(run.listing.shape)}
    results.insert("runs", [run.facts | counts | form], run_id=run_id, list_name=name, is_first=not before)
    _replace_records(results, run, run_id)
    results.insert("institution", [one._asdict() for one in run.institution.findings], list_name=name)
    results.insert("site_studies", open_studies(run.institution, registry), list_name=name)
    _warn_of_orphans(run.decisions, *_copy_decisions(results, name, run.listing.records, run.decisions))
    _drop_stale_studies(results, registry, run)
    _add_verdicts(results, registry, name, run.verdicts)
    note_linked_studies(results, name)
    regroup(results, registry, rows_changed=True, list_is_new=not before)
    if before:
        changes = list(changes_between(before, list_state(results, name)))
        results.insert("changes", changes, run_id=run_id, list_name=name)
    results.connection.execute(sql("results/count_verdicts"), [name, run_id])
    results.connection.execute(sql("results/prune_runs"), [name, keep_runs])
    results.connection.execute("DELETE FROM store.changes WHERE run_id NOT IN (SELECT run_id FROM store.runs)")


def publish_decisions(workspace: Workspace, list_names: Collection[str]) -> set[str]:
    """Bring `links` up to date with people's decisions, and name the lists found. No other row moves."""
    store = whole_store(workspace)
    with Registry(workspace) as registry, rewriting(workspace) as results:
        found, has_news = set(list_names) & set(results.list_names()), False
        for name in sorted(found):
            records, decisions = results.records(name), store.in_force(name)
            before, after = _copy_decisions(results, name, records, decisions)
            note_rows(store, name, records)
            changed = {key for key, *_ in before ^ after}
            touched = [record for record in records if record.key in changed]
            candidates, decided = results.candidates(name, changed), histories(records, decisions)
            results.delete("verdicts", name, changed)
            _add_verdicts(
                results, registry, name, decide_all(touched, candidates, results.thresholds(name), decided, registry)
            )
            has_news |= bool(changed)
        if has_news:
            regroup(results, registry, rows_changed=False)
    return found


def _replace_records(results: Results, run: Run, run_id: int) -> None:
    name, records = run.list_name, run.listing.records
    query = "SELECT record_key, content, scored_against FROM store.records WHERE list_name = ?"
    stored = {row["record_key"]: row for row in results.rows(query, name)}
    record_rows = {record.key: stored_rows.of_record(record, run.work_keys[record.key]) for record in records}
    for key, row in record_rows.items():
        row["scored_against"] = run.facts["registry"] if key in run.scored else stored[key]["scored_against"]
    gone = stored.keys() - record_rows.keys()
    reworded = {key for key in stored.keys() - gone if _outcomes(stored[key]) != _outcomes(record_rows[key])}
    results.delete("candidates", name, {*gone, *run.scored})
    results.connection.execute(sql("results/drop_weighed"), [name, list(run.candidates)])
    for table in ("outcome_findings", "outcome_verdicts"):
        results.delete(table, name, gone | reworded)
    for table in ("records", "verdicts", "repairs", "institution", "site_studies"):
        results.delete(table, name)
    results.insert("records", list(record_rows.values()), list_name=name, run_id=run_id)
    repairs = [{"record_key": record.key, **repair._asdict()} for record in records for repair in record.repairs]
    results.insert("repairs", repairs, list_name=name)
    candidates = [row for key, found in run.candidates.items() for row in stored_rows.of_candidates(key, found)]
    results.insert("candidates", candidates, list_name=name)


def _drop_stale_studies(results: Results, registry: Registry, run: Run) -> None:
    if len(run.scored) == len(run.listing.records):
        results.delete("studies", run.list_name)
    copied = results.frame("SELECT nct_id FROM store.studies WHERE list_name = ?", run.list_name)["nct_id"]
    current = [one.content_hash for one in registry.studies(set(copied), ("nct_id", "content_hash")).values()]
    results.connection.execute(sql("results/drop_stale_studies"), [run.list_name, current])


def _outcomes(row: stored_rows.Row) -> list[str]:
    return [json.loads(row["content"])["trial"][name] for name in ("primary_outcomes", "secondary_outcomes", "summary")]


def _copy_decisions(
    results: Results, name: str, records: Sequence[Record], decisions: Sequence[Decision]
) -> tuple[_Owned, _Owned]:
    """Returns what the copy held before, and what it holds now."""

    def owned() -> _Owned:
        return set(results.connection.execute(sql("results/owned_decisions"), [name]).fetchall())

    before = owned()
    results.delete("decisions", name)
    owner_of = owners(records, decisions)
    seen = sightings(records, owner_of)
    copies = [replace(one, last_seen=seen.get(one, one.last_seen)) for one in decisions]
    results.insert("decisions", [stored_rows.of_decision(one, owner_of[one]) for one in copies])
    return before, owned()


def _warn_of_orphans(decisions: Sequence[Decision], before: _Owned, after: _Owned) -> None:
    orphaned = {one[1:] for one in before} - {one[1:] for one in after}
    if titles := {one.title for one in decisions if (one.decided_at, one.action, one.nct_id) in orphaned}:
        log.warning(
            "Rows that a person had settled were removed, or edited beyond recognition: "
            f'{len(titles)}, such as "{min(titles)}". '
            "`trial-link sql detached-decisions` lists them, and `trial-link decide --reattach` gives one a row."
        )


def _add_verdicts(results: Results, registry: Registry, name: str, verdicts: Mapping[str, Verdict]) -> None:
    results.insert("verdicts", [stored_rows.of_verdict(*two) for two in verdicts.items()], list_name=name)
    wanted = [row["nct_id"] for row in results.rows(sql("results/studies_to_copy"), name)]
    results.insert("studies", list(map(stored_rows.of_study, registry.studies(wanted).values())), list_name=name)
