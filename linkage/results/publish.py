"""Writing a run, or people's latest decisions, into the results."""

import json
import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from linkage.decisions.history import sightings
from linkage.decisions.store import Decision
from linkage.documents.description import mark_of
from linkage.documents.record import Record
from linkage.institution.missing import open_studies
from linkage.institution.names import Institution
from linkage.judge.candidate import Candidate
from linkage.progress import in_batches
from linkage.readers.lists import RecordList
from linkage.registries.reader import Registry
from linkage.results import stored_rows
from linkage.results.changes import changes_between, list_state, note_told
from linkage.results.reconciling import reconcile
from linkage.results.registrations import note_linked_studies
from linkage.results.store import Results
from linkage.storage.database import sql, value

log = logging.getLogger(__name__)

_RECORDS_AT_ONCE = 400
# Decisions that have a row, each as its record_key, decided_at, action and nct_id.
Owned = set[tuple[str, ...]]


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
    owner_of: Mapping[Decision, Record | None]
    verdicts: Mapping[str, stored_rows.Row]
    facts: dict[str, Any]


def publish_run(results: Results, registry: Registry, run: Run, keep_runs: int) -> None:
    name = run.list_name
    before = list_state(results, name)
    note_linked_studies(results, name)  # for rows that people have linked since
    run_id = _next_run(results)
    counts = {"records": len(run.listing.records), "records_scored": len(run.scored)}
    form: dict[str, object] = {"headers": run.listing.headers, "shape": asdict(run.listing.shape)}
    form["mapping"] = json.dumps(run.listing.mapping)
    results.insert("runs", [run.facts | counts | form], run_id=run_id, list_name=name, is_first=not before)
    _replace_records(results, run, run_id)
    results.insert("institution", [one._asdict() for one in run.institution.findings], list_name=name)
    results.insert("sites", [one._asdict() for one in run.institution.sites], list_name=name)
    results.insert("site_studies", open_studies(run.institution, registry), list_name=name)
    _warn_of_orphans(run.owner_of, shown_decisions(results, name))
    _copy_decisions(results, name, run.listing.records, run.owner_of)
    _drop_stale_studies(results, registry, run)
    _add_verdicts(results, registry, name, run.listing.records, run.verdicts)
    note_linked_studies(results, name)
    if before:
        changes = list(changes_between(before, list_state(results, name)))
        results.insert("changes", changes, run_id=run_id, list_name=name)
    note_told(results, name)
    _close_run(results, name, run_id, keep_runs)


def repeat_run(results: Results, name: str, facts: Mapping[str, Any], keep_runs: int) -> None:
    """A run whose results are the last one's."""
    run_id, again = _next_run(results), {"records_scored": 0, "is_first": False}
    results.insert("runs", [{**(results.latest_run(name) or {}), **facts, **again, "run_id": run_id}])
    results.connection.execute("UPDATE store.records SET run_id = ? WHERE list_name = ?", [run_id, name])
    _close_run(results, name, run_id, keep_runs)


def _next_run(results: Results) -> int:
    return int(value(results.connection, "SELECT coalesce(max(run_id), 0) + 1 FROM store.runs"))


def _close_run(results: Results, name: str, run_id: int, keep_runs: int) -> None:
    results.connection.execute(sql("results/count_verdicts"), [name, run_id])
    results.connection.execute(sql("results/prune_runs"), [name, keep_runs])
    results.connection.execute("DELETE FROM store.changes WHERE run_id NOT IN (SELECT run_id FROM store.runs)")


def publish_decisions(
    results: Results,
    registry: Registry,
    name: str,
    records: Sequence[Record],
    owner_of: Mapping[Decision, Record | None],
    verdicts: Mapping[str, stored_rows.Row],
) -> None:
    """`verdicts` are those of the rows that the decisions have changed."""
    _copy_decisions(results, name, records, owner_of)
    results.delete("verdicts", name, verdicts)
    _add_verdicts(results, registry, name, records, verdicts)


def shown_decisions(results: Results, name: str) -> Owned:
    return set(results.connection.execute(sql("results/owned_decisions"), [name]).fetchall())


