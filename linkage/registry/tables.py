"""The AACT tables and columns that are read. A dump and the API are both staged in this shape."""

from typing import NamedTuple


class Table(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return ("nct_id", *self.required, *self.optional)


TABLES = {
    "studies": Table(
        ("brief_title", "official_title"),
        (
            "acronym",
            "study_type",
            "overall_status",
            "phase",
            "start_date",
            "completion_date",
            "enrollment",
            "source",
            "updated_at",
        ),
    ),
    # Until May 2022, id_type held what id_source holds now.
    "id_information": Table(("id_value",), ("id_source", "id_type")),
    "eligibilities": Table(("criteria",)),
    "brief_summaries": Table(("description",)),
    "design_outcomes": Table(("outcome_type", "measure"), ("time_frame", "description")),
    "conditions": Table(("name",)),
    "keywords": Table(("name",)),
    "interventions": Table(("name",), ("id",)),
    "intervention_other_names": Table(("name",), ("intervention_id",)),
    "sponsors": Table(("name",), ("lead_or_collaborator",)),
    "overall_officials": Table(("name",)),
    "facilities": Table(("name",), ("city", "state", "country")),
    "study_references": Table(("pmid",), ("reference_type", "citation")),
}
