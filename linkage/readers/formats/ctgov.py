"""ClinicalTrials.gov's JSON as a list: an array, a page of the API, or single studies."""

import re
from collections.abc import Iterator
from typing import Any

from linkage.readers.formats.export import Export
from linkage.readers.formats.json_lines import json_values


def _studies(text: str) -> Iterator[Any]:
    for value in json_values(text):
        yield from _at(value, "studies") if isinstance(value, dict) and "studies" in value else [value]


def _at(content: Any, path: str) -> list[Any]:
    """Every value at a dotted path, through any lists on the way."""
    found = [content]
    for key in path.split("."):
        values = (one[key] for one in found if isinstance(one, dict) and one.get(key) is not None)
        found = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return found


def _texts(study: Any, path: str) -> Iterator[str]:
    """The registry writes Markdown, where a backslash may stand before any punctuation."""
    return (re.sub(r"\\([!-/:-@\[-`{-~])", r"\1", str(value)) for value in _at(study, f"protocolSection.{path}"))


FORMAT = Export(
    name="ClinicalTrials.gov JSON",
    mark=r'\A\s*[\[{][\s\S]*?"protocolSection"\s*:',
    entries=_studies,
    values=_texts,
    fields={
        "Study ID": "identificationModule.nctId",
        "Official title": "identificationModule.officialTitle",
        "Brief title": "identificationModule.briefTitle",
        "Acronym": "identificationModule.acronym",
        "Other IDs": "identificationModule.orgStudyIdInfo.id | identificationModule.secondaryIdInfos.id",
        "Sponsor": "sponsorCollaboratorsModule.leadSponsor.name",
        "Status": "statusModule.overallStatus",
        "Phases": "designModule.phases",
        "Start date": "statusModule.startDateStruct.date",
        "Enrollment": "designModule.enrollmentInfo.count",
        "Conditions": "conditionsModule.conditions",
        "Interventions": "armsInterventionsModule.interventions.name",
        "Brief summary": "descriptionModule.briefSummary",
        "Eligibility criteria": "eligibilityModule.eligibilityCriteria",
        "Primary outcomes": "outcomesModule.primaryOutcomes.measure",
        "Secondary outcomes": "outcomesModule.secondaryOutcomes.measure",
        "First submitted": "statusModule.studyFirstSubmitDate",
    },
)