def owned(owner_of: Mapping[Decision, Record | None]) -> Owned:
    return {(row.key, one.decided_at, one.action, one.nct_id) for one, row in owner_of.items() if row}


def _replace_records(results: Results, run: Run, run_id: int) -> None:
    name, records = run.list_name, run.listing.records
    query = "SELECT record_key, content, scored_against FROM store.records WHERE list_name = ?"
    stored = {row["record_key"]: row for row in results.rows(query, name)}
    record_rows = {record.key: stored_rows.of_record(record, run.work_keys[record.key]) for record in records}
    for key, row in record_rows.items():
        row["scored_against"] = run.facts["registry"] if key in run.scored else stored[key]["scored_against"]
    gone = stored.keys() - record_rows.keys()
    edited = [
        (Record.from_json(stored[one.key]["content"], {}), one)
        for one in records
        if one.key in stored and stored[one.key]["content"] != record_rows[one.key]["content"]
    ]
    reworded = {new.key for old, new in edited if _outcomes(old) != _outcomes(new)}
    redescribed = [new.key for old, new in edited if mark_of(old) != mark_of(new)]
    results.connection.execute(sql("results/drop_opinions"), [name, [*gone, *redescribed]])
    results.delete("candidates", name, {*gone, *run.scored})
    results.connection.execute(sql("results/drop_weighed"), [name, list(run.candidates)])
    for table in ("outcome_findings", "outcome_verdicts"):
        results.delete(table, name, gone | reworded)
    for table in ("records", "verdicts", "discrepancies", "repairs", "institution", "sites", "site_studies"):
        results.delete(table, name)
    results.insert("records", list(record_rows.values()), list_name=name, run_id=run_id)
    repairs = [{"record_key": record.key, **repair._asdict()} for record in records for repair in record.repairs]
    results.insert("repairs", repairs, list_name=name)
    for some in in_batches("Storing candidates", list(run.candidates.items()), _RECORDS_AT_ONCE):
        results.insert("candidates", [row for one in some for row in stored_rows.of_candidates(*one)], list_name=name)


def _drop_stale_studies(results: Results, registry: Registry, run: Run) -> None:
    if len(run.scored) == len(run.listing.records):
        results.delete("studies", run.list_name)
    copied = results.frame("SELECT nct_id FROM store.studies WHERE list_name = ?", run.list_name)["nct_id"]
    current = [one.content_hash for one in registry.studies(set(copied), ("nct_id", "content_hash")).values()]
    results.connection.execute(sql("results/drop_stale_studies"), [run.list_name, current])


def _outcomes(record: Record) -> object:
    return [(one.role, one.measure) for one in record.document.outcomes], record.document.prose


def _copy_decisions(
    results: Results, name: str, records: Sequence[Record], owner_of: Mapping[Decision, Record | None]
) -> None:
    seen = sightings(records, owner_of)
    copies = [(replace(one, last_seen=seen.get(one, one.last_seen)), row) for one, row in owner_of.items()]
    results.delete("decisions", name)
    results.insert("decisions", [stored_rows.of_decision(*copy) for copy in copies])


def _warn_of_orphans(owner_of: Mapping[Decision, Record | None], before: Owned) -> None:
    orphaned = {one[1:] for one in before} - {one[1:] for one in owned(owner_of)}
    by_people = (one for one in owner_of if not one.is_by_language_model)
    if titles := {one.title for one in by_people if (one.decided_at, one.action, one.nct_id) in orphaned}:
        log.warning(
            "Rows that a person had settled were removed, or edited beyond recognition: "
            f'{len(titles)}, such as "{min(titles)}". '
            "`trial-link sql detached-decisions` lists them, and `trial-link decide --reattach` gives one a row."
        )


def _add_verdicts(
    results: Results, registry: Registry, name: str, records: Sequence[Record], verdicts: Mapping[str, stored_rows.Row]
) -> None:
    results.insert("verdicts", reconcile(results, registry, name, records, verdicts), list_name=name)
    wanted = [row["nct_id"] for row in results.rows(sql("results/studies_to_copy"), name)]
    results.insert("studies", list(map(stored_rows.of_study, registry.studies(wanted).values())), list_name=name)
