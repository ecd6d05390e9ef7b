"""Auditing a list's outcomes against their registrations, and storing the findings and verdicts."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from linkage.documents.document import Document
from linkage.documents.outcome_lists import outcomes_in_cell, taken_apart
from linkage.documents.record import Record
from linkage.jobs.deciding import catch_up
from linkage.outcomes.audit import Alignment, Finding, FindingKind, core_set_coverage
from linkage.outcomes.case import case_of
from linkage.outcomes.comparing import judge
from linkage.outcomes.presence import Comparer
from linkage.progress import in_batches
from linkage.registries.reader import Registry
from linkage.results.registrations import change_in_words, note_earlier_dump, note_linked_studies, read_earlier_dump
from linkage.results.store import Results, reading, rewriting
from linkage.storage.database import sql
from linkage.storage.workspace import Workspace
from linkage.text.normalise import clean

log = logging.getLogger(__name__)

_STUDY_FIELDS = ("nct_id", "summary", "outcomes", "registered_on", "start_date")


class _Subject(NamedTuple):
    """`place` is the list and the key of a registration that is a row of the workspace."""

    record: Record
    nct_id: str | None
    number: str
    registration: Document
    place: tuple[str | None, str | None] = (None, None)


def audit_list(
    workspace: Workspace, list_name: str | None, comparer: Comparer, core_set: Sequence[str], against: Path | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The list's findings, and its verdicts with a column for each rater. `against` is an earlier dump."""
    catch_up(workspace)
    with reading(workspace) as results, Registry(workspace) as registry:
        name, today = results.choose_list(list_name), registry.snapshot.snapshot_date
        subjects = list(_subjects(results, registry, name))
    changes = _registry_changes(workspace, name, {one.nct_id for one in subjects if one.nct_id}, against, today)
    finding_rows, verdict_rows = [], []
    for (subject,) in in_batches("Auditing outcomes", subjects, 1):
        record, nct_id, number, study, place = subject
        keys, registered = (
            {"record_key": record.key, "nct_id": nct_id, "registration": number},
            taken_apart(study.outcomes),
        )
        case = case_of(taken_apart(record.document.outcomes), clean(record.text), registered, study.summary)
        pairs, findings, verdict = judge(case, comparer)
        if registered:
            findings += core_set_coverage(comparer, core_set, registered)
        elif case.mine or core_set:
            findings.append(Finding(FindingKind.NONE_REGISTERED))
        finding_rows += [finding._asdict() | keys for finding in findings]
        facts = {"registered_on": study.registered_on, "started_on": study.start_date}
        where = {"registration_list": place[0], "registration_key": place[1]}
        aligned = {"alignment": Alignment(case.mine, case.registered, pairs).to_json()}
        verdict_rows.append(
            verdict._asdict() | keys | facts | where | aligned | _in_the_registry(changes[nct_id], comparer)
        )
    with rewriting(workspace) as results:
        for table, rows in (("outcome_findings", finding_rows), ("outcome_verdicts", verdict_rows)):
            results.delete(table, name)
            results.insert(table, rows, list_name=name, registry_date=today)
        return results.frame("FROM outcome_findings WHERE list_name = ?", name), _with_raters(results, name)


def _subjects(results: Results, registry: Registry, name: str) -> Iterator[_Subject]:
    """A linked study comes first. Failing that, or its outcomes, a registration that is grouped with the paper."""
    rows = results.rows(sql("results/to_audit"), name)
    studies = registry.studies({row["nct_id"] for row in rows} - {None}, _STUDY_FIELDS)
    lists = {name, *(place[0] for row in rows for place in row["registrations"] or ())}
    records = {(each, record.key): record for each in lists for record in results.records(each)}
    for row in rows:
        record, nct_id = records[name, row["record_key"]], row["nct_id"]
        others = ((place, records[place]) for place in map(tuple, row["registrations"] or ()))
        choices = [_Subject(record, nct_id, nct_id, studies.get(nct_id, Document()))] if nct_id else []
        choices += [
            _Subject(record, nct_id, number, other.document, place)
            for place, other in others
            if (number := other.registration or next(iter(other.numbers), ""))
        ]
        yield from sorted(choices, key=lambda one: not one.registration.primary_outcomes)[:1]


def _registry_changes(
    workspace: Workspace, name: str, nct_ids: set[str], against: Path | None, today: date
) -> defaultdict[str | None, list[dict[str, Any]]]:
    earlier = read_earlier_dump(workspace, against, nct_ids, today) if against else None
    if earlier:
        log.info("The dump of %s has %d of the %d linked studies.", earlier[1], len(earlier[0]), len(nct_ids))
    changes = defaultdict(list)
    with rewriting(workspace) as results:
        note_linked_studies(results, name)
        if earlier:
            note_earlier_dump(results, *earlier)
        for change in results.rows("FROM registration_changes WHERE list_name = ?", name):
            changes[change["nct_id"]].append(change)
    return changes


def _in_the_registry(changes: Sequence[Mapping[str, Any]], comparer: Comparer) -> dict[str, str]:
    """The verdict on the registration's latest primary outcomes, beside the earliest that are known."""
    if not changes:
        return {}
    first, last = (outcomes_in_cell("primary", text) for text in (changes[0]["before"], changes[-1]["after"]))
    return {
        "registration_verdict": judge(case_of(last, "", first), comparer).verdict.verdict,
        "registration_change": " ".join(map(change_in_words, changes)),
    }


def _with_raters(results: Results, name: str) -> pl.DataFrame:
    table = results.frame("FROM outcome_verdicts WHERE list_name = ?", name)
    said: defaultdict[str, dict[int, str]] = defaultdict(dict)
    names: dict[str, str] = {}
    for row in results.rows("FROM outcome_ratings WHERE list_name = ? AND NOT reconciles", name):
        said[names.setdefault(row["rater"].casefold(), row["rater"])][row["row_number"]] = row["verdict"]
    columns = (
        pl.Series(f"verdict of {rater}", list(map(own.get, table["row_number"])), pl.String)
        for rater, own in sorted(said.items())
    )
    return table.hstack(list(columns))
