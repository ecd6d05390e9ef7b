"""The ClinicalTrials.gov API v2: paging politely, and its JSON as AACT's rows."""

import calendar
import re
import time
from collections.abc import Iterator
from datetime import date
from typing import Any

import requests
from urllib3.util import Retry

from linkage.errors import UnavailableError

PAGE_SIZE = 1_000
_RETRIES = 5
_MODULES = (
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
STUDY_FIELDS = ",".join(f"protocolSection.{module}Module" for module in _MODULES)
ID_FIELD = "protocolSection.identificationModule.nctId"


class PageTokenRefusedError(UnavailableError):
    """Tokens do not last, so an old one cannot be resumed from."""


class Api:
    def __init__(self, base_url: str, *, timeout: float, pause: float) -> None:
        self._base_url, self._timeout, self._pause = base_url.rstrip("/"), timeout, pause
        # urllib3 waits for as long as Retry-After asks, and otherwise backs off.
        retry = Retry(_RETRIES, backoff_factor=pause, status_forcelist=(429, 500, 502, 503, 504), raise_on_status=False)
        self._session = requests.Session()
        self._session.headers["User-Agent"] = "trial-link"
        self._session.mount(self._base_url, requests.adapters.HTTPAdapter(max_retries=retry))

    def data_timestamp(self) -> str:
        """When the service last took in data, which may be days ago."""
        stamp = str(self._get("version", {}).get("dataTimestamp"))
        try:
            date.fromisoformat(stamp[:10])
        except ValueError as error:
            raise self._unavailable("its /version gave no dataTimestamp") from error
        return stamp

    def page(self, query: dict[str, str], token: str | None) -> dict[str, Any]:
        """A page may be empty and still have a `nextPageToken`."""
        time.sleep(self._pause)
        page = self._get("studies", query | {"pageSize": str(PAGE_SIZE)} | ({"pageToken": token} if token else {}))
        if not isinstance(page.get("studies"), list) or (token and page.get("nextPageToken") == token):
            raise self._unavailable("it sent something other than the next page of studies")
        return page

    def _get(self, path: str, parameters: dict[str, str]) -> dict[str, Any]:
        try:
            response = self._session.get(f"{self._base_url}/{path}", params=parameters, timeout=self._timeout)
            if response.status_code == 400 and "pageToken" in parameters:
                raise PageTokenRefusedError("ClinicalTrials.gov refused a page token. Run `trial-link sync` again.")
            response.raise_for_status()
            content = response.json()
        except requests.RequestException as error:
            raise self._unavailable(str(error)[:300]) from error
        if not isinstance(content, dict):
            raise self._unavailable("it did not send a JSON object")
        return content

    def _unavailable(self, cause: str) -> UnavailableError:
        return UnavailableError(
            f"Cannot fetch from {self._base_url}: {cause}. The registry is unchanged. "
            "Run `trial-link sync` again later: it goes on from the pages that it has."
        )


def nct_id_of(study: dict[str, Any]) -> str:
    return str(study.get("protocolSection", {}).get("identificationModule", {}).get("nctId", ""))


def aact_rows(study: dict[str, Any]) -> Iterator[tuple[str, dict[str, str | None]]]:
    """The rows that AACT would export for a study, by table. The API leaves out whatever is empty."""
    modules = [study.get("protocolSection", {}).get(f"{module}Module", {}) for module in _MODULES]
    for table, row in _rows(*modules):
        yield table, {"nct_id": nct_id_of(study)} | {column: _as_exported(cell) for column, cell in row.items()}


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
        },
    )
    yield "eligibilities", {"criteria": eligibility.get("eligibilityCriteria")}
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
    for one in contacts.get("locations", []):
        yield "facilities", {"name": one.get("facility"), **_only(one, "city", "state", "country")}
    for one in references.get("references", []):
        yield "study_references", {"reference_type": one.get("type"), **_only(one, "pmid", "citation")}


def _only(content: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: content.get(key) for key in keys}


def _as_exported(cell: object) -> str | None:
    """AACT's exporter drops quotation marks, and writes ~ for a line break and one space or break after it."""
    return None if cell is None else re.sub(r"\n\s?", "~", str(cell).replace('"', ""), flags=re.ASCII) or None


def _last_day(partial: str | None) -> str | None:
    """AACT gives a bare month or year its last day."""
    if not partial or not re.fullmatch(r"\d{4}(?:-(?:0[1-9]|1[0-2]))?", partial):
        return partial
    year, month = int(partial[:4]), int(partial[5:] or 12)
    return f"{year}-{month:02}-{calendar.monthrange(year, month)[1]}"
