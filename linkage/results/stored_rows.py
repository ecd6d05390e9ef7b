"""Records, candidates, verdicts, studies and decisions as rows of sql/results/schema.sql."""

import json
from typing import Any

from linkage.evidence.kind import Evidence
from linkage.evidence.table import SCORES
from linkage.ranking.candidate import Candidate
from linkage.records.record import Record
from linkage.registry.study import Study
from linkage.text.criteria import split_criteria
from linkage.verdicts.verdict import Verdict, chances_of
from linkage.workspace.decisions import Decision

Row = dict[str, Any]


def of_record(record: Record, work_key: str) -> Row:
    return _fields(record, "record_id row_number line") | {
        "record_key": record.key,
        "work_key": work_key,
        "content": json.dumps(record.to_json()),
        "title": record.title or None,
        "local_status": record.status or None,
        "department": record.department or None,
        "raw_text": record.raw_text or None,
        "cells": list(record.cells.values()),
    }


def of_candidates(key: str, candidates: list[Candidate]) -> list[Row]:
    chances = chances_of(candidates)
    return [
        vars(one)
        | {
            "record_key": key,
            "rank": rank,
            "probability": chances.get(one.nct_id),
            "contrast": None if one.score is None else json.dumps(one.contrast),
            "evidence": _by_name(one.evidence),
            "contributions": {} if one.score is None else _by_name(one.contributions) | {"baseline": one.baseline},
        }
        for rank, one in enumerate(candidates, 1)
    ]


def of_verdict(key: str, verdict: Verdict) -> Row:
    evidence = verdict.best.evidence if verdict.best else {}
    figures = {kind.name: evidence.get(kind) for kind in SCORES} | _fields(verdict, "probability probability_with_id")
    return (
        _fields(verdict, "decision nct_id declared_nct_id id_status reason decided_by differences")
        | {name: round(figure, 4) for name, figure in figures.items() if figure is not None}
        | {"record_key": key, "best_nct_id": verdict.best and verdict.best.nct_id}
    )


def of_study(study: Study) -> Row:
    outcomes = [
        f"{one['role']}: {one['measure']}" + (f" [{one['time_frame']}]" if one["time_frame"] else "")
        for one in study.outcomes
    ]
    copied = "nct_id official_title acronym status phase sponsor start_date enrollment conditions interventions sites"
    return (
        _fields(study, copied)
        | split_criteria(study.criteria or "")._asdict()
        | {"title": study.brief_title or study.official_title, "outcomes": outcomes}
        | _fields(study, "content_hash completion_date")
    )


def of_decision(decision: Decision, owner: Record | None) -> Row:
    copied = _fields(decision, "list_name action nct_id decided_by decided_at note title")
    copied |= _fields(decision, "reference declared_nct_id fingerprint cells_digest last_seen sheet spot_check pair")
    copied |= {"former_record_id": decision.record_id, "former_record_key": decision.record_key}
    return copied | {"record_key": owner and owner.key, "record_id": owner and owner.record_id}


def _fields(source: object, names: str) -> Row:
    return {name: getattr(source, name) for name in names.split()}


def _by_name(evidence: Evidence) -> dict[str, float]:
    return {kind.name: value for kind, value in evidence.items()}
