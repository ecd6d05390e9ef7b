"""The history of linked studies' primary outcomes. An outcome that is switched in a paper may be switched here too."""

import tempfile
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any

from linkage.errors import InputError
from linkage.registries.build import studies_in_dump
from linkage.results import stored_rows
from linkage.results.store import Results
from linkage.storage.database import sql
from linkage.storage.workspace import Workspace

_PRIMARY = "primary: "
# By NCT ID, the outcomes as store.studies words them.
Outcomes = Mapping[str, Sequence[str]]


def note_linked_studies(results: Results, list_name: str) -> None:
    """As the list's latest run copied them."""
    if run := results.latest_run(list_name):
        linked = results.rows("SELECT nct_id, registry_outcomes FROM linked_trials WHERE list_name = ?", list_name)
        note_versions(results, {row["nct_id"]: row["registry_outcomes"] for row in linked}, run["registry_date"])


def note_versions(results: Results, studies: Outcomes, seen_on: date) -> None:
    """A version lasts from the first day on which it was seen to the last. No primary outcome at all is none."""
    latest = {row["nct_id"]: row for row in results.rows(sql("results/versions_on"), seen_on)}
    new, same = [], []
    for nct_id, outcomes in studies.items():
        primary = " || ".join(one.removeprefix(_PRIMARY) for one in outcomes if one.startswith(_PRIMARY))
        before = latest.get(nct_id, {"outcomes": "", "number": 0})
        if primary and primary != before["outcomes"]:
            new.append({"nct_id": nct_id, "number": before["number"] + 1, "outcomes": primary})
        elif primary:
            same.append({name: before[name] for name in ("nct_id", "first_seen", "number")})
    if same:
        results.connection.execute(sql("results/extend_versions"), [seen_on, same])
    results.insert("registered_outcomes", new, first_seen=seen_on, last_seen=seen_on)


def note_earlier_dump(results: Results, studies: Outcomes, dumped_on: date) -> None:
    """It takes the place of another dump of its date, so that a wrong one can be corrected."""
    results.connection.execute(sql("results/forget_versions"), [dumped_on, list(studies)])
    note_versions(results, studies, dumped_on)


def read_earlier_dump(workspace: Workspace, dump: Path, nct_ids: Collection[str], today: date) -> tuple[Outcomes, date]:
    with tempfile.TemporaryDirectory(dir=workspace.folder) as folder:
        studies, dumped_on = studies_in_dump(dump, nct_ids, Path(folder))
    if dumped_on >= today:
        raise InputError(
            f"{dump} dates from {dumped_on}, which is no earlier than the registry of {today}. "
            "If it is older, put its date in its name, as in 20200131_export.zip."
        )
    if studies and not any(study.outcomes for study in studies):
        raise InputError(f"{dump} has no outcomes for any linked study. It may lack design_outcomes.txt.")
    return {study.nct_id: stored_rows.of_study(study)["outcomes"] for study in studies}, dumped_on


def change_in_words(change: Mapping[str, Any]) -> str:
    """From a row of the view `registration_changes`."""
    dates = {"start": change["start_date"], "completion": change["completion_date"]}
    known = " and ".join(f"{name} on {day}" for name, day in dates.items() if day)
    words = 'Between {changed_after} and {changed_by}, "{before}" became "{after}".'.format(**change)
    return words + (f" The registry gives the study's {known}." if known else "")
