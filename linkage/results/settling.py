"""What people's decisions make of the model's verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from linkage.records.record import Record
from linkage.results.standing import Standing
from linkage.scoring.candidate import Candidate
from linkage.scoring.model import Thresholds
from linkage.scoring.verdict import LINKED, NO_MATCH, REVIEW, Verdict, chances_of, decide, id_status_if_linked
from linkage.workspace.decisions import ACCEPT, REJECT, Decision


def settle(
    record: Record,
    candidates: Sequence[Candidate],
    thresholds: Thresholds,
    standing: Standing,
    current_ids: Mapping[str, str],
) -> Verdict:
    """`current_ids` gives the present number of each study that the registry still has."""
    rejected = {current_ids.get(nct_id, nct_id) for nct_id in standing.rejections}
    verdict, ruling = decide(record, candidates, thresholds, rejected), standing.ruling
    if old := standing.outdated:
        return _back_to_review(verdict, old, f'the record seems to be another trial now: its title was "{old.title}"')
    if ruling is None:
        return verdict
    if lapse := _lapse(record, ruling, current_ids):
        return _back_to_review(verdict, ruling, lapse)
    note = f" {ruling.note}" if ruling.note else ""
    if ruling.action != ACCEPT:
        status = verdict.id_status if verdict.id_status in ("missing", "unknown") else "conflict"
        return replace(
            verdict,
            decision=NO_MATCH,
            id_status=status,
            reason=f"No match, by {_who(ruling)}.{note}",
            decided_by=ruling.decided_by,
        )
    nct_id = current_ids[ruling.nct_id]
    study = next((candidate for candidate in candidates if candidate.nct_id == nct_id), Candidate(nct_id, [], {}))
    declared, status = id_status_if_linked(record, study)
    if status == "conflict" and not any(candidate.declared_as for candidate in candidates):
        status = "unknown"
    return Verdict(
        decision=LINKED,
        best=study,
        probability=chances_of(candidates, rejected).get(nct_id),
        reason=f"Accepted by {_who(ruling)}.{note}",
        declared_nct_id=declared,
        id_status=status,
        decided_by=ruling.decided_by,
    )


def _who(decision: Decision) -> str:
    return f"{decision.decided_by} on {decision.decided_at[:10]}"


def _back_to_review(verdict: Verdict, decision: Decision, why: str) -> Verdict:
    done = {ACCEPT: f"accepted {decision.nct_id}", REJECT: f"rejected {decision.nct_id}"}
    return replace(
        verdict, decision=REVIEW, reason=f"{_who(decision)} {done.get(decision.action, 'found no match')}, but {why}."
    )


def _lapse(record: Record, ruling: Decision, current_ids: Mapping[str, str]) -> str | None:
    if ruling.action == ACCEPT and ruling.nct_id not in current_ids:
        return "that study is no longer in the registry"
    declared = record.declared[0].nct_id if record.declared else ""
    if declared not in ("", ruling.declared_nct_id, ruling.nct_id, current_ids.get(ruling.nct_id)):
        return f"the list now gives {declared}"
    return None
