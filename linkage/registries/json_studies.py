"""ClinicalTrials.gov's JSON, from the API or a download, staged as the rows that AACT would export."""

import calendar
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any

import pyarrow
import pyarrow.parquet

from linkage.registries.tables import TABLES
from linkage.storage.database import Connection, from_parquet
from linkage.text.identifiers import is_nct_id

MODULES = (
    "identification",
    "status",
    "sponsorCollaborators",
    "description",
    "conditions",
    "design",
    "armsInterventions",
    "outcomes",
    "eligibility",
    "contactsLocations",
    "references",
)
_STUDIES_AT_ONCE = 2_000
_LINE_BREAK = re.compile(r"\n\s?", re.ASCII)
# A site's other contacts are who to ring, and AACT keeps them apart.
_INVESTIGATORS_ROLE = re.compile("INVESTIGATOR|STUDY_CHAIR")


class NotAStudyError(ValueError):
    pass


def stage_studies(connection: Connection, folder: Path, studies: Iterable[Any]) -> tuple[int, int]:
    """Make a view `staged_<table>` of every table. Returns the number of studies, and of repeats, which are skipped."""
    seen: set[str] = set()
    repeats, remaining = 0, iter(studies)
    schemas = {name: pyarrow.schema([(c, pyarrow.string()) for c in table.columns]) for name, table in TABLES.items()}
    files = {name: folder / f"{name}.parquet" for name in TABLES}
    with ExitStack() as stack:
        writers = {n: stack.enter_context(pyarrow.parquet.ParquetWriter(files[n], schemas[n])) for n in TABLES}
        for first in remaining:
            rows: dict[str, list[dict[str, Any]]] = {name: [] for name in TABLES}
            for study in chain([first], islice(remaining, _STUDIES_AT_ONCE)):
                if (nct_id := nct_id_of(study)) in seen:
                    repeats += 1
                    continue
                seen.add(nct_id)
                for table, row in aact_rows(study):
                    rows[table].append(row)
            for name, writer in writers.items():
                writer.write(pyarrow.Table.from_pylist(rows[name], schemas[name]))
    for name, file in files.items():
        connection.execute(f"CREATE TEMP VIEW staged_{name} AS {from_parquet(file)}")
    return len(seen), repeats


def nct_id_of(study: Any) -> str:
    with suppress(KeyError, TypeError):
        if is_nct_id(nct_id := study["protocolSection"]["identificationModule"]["nctId"]):
            return str(nct_id)
    raise NotAStudyError("a study with no NCT ID at protocolSection.identificationModule.nctId")


def aact_rows(study: dict[str, Any]) -> Iterator[tuple[str, dict[str, str | None]]]:
    """The API leaves out whatever is empty."""
    nct_id = nct_id_of(study)
    try:
        for table, row in _rows(*(study["protocolSection"].get(f"{module}Module", {}) for module in MODULES)):
            yield table, {"nct_id": nct_id} | {column: _as_exported(cell) for column, cell in row.items()}
    except (AttributeError, TypeError) as error:
        raise NotAStudyError(f"a study, {nct_id}, that is not in the shape of the API's version 2") from error


def _rows(*modules: dict[str, Any]) -> Iterator[tuple[str, dict[str, Any]]]:
    names, status, sponsors, description, conditions, design, arms, outcomes, eligibility, contacts, references = (
        modules
    )
    yield (
        "studies",
        {
            "brief_title": names.get("briefTitle"),
            "official_title": names.get("officialTitle"),
            "acronym": names.get("acronym"),
            "source": names.get("organization", {}).get("fullName"),
            "study_type": design.get("studyType"),
            "overall_status": status.get("overallStatus"),
            "phase": "/".join(design.get("phases", [])),
            "enrollment": design.get("enrollmentInfo", {}).get("count"),
            "start_date": _last_day(status.get("startDateStruct", {}).get("date")),
            "completion_date": _last_day(status.get("completionDateStruct", {}).get("date")),
            "study_first_submitted_date": status.get("studyFirstSubmitDate"),
            "updated_at": status.get("lastUpdatePostDateStruct", {}).get("date"),
        },
    )
    limits = {
        "criteria": "eligibilityCriteria",
        "gender": "sex",
        "minimum_age": "minimumAge",
        "maximum_age": "maximumAge",
    }
    yield "eligibilities", {column: eligibility.get(key) for column, key in limits.items()}
    yield from (("design_groups", {"title": one.get("label")}) for one in arms.get("armGroups", []))
    yield "brief_summaries", {"description": description.get("briefSummary")}
    for info in (names.get("orgStudyIdInfo", {}), *names.get("secondaryIdInfos", [])):
        yield "id_information", {"id_value": info.get("id")}
    yield from (
        ("id_information", {"id_value": alias, "id_source": "nct_alias"}) for alias in names.get("nctIdAliases", [])
    )
    for role in ("primary", "secondary", "other"):
        for one in outcomes.get(f"{role}Outcomes", []):
            yield (
                "design_outcomes",
                {"outcome_type": role, "time_frame": one.get("timeFrame"), **_only(one, "measure", "description")},
            )
    yield from ((table, {"name": name}) for table in ("conditions", "keywords") for name in conditions.get(table, []))
    for number, one in enumerate(arms.get("interventions", [])):
        yield "interventions", {"id": number, "name": one.get("name")}
        yield from (
            ("intervention_other_names", {"intervention_id": number, "name": n}) for n in one.get("otherNames", [])
        )
    yield "sponsors", {"lead_or_collaborator": "lead", "name": sponsors.get("leadSponsor", {}).get("name")}
    yield from (("sponsors", _only(one, "name")) for one in sponsors.get("collaborators", []))
    yield from (("overall_officials", _only(one, "name")) for one in contacts.get("overallOfficials", []))
    for number, one in enumerate(contacts.get("locations", [])):
        place = _only(one, "city", "state", "country", "status")
        yield "facilities", {"id": number, "name": one.get("facility"), **place}
        people = (person for person in one.get("contacts", []) if _INVESTIGATORS_ROLE.search(person.get("role", "")))
        yield from (("facility_investigators", {"facility_id": number, **_only(person, "name")}) for person in people)
    for one in references.get("references", []):
        yield "study_references", {"reference_type": one.get("type"), **_only(one, "pmid", "citation")}


def _only(content: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: content.get(key) for key in keys}


def _as_exported(cell: object) -> str | None:
    """AACT's exporter drops quotation marks, and writes ~ for a line break and one space or break after it."""
    text = "" if cell is None else str(cell).replace('"', "")
    return (_LINE_BREAK.sub("~", text) if "\n" in text else text) or None


def _last_day(partial: str | None) -> str | None:
    """AACT gives a bare month or year its last day."""
    if not partial or not re.fullmatch(r"\d{4}(?:-(?:0[1-9]|1[0-2]))?", partial):
        return partial
    year, month = int(partial[:4]), int(partial[5:] or 12)
    return f"{year}-{month:02}-{calendar.monthrange(year, month)[1]}"
