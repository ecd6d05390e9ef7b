"""The AACT tables and columns that are read. A dump and the API are both staged in this shape."""

from typing import NamedTuple


class Table(NamedTuple):
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()

    @property
    def columns(self) -> tuple[str, ...]:
        return ("nct_id", *self.required, *self.optional)

    @property
    def no_rows(self) -> str:
        return f"SELECT {', '.join(f'NULL::VARCHAR AS {column}' for column in self.columns)} WHERE false"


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
            "study_first_submitted_date",
            "enrollment",
            "source",
            "updated_at",
        ),
    ),
    # Until May 2022, id_type held what id_source holds now.
    "id_information": Table(("id_value",), ("id_source", "id_type")),
    "eligibilities": Table(("criteria",), ("gender", "minimum_age", "maximum_age")),
    "brief_summaries": Table(("description",)),
    "design_outcomes": Table(("outcome_type", "measure"), ("time_frame", "description")),
    "conditions": Table(("name",)),
    "keywords": Table(("name",)),
    "interventions": Table(("name",), ("id",)),
    "intervention_other_names": Table(("name",), ("intervention_id",)),
    "sponsors": Table(("name",), ("lead_or_collaborator",)),
    "overall_officials": Table(("name",)),
    "facilities": Table(("name",), ("id", "city", "state", "country", "status")),
    "facility_investigators": Table(("name",), ("facility_id",)),
    "design_groups": Table(("title",)),
    "study_references": Table(("pmid",), ("reference_type", "citation")),
}
# AACT numbers and stamps its rows afresh whenever it fetches a study, changed or not.
_VOLATILE = ("id", "updated_at")
_PARENTS = {"intervention_id": "interventions", "facility_id": "facilities"}


def row_hashes(name: str) -> str:
    """SQL for a hash of each staged row. The name of a row's parent stands for its number."""
    columns = [column for column in TABLES[name].columns if column not in _VOLATILE]
    hashed = ", ".join("parent.name" if column in _PARENTS else f"own.{column}" for column in columns)
    joins = "".join(
        f"staged_{_PARENTS[column]} parent RIGHT JOIN staged_{name} own"
        f" ON parent.nct_id = own.nct_id AND parent.id = own.{column}"
        for column in columns
        if column in _PARENTS
    )
    return f"SELECT own.nct_id, hash('{name}', {hashed}) AS row_hash FROM {joins or f'staged_{name} own'}"
