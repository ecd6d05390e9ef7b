"""Writing a run, or people's latest decisions, into the results."""

import json
import logging
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from linkage.records.reader import RecordList
from linkage.records.record import Record
from linkage.registry.reader import Registry
from linkage.registry.study import Study
from linkage.results.changes import changes_between
from linkage.results.settling import settle
from linkage.results.standing import Standing, owners, standings
from linkage.results.store import Results, rewriting
from linkage.scoring.candidate import Candidate
from linkage.scoring.verdict import Verdict, chances_of
from linkage.text.criteria import split_criteria
from linkage.workspace.database import sql, value
from linkage.workspace.decisions import Decision, DecisionStore
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

_SCORES = ("title_score", "criteria_score", "outcome_score")
# Decisions that have a row, each as its record_key, decided_at, action and nct_id.
_Owned = set[tuple[str, ...]]


@dataclass(frozen=True, kw_only=True)
class Run:
    """`candidates` holds only the records that were scored afresh. `facts` are columns of the view `runs`."""

    list_name: str
    listing: RecordList
    work_keys: Mapping[str, str]
    candidates: Mapping[str, list[Candidate]]
    facts: dict[str, Any]


def publish_run(workspace: Workspace, registry: Registry, run: Run, keep_runs: int) -> None:
    name, records = run.list_name, run.listing.records
    with rewriting(workspace) as results:
        before = results.rows(sql("results/list_state"), name)
        run_id = value(results.connection, "SELECT coalesce(max(run_id), 0) + 1 FROM store.runs")
        stored = {
            row["record_key"]: row["content"] for row in results.rows("FROM store.records WHERE list_name = ?", name)
        }
        contents = {record.key: json.dumps(record.to_json()) for record in records}
        results.delete("candidates", name, (stored.keys() - contents.keys()) | run.candidates.keys())
        results.delete(
            "outcome_findings", name, [key for key in stored if _outcomes(stored[key]) != _outcomes(contents.get(key))]
        )
        for table in ("records", "verdicts", "repairs"):
            results.delete(table, name)
        if run.candidates:
            results.delete("studies", name)
        results.insert("runs", [run.facts], run_id=run_id, list_name=name, headers=run.listing.headers)
        record_rows = [_record_row(r) | {"work_key": run.work_keys[r.key], "content": contents[r.key]} for r in records]
        results.insert("records", record_rows, list_name=name, run_id=run_id)
        repairs = [{"record_key": record.key, **repair._asdict()} for record in records for repair in record.repairs]
        results.insert("repairs", repairs, list_name=name)
        results.insert(
            "candidates", [row for pair in run.candidates.items() for row in _candidate_rows(*pair)], list_name=name
        )
        # Decisions are read here, under the lock, so one made while the job ran is in its results.
        decisions = DecisionStore(workspace.decisions).standing(name)
        _warn_of_orphans(decisions, *_copy_decisions(results, name, records, decisions))
        _write_verdicts(results, registry, name, records, standings(records, decisions))
        if before:
            changes = list(changes_between(before, results.rows(sql("results/list_state"), name)))
            results.insert("changes", changes, run_id=run_id, list_name=name)
        for statement in sql("results/finish_run").split(";\n\n"):
            results.connection.execute(
                statement, {"list": name, "keep": keep_runs} if "$keep" in statement else {"list": name}
            )


def publish_decisions(workspace: Workspace, list_names: Collection[str]) -> set[str]:
    """Bring `links` up to date with people's decisions, and name the lists found. No other row moves."""
    with Registry(workspace) as registry, rewriting(workspace) as results:
        found = set(list_names) & set(results.list_names())
        for name in sorted(found):
            records, decisions = results.records(name), DecisionStore(workspace.decisions).standing(name)
            before, after = _copy_decisions(results, name, records, decisions)
            changed = {key for key, *_ in before ^ after}
            touched = [record for record in records if record.key in changed]
            results.delete("verdicts", name, [record.key for record in touched])
            _write_verdicts(results, registry, name, touched, standings(records, decisions))
    return found


