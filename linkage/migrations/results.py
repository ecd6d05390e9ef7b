"""The results of earlier formats, whose records held a "trial" in the place of a document."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import msgspec

from linkage.decisions.following import RowFinder
from linkage.decisions.history import row_finder
from linkage.decisions.store import DecisionStore
from linkage.discrepancies.stages import stage_of
from linkage.documents.document import Kind, phase_named
from linkage.documents.outcome_lists import entries_in_cell
from linkage.documents.record import Record
from linkage.migrations.sightings import first_sighting
from linkage.results.changes import note_told
from linkage.results.store import Results
from linkage.storage.database import sql
from linkage.storage.results_file import redrafted
from linkage.storage.workspace import Workspace
from linkage.text.boilerplate import items_listed


def upgrade_results(workspace: Workspace) -> None:
    store, finders = DecisionStore(workspace.decisions), {}
    if workspace.results.exists():
        with redrafted(workspace.results) as draft:
            draft.execute(sql("migrations/results"))
            results = Results(draft)
            if old := results.rows("FROM store.records WHERE kind IS NULL"):
                draft.execute("DELETE FROM store.records WHERE kind IS NULL")
                results.insert("records", [row | _with_document(json.loads(row["content"])) for row in old])
            _add_stages(results)
            finders = {name: row_finder(results.records(name)) for name in results.list_names()}
            _add_sightings_to_copies(results, finders)
    unseen = [one for one in store.history() if not one.last_seen]
    store.note_sightings({one: first_sighting(asdict(one), finders.get(one.list_name)) for one in unseen})


def _add_stages(results: Results) -> None:
    """With them come the alerts, and those that stand now are no news."""
    for table, column in (("records", "local_status"), ("studies", "status")):
        for (status,) in results.frame(f"SELECT DISTINCT {column} FROM store.{table}").rows():
            update = f"UPDATE store.{table} SET stage = ? WHERE {column} = ?"
            results.connection.execute(update, [stage_of(status), status])
    for name in results.list_names():
        note_told(results, name)


def _add_sightings_to_copies(results: Results, finders: Mapping[str, RowFinder]) -> None:
    """The store may have been lost, and is then restored from these."""
    for copy in results.rows("SELECT rowid, list_name, record_key FROM store.decisions WHERE last_seen = ''"):
        finder = finders[copy["list_name"]]
        for row in (row for row in finder.records if row.key == copy["record_key"]):
            seen = finder.sighting(row).to_text()
            results.connection.execute(
                "UPDATE store.decisions SET last_seen = ? WHERE rowid = ?", [seen, copy["rowid"]]
            )


def _with_document(record: dict[str, Any]) -> dict[str, str]:
    old = record.pop("trial")
    kind = Kind.PAPER if old.get("is_paper") else Kind.TRIAL
    outcomes = entries_in_cell("primary" if old["outcomes_have_roles"] else "", old["primary_outcomes"])
    document = old | {
        "kind": kind,
        "identifiers": [key for key in old["identifiers"] if ":" not in key],
        "publications": [key for key in old["identifiers"] if ":" in key],
        "investigators": [*filter(None, [old["investigator"]])],
        "status": "COMPLETED" if old.get("is_completed") else "",
        "phase": phase_named(old["phases"]),
        "conditions": [*items_listed(old["conditions"]), *old["keywords"]],
        "keywords": [],
        "interventions": items_listed(old["interventions"]),
        "summary": old["summary"] * (kind == Kind.TRIAL),
        "abstract": old["summary"] * (kind == Kind.PAPER),
        "outcomes": outcomes + entries_in_cell("secondary", old["secondary_outcomes"]),
    }
    return {"kind": kind, "content": msgspec.convert(record | {"document": document}, Record).to_json()}
