"""What people's decisions make of the model's verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from linkage.decisions.history import DecisionHistory
from linkage.decisions.store import Action, Decision
from linkage.documents.record import Record
from linkage.judge.candidate import Candidate, chances_of
from linkage.judge.model import Thresholds, ThresholdsByKind
from linkage.links.verdict import IdStatus, LinkDecision, Verdict, decide, id_status_if_linked
from linkage.registries.reader import Registry
from linkage.text.respelling import is_respelt


def decide_all(
    records: Sequence[Record],
    candidates: Mapping[str, Sequence[Candidate]],
    thresholds: ThresholdsByKind,
    decided: Mapping[str, DecisionHistory],
    registry: Registry,
) -> dict[str, Verdict]:
    """Everything here goes by record key."""
    current_ids = registry.current_ids({nct_id for history in decided.values() for nct_id in history.nct_ids})
    return {
        record.key: settle(
            record,
            candidates[record.key],
            thresholds[record.document.kind],
            decided.get(record.key, DecisionHistory()),
            current_ids,
        )
        for record in records
    }


def settle(
    record: Record,
    candidates: Sequence[Candidate],
    thresholds: Thresholds,
    history: DecisionHistory,
    current_ids: Mapping[str, str],
) -> Verdict:
    """`current_ids` gives the present number of each study that the registry still has."""
    rejected = {current_ids.get(nct_id, nct_id) for nct_id in history.rejections}
    verdict, ruling = decide(record, candidates, thresholds, rejected), history.ruling
    if (read := history.by_language_model) and may_be_settled(verdict, history):
        return _by_language_model(verdict, read, candidates, current_ids)
    if old := history.outdated:
        return _back_to_review(verdict, old, f'the record seems to be another trial now: its title was "{old.title}"')
    if ruling is None:
        return _after_rejection(verdict, history, decide(record, candidates, thresholds)) if rejected else verdict
    if lapse := _lapse(record, ruling, current_ids):
        return _back_to_review(verdict, ruling, lapse)
    note = f" {ruling.note}" if ruling.note else ""
    if history.rejections:
        note = f"{_as_sentence(ruling.note)} {_rejections_in_words(history)}"
    if ruling.action != Action.ACCEPT:
        names_no_study = verdict.id_status in (IdStatus.MISSING, IdStatus.UNKNOWN)
        status = verdict.id_status if names_no_study else IdStatus.CONFLICT
        return replace(
            verdict,
            decision=LinkDecision.NO_MATCH,
            id_status=status,
            reason=f"No match, by {_who(ruling)}.{note}",
            decided_by=ruling.decided_by,
        )
    nct_id = current_ids[ruling.nct_id]
    study = next((candidate for candidate in candidates if candidate.nct_id == nct_id), Candidate(nct_id, [], {}))
    if not is_respelt(ruling.title, record.title):
        by_text = decide(replace(record, nct_cell=""), candidates, thresholds, rejected)
        if by_text.nct_id not in (None, nct_id):
            return _back_to_review(verdict, ruling, f"its title has changed since, and now fits {by_text.nct_id}")
    declared, status = id_status_if_linked(record, study)
    if status == IdStatus.CONFLICT and not any(candidate.declared_as for candidate in candidates):
        status = IdStatus.UNKNOWN
    return Verdict(
        decision=LinkDecision.LINKED,
        best=study,
        probability=chances_of(candidates, rejected).get(nct_id),
        reason=f"Accepted by {_who(ruling)}.{note}",
        declared_nct_id=declared,
        id_status=status,
        decided_by=ruling.decided_by,
    )


def may_be_settled(by_judge: Verdict, history: DecisionHistory) -> bool:
    """A language model may settle a doubt that no person has touched, and that is not about the list's own ID."""
    return by_judge.decision == LinkDecision.REVIEW and not (history.decisions or by_judge.declared_nct_id)


def _by_language_model(
    verdict: Verdict, said: Decision, candidates: Sequence[Candidate], current_ids: Mapping[str, str]
) -> Verdict:
    who = f"the {_who(said)}.{_as_sentence(said.note)}"
    if said.action == Action.NO_MATCH:
        return replace(
            verdict, decision=LinkDecision.NO_MATCH, reason=f"No match, by {who}", decided_by=said.decided_by
        )
    if not (study := next((one for one in candidates if one.nct_id == current_ids.get(said.nct_id)), None)):
        return verdict
    return Verdict(
        decision=LinkDecision.LINKED,
        best=study,
        probability=chances_of(candidates).get(study.nct_id),
        reason=f"Chosen by {who}",
        decided_by=said.decided_by,
    )


def _after_rejection(verdict: Verdict, history: DecisionHistory, by_model: Verdict) -> Verdict:
    """ "Not this study" does not say that there is none, so the row waits until a person says what it is."""
    if verdict.nct_id:
        return replace(verdict, reason=f"{verdict.reason} {_rejections_in_words(history)}")
    last = max(history.rejections.values(), key=lambda one: one.decided_at)
    rest = verdict.reason.removeprefix(f"{last.nct_id} was rejected.").strip()
    return replace(
        verdict,
        decision=verdict.decision if by_model.decision == LinkDecision.NO_MATCH else LinkDecision.REVIEW,
        reason=f"{_rejections_in_words(history)} {rest}".strip(),
        decided_by=last.decided_by,
    )


def _rejections_in_words(history: DecisionHistory) -> str:
    latest_first = sorted(history.rejections.values(), key=lambda one: one.decided_at, reverse=True)
    return " ".join(f"{_who(one)} rejected {one.nct_id}.{_as_sentence(one.note)}" for one in latest_first)


def _as_sentence(note: str) -> str:
    return f" {note.rstrip('.')}." if note else ""


def _who(decision: Decision) -> str:
    return f"{decision.decided_by} on {decision.decided_at[:10]}"


def _back_to_review(verdict: Verdict, decision: Decision, why: str) -> Verdict:
    done = {Action.ACCEPT: f"accepted {decision.nct_id}", Action.REJECT: f"rejected {decision.nct_id}"}
    return replace(
        verdict,
        decision=LinkDecision.REVIEW,
        reason=f"{_who(decision)} {done.get(decision.action, 'found no match')}, but {why}.",
    )


def _lapse(record: Record, ruling: Decision, current_ids: Mapping[str, str]) -> str | None:
    if ruling.action == Action.ACCEPT and ruling.nct_id not in current_ids:
        return "that study is no longer in the registry"
    declared = record.declared[0].nct_id if record.declared else ""
    if declared not in ("", ruling.declared_nct_id, ruling.nct_id, current_ids.get(ruling.nct_id)):
        return f"the list now gives {declared}"
    return None