def _copy_decisions(
    results: Results, name: str, records: Sequence[Record], decisions: Sequence[Decision]
) -> tuple[_Owned, _Owned]:
    """Returns what the copy held before, and what it holds now."""

    def owned() -> _Owned:
        query = """SELECT record_key, decided_at, action, nct_id FROM store.decisions
            WHERE list_name = ? AND record_key IS NOT NULL"""
        return set(results.connection.execute(query, [name]).fetchall())

    before = owned()
    results.delete("decisions", name)
    results.insert(
        "decisions",
        [
            asdict(decision) | {"record_key": record and record.key, "record_id": record and record.record_id}
            for decision, record in zip(decisions, owners(records, decisions), strict=True)
        ],
    )
    return before, owned()


def _warn_of_orphans(decisions: Sequence[Decision], before: _Owned, after: _Owned) -> None:
    orphaned = {one[1:] for one in before} - {one[1:] for one in after}
    titles = {one.title for one in decisions if (one.decided_at, one.action, one.nct_id) in orphaned}
    if titles:
        log.warning(
            'Rows that a person had settled were removed, or edited beyond recognition: %d, such as "%s". '
            "The view `decisions` keeps what was decided, with no record_id.", len(titles), min(titles),
        )  # fmt: skip


def _write_verdicts(
    results: Results, registry: Registry, name: str, records: Sequence[Record], decided: Mapping[str, Standing]
) -> None:
    thresholds = results.thresholds(name)
    current_ids = registry.current_ids({nct_id for standing in decided.values() for nct_id in standing.nct_ids})
    candidates = results.candidates(name, [record.key for record in records], weighed_only=True)
    verdicts = {
        r.key: settle(r, candidates[r.key], thresholds, decided.get(r.key, Standing()), current_ids) for r in records
    }
    results.insert("verdicts", [_verdict_row(key, verdict) for key, verdict in verdicts.items()], list_name=name)

    held = {row["nct_id"] for row in results.rows("SELECT nct_id FROM store.studies WHERE list_name = ?", name)}
    best = {verdict.best.nct_id for verdict in verdicts.values() if verdict.best}
    read = {candidate.nct_id for found in candidates.values() for candidate in found if candidate.score is not None}
    results.insert(
        "studies", [_study_row(study) for study in registry.studies((best | read) - held).values()], list_name=name
    )


def _outcomes(content: str | None) -> object:
    return content and [json.loads(content)["trial"][name] for name in ("primary_outcomes", "secondary_outcomes")]


def _record_row(record: Record) -> dict[str, Any]:
    return {
        "record_key": record.key,
        "record_id": record.record_id,
        "row_number": record.row_number,
        "line": record.line,
        "title": record.title or None,
        "local_status": record.status or None,
        "department": record.department or None,
        "raw_text": record.raw_text or None,
        "cells": list(record.cells.values()),
    }


def _candidate_rows(key: str, candidates: list[Candidate]) -> list[dict[str, Any]]:
    chances = chances_of(candidates)
    return [
        vars(c) | {"record_key": key, "rank": rank, "probability": chances.get(c.nct_id)}
        for rank, c in enumerate(candidates, 1)
    ]


def _verdict_row(key: str, verdict: Verdict) -> dict[str, Any]:
    best = verdict.best
    figures = {name: best.evidence.get(name) if best else None for name in _SCORES} | {
        "probability": verdict.probability
    }
    rounded = {name: None if figure is None else round(figure, 4) for name, figure in figures.items()}
    return vars(verdict) | rounded | {"record_key": key, "nct_id": verdict.nct_id, "best_nct_id": best and best.nct_id}


def _study_row(study: Study) -> dict[str, Any]:
    outcomes = [
        f"{one['role']}: {one['measure']}" + (f" [{one['time_frame']}]" if one["time_frame"] else "")
        for one in study.outcomes
    ]
    derived = {"title": study.brief_title or study.official_title, "outcomes": outcomes}
    return (
        {name: getattr(study, name) for name in study.__slots__}
        | split_criteria(study.criteria or "")._asdict()
        | derived
    )
