"""Auditing the outcomes of a list's linked records, and storing the findings and verdicts."""

import logging
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from linkage.documents.document import Document
from linkage.documents.outcome_lists import outcomes_in_cell, taken_apart
from linkage.outcomes.audit import Finding, FindingKind, core_set_coverage
from linkage.outcomes.comparing import case_of, judge
from linkage.outcomes.presence import Comparer
from linkage.progress import in_batches
from linkage.registries.reader import Registry
from linkage.results.registrations import change_in_words, note_earlier_dump, note_linked_studies, read_earlier_dump
from linkage.results.store import reading, rewriting
from linkage.storage.workspace import Workspace

log = logging.getLogger(__name__)


def audit_list(
    workspace: Workspace, list_name: str | None, comparer: Comparer, core_set: Sequence[str], against: Path | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The list's rows of the views `outcome_findings` and `outcome_verdicts`. `against` is an earlier dump."""
    with reading(workspace) as results:
        name = results.choose_list(list_name)
        records = results.records(name)
        links = results.rows("SELECT row_number, nct_id FROM links WHERE list_name = ? AND decision = 'linked'", name)
    with Registry(workspace) as registry:
        studies = registry.studies({link["nct_id"] for link in links}, ("nct_id", "summary", "outcomes"))
        snapshot_date = registry.snapshot.snapshot_date
    earlier = read_earlier_dump(workspace, against, studies.keys(), snapshot_date) if against else None
    if earlier:
        log.info("The dump of %s has %d of the %d linked studies.", earlier[1], len(earlier[0]), len(studies))
    changes = defaultdict(list)
    with rewriting(workspace) as results:
        note_linked_studies(results, name)
        if earlier:
            note_earlier_dump(results, *earlier)
        for change in results.rows("FROM registration_changes WHERE list_name = ?", name):
            changes[change["nct_id"]].append(change)
    finding_rows, verdict_rows = [], []
    for (link,) in in_batches("Auditing outcomes", links, 1):
        record, nct_id = records[link["row_number"] - 1], link["nct_id"]
        study, keys = studies.get(nct_id, Document(nct_id=nct_id)), {"record_key": record.key, "nct_id": nct_id}
        registered = taken_apart(study.outcomes)
        case = case_of(taken_apart(record.document.outcomes), record.document.prose, registered, study.summary)
        findings, verdict = judge(case, comparer)
        if registered:
            findings += core_set_coverage(comparer, core_set, registered)
        elif case.mine or core_set:
            findings.append(Finding(FindingKind.NONE_REGISTERED))
        finding_rows += [finding._asdict() | keys for finding in findings]
        verdict_rows.append(verdict._asdict() | keys | _in_the_registry(changes[nct_id], comparer))
    with rewriting(workspace) as results:
        for table, rows in (("outcome_findings", finding_rows), ("outcome_verdicts", verdict_rows)):
            results.delete(table, name)
            results.insert(table, rows, list_name=name, registry_date=snapshot_date)
        query = "FROM {} WHERE list_name = ?"
        return results.frame(query.format("outcome_findings"), name), results.frame(
            query.format("outcome_verdicts"), name
        )


def _in_the_registry(changes: Sequence[Mapping[str, Any]], comparer: Comparer) -> dict[str, str]:
    """The verdict on the registration's latest primary outcomes, beside the earliest that are known."""
    if not changes:
        return {}
    first, last = (outcomes_in_cell("primary", text) for text in (changes[0]["before"], changes[-1]["after"]))
    return {
        "registration_verdict": judge(case_of(last, "", first), comparer)[1].verdict,
        "registration_change": " ".join(map(change_in_words, changes)),
    }
