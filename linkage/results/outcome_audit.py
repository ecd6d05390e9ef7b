"""Auditing the outcomes of a list's linked records, and storing the findings."""

from collections.abc import Sequence

import polars as pl

from linkage.outcomes.audit import Finding, FindingKind, audit, core_set_coverage, score_matrix
from linkage.outcomes.items import outcomes_of_study, outcomes_of_trial
from linkage.outcomes.scorer import OutcomeScorer
from linkage.progress import progress
from linkage.registry.reader import Registry
from linkage.results.store import reading, rewriting
from linkage.workspace.layout import Workspace


def audit_list(
    workspace: Workspace, list_name: str | None, scorer: OutcomeScorer, core_set: Sequence[str]
) -> pl.DataFrame:
    with reading(workspace) as results:
        name = results.choose_list(list_name)
        records = results.records(name)
        links = results.rows("SELECT row_number, nct_id FROM links WHERE list_name = ? AND decision = 'linked'", name)
    with Registry(workspace) as registry:
        studies = registry.studies({link["nct_id"] for link in links}, ("nct_id", "summary", "outcomes"))
        snapshot_date = registry.snapshot.snapshot_date
    rows = []
    with progress("Auditing outcomes", len(links)) as advance:
        for link in links:
            record, study = records[link["row_number"] - 1], studies.get(link["nct_id"])
            mine, registered = outcomes_of_trial(record.trial), outcomes_of_study(study) if study else []
            findings = []
            if registered and study:
                context = f"{record.trial.summary[:2000]}. {(study.summary or '')[:2000]}"
                findings += audit(mine, registered, score_matrix(scorer, mine, registered, context)) if mine else []
                findings += core_set_coverage(scorer, core_set, registered) if core_set else []
            elif mine or core_set:
                findings.append(Finding(FindingKind.NONE_REGISTERED))
            rows += [finding._asdict() | {"record_key": record.key, "nct_id": link["nct_id"]} for finding in findings]
            advance(1)
    with rewriting(workspace) as results:
        results.delete("outcome_findings", name)
        results.insert("outcome_findings", rows, list_name=name, registry_date=snapshot_date)
        return results.frame("FROM outcome_findings WHERE list_name = ?", name)
