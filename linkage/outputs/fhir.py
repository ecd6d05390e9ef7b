"""Linked rows as FHIR R4 ResearchStudy resources, one on each line."""

from collections.abc import Iterator
from typing import Any

import msgspec

from linkage.discrepancies.stages import Stage, stage_of
from linkage.errors import InputError
from linkage.outputs.destinations import Destination
from linkage.results.store import reading
from linkage.storage.database import sql
from linkage.storage.workspace import Workspace
from linkage.text.normalise import digest

Json = dict[str, Any]
_CODES = "http://terminology.hl7.org/CodeSystem"
_ENDED = {"COMPLETED": "completed", "TERMINATED": "administratively-completed", "WITHDRAWN": "withdrawn"}
_NOT_OPEN = {Stage.PENDING: "approved", Stage.PAUSED: "temporarily-closed-to-accrual"}
_PHASES = {
    "NA": "n-a",
    "EARLY_PHASE1": "early-phase-1",
    "PHASE1/PHASE2": "phase-1-phase-2",
    "PHASE2/PHASE3": "phase-2-phase-3",
    **{f"PHASE{number}": f"phase-{number}" for number in "1234"},
}
_OBJECTIVES = {"primary": "primary", "secondary": "secondary", "other": "exploratory"}
_AGE, _SEX = ("30525-0", "Age"), ("46098-0", "Sex")


def write_fhir(workspace: Workspace, list_name: str | None, output: Destination) -> int:
    if output.suffix not in (".ndjson", ".jsonl"):
        raise InputError(
            f"FHIR is written with a resource on each line, so the name must end in .ndjson, unlike {output}."
        )
    with reading(workspace) as results:
        rows = results.rows(sql("results/fhir"), results.choose_list(list_name))
    with output.writing() as draft:
        draft.write_bytes(msgspec.json.Encoder().encode_lines(_without_empties(_research_study(row)) for row in rows))
    return len(rows)


def _research_study(row: Json) -> Json:
    phase, outcomes = _PHASES.get(row["phase"]), [outcome.partition(": ") for outcome in row["outcomes"]]
    start, end = row["start_date"], row["completion_date"]
    people = {"resourceType": "Group", "id": "eligible", "type": "person", "actual": False}
    return {
        "resourceType": "ResearchStudy",
        "id": digest(row["list_name"], row["record_key"]),
        "contained": [people | {"characteristic": list(_characteristics(row))}],
        "identifier": [
            {"use": "official", "system": "http://clinicaltrials.gov", "value": row["nct_id"]},
            {"use": "secondary", "value": row["record_id"], "assigner": {"display": row["list_name"]}},
        ],
        "title": row["official_title"] or row["title"],
        "status": _status(row),
        "phase": phase and _coded(f"{_CODES}/research-study-phase", phase),
        "focus": [{"text": name} for name in row["interventions"]],
        "condition": [{"text": name} for name in row["conditions"]],
        "relatedArtifact": [{"type": "documentation", "url": f"https://clinicaltrials.gov/study/{row['nct_id']}"}],
        "keyword": [{"text": row["acronym"]}],
        "enrollment": [{"reference": "#eligible"}],
        "period": {"start": start, "end": None if start and end and end < start else end},
        "sponsor": {"display": row["sponsor"]},
        "site": [{"display": row["site"]}],
        "arm": [{"name": name} for name in row["arms"] or ()],
        "objective": [
            {"name": name, "type": _coded(f"{_CODES}/research-study-objective-type", _OBJECTIVES[role])}
            for role, _, name in outcomes
        ],
    }


def _status(row: Json) -> str:
    """It is `active` only if a patient can join here."""
    if row["is_open_here"]:
        return "active"
    stages = {stage_of(row["status"]), row["local_stage"], stage_of(row["site"] and row["site_status"])}
    waiting = (status for stage, status in _NOT_OPEN.items() if stage in stages and Stage.CLOSED not in stages)
    return _ENDED.get(row["status"]) or next(waiting, "closed-to-accrual")


def _characteristics(row: Json) -> Iterator[Json]:
    def years(age: float | None) -> Json | None:
        unit = {"unit": "years", "system": "http://unitsofmeasure.org", "code": "a"}
        return None if age is None else {"value": age, **unit}

    if row["youngest_years"] is not None or row["oldest_years"] is not None:
        ages = {"low": years(row["youngest_years"]), "high": years(row["oldest_years"])}
        yield {"code": _coded("http://loinc.org", *_AGE), "valueRange": ages, "exclude": False}
    if row["sex"] in ("FEMALE", "MALE"):
        sex = _coded("http://hl7.org/fhir/administrative-gender", row["sex"].lower())
        yield {"code": _coded("http://loinc.org", *_SEX), "valueCodeableConcept": sex, "exclude": False}
    for side in ("inclusion", "exclusion"):
        for criterion in row[side]:
            yield {"code": {"text": criterion}, "valueBoolean": True, "exclude": side == "exclusion"}


def _coded(system: str, code: str, display: str | None = None) -> Json:
    return {"coding": [{"system": system, "code": code, "display": display}]}


def _without_empties(value: Any) -> Any:
    """FHIR allows no null, and no empty text, list or object."""
    empty: tuple[Any, ...] = (None, "", [], {})
    if isinstance(value, dict):
        return {name: kept for name, one in value.items() if (kept := _without_empties(one)) not in empty}
    return [kept for one in value if (kept := _without_empties(one)) not in empty] if isinstance(value, list) else value
