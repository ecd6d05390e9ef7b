"""Records, candidates, verdicts, studies and decisions as rows of sql/results/schema.sql."""

import json
from collections.abc import Mapping
from typing import Any

from linkage.decisions.store import Decision
from linkage.discrepancies.stages import stage_of
from linkage.documents.document import Document
from linkage.documents.record import Record
from linkage.judge.candidate import Candidate, chances_of
from linkage.judge.evidence.feature import Evidence
from linkage.judge.evidence.table import SCORES
from linkage.links.verdict import Verdict
from linkage.text.criteria import split_criteria

Row = dict[str, Any]


def of_record(record: Record, work_key: str) -> Row:
    return _fields(record, "record_id row_number line") | {
        "record_key": record.key,
        "work_key": work_key,
        "content": record.to_json(),
        "kind": record.document.kind,
        "title": record.title or None,
        "local_status": record.status or None,
        "stage": stage_of(record.status),
        "department": record.department or None,
        "raw_text": record.raw_text or None,
        "cells": list(record.cells.values()),
    }


def of_candidates(key: str, candidates: list[Candidate]) -> list[Row]:
    chances = chances_of(candidates)
    return [
        _fields(one, "nct_id sources declared_as title score text_score id_score missed_chance")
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


def of_verdicts(verdicts: Mapping[str, Verdict]) -> dict[str, Row]:
    return {key: _of_verdict(key, verdict) for key, verdict in verdicts.items()}


def _of_verdict(key: str, verdict: Verdict) -> Row:
    evidence = verdict.best.evidence if verdict.best else {}
    figures = {feature.name: evidence.get(feature) for feature in SCORES} | _fields(
        verdict, "probability probability_with_id"
    )
    return (
        _fields(verdict, "decision nct_id declared_nct_id id_status reason decided_by differences")
        | _fields(verdict, "kind parent_nct_id proposed_nct_id")
        | {name: figure and round(figure, 4) for name, figure in figures.items()}
        | {"record_key": key, "best_nct_id": verdict.best and verdict.best.nct_id}
    )


def of_study(study: Document) -> Row:
    outcomes = [f"{one.role}: {one.measure}" + f" [{one.time_frame}]" * bool(one.time_frame) for one in study.outcomes]
    texts = _fields(study, "nct_id acronym status phase sponsor sex")
    texts |= {"title": study.name, "official_title": study.title}
    return (
        {name: text or None for name, text in texts.items()}
        | _fields(study, "start_date completion_date enrollment conditions interventions sites content_hash")
        | split_criteria(study.criteria)._asdict()
        | _fields(study, "youngest_years oldest_years arms")
        | {"outcomes": outcomes, "stage": stage_of(study.status)}
    )


def of_decision(decision: Decision, owner: Record | None) -> Row:
    copied = _fields(decision, "list_name action nct_id decided_by decided_at note title detail")
    copied |= _fields(decision, "reference declared_nct_id fingerprint cells_digest last_seen sheet spot_check pair")
    copied |= {"former_record_id": decision.record_id, "former_record_key": decision.record_key}
    return copied | {"record_key": owner and owner.key, "record_id": owner and owner.record_id}


def _fields(source: object, names: str) -> Row:
    return {name: getattr(source, name) for name in names.split()}


def _by_name(evidence: Evidence) -> dict[str, float]:
    return {feature.name: value for feature, value in evidence.items()}
