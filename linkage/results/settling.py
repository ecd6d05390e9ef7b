"""What people's decisions make of the model's verdict."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from rapidfuzz import fuzz

from linkage.records.record import Record
from linkage.scoring.candidate import Candidate
from linkage.scoring.model import Thresholds
from linkage.scoring.verdict import LINKED, NO_MATCH, REVIEW, Verdict, chances_of, decide, id_status_if_linked
from linkage.text.words import stems
from linkage.workspace.decisions import ACCEPT, REJECT, Decision

_FILLER = frozenset(stems("study trial clinical patients treatment evaluate evaluating assess assessing investigate"))
_SAME_WORD = 80


@dataclass
class Standing:
    """One record's decisions, summed up: the accept or no-match that holds, and the studies ruled out."""

    ruling: Decision | None = None
    rejections: dict[str, Decision] = field(default_factory=dict)

    def add(self, decision: Decision) -> None:
        if decision.action == REJECT:
            self.rejections[decision.nct_id] = decision
            if self.ruling and self.ruling.nct_id == decision.nct_id:
                self.ruling = None
        else:
            self.ruling = decision
            self.rejections.pop(decision.nct_id, None)

    @property
    def nct_ids(self) -> set[str]:
        return {*self.rejections, *([self.ruling.nct_id] if self.ruling and self.ruling.nct_id else [])}


def standings(records: Sequence[Record], decisions: Sequence[Decision]) -> dict[str, Standing]:
    """By record key. A key changes when a second row takes the same ID, and the fingerprint then finds its record."""
    keys = {record.key for record in records}
    with_fingerprint = defaultdict(list)
    for record in records:
        with_fingerprint[record.fingerprint].append(record.key)
    found: defaultdict[str, Standing] = defaultdict(Standing)
    for decision in decisions:
        for key in [decision.record_key] if decision.record_key in keys else with_fingerprint[decision.fingerprint][:1]:
            found[key].add(decision)
    return dict(found)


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
    if ruling is None:
        return verdict
    who = f"{ruling.decided_by} on {ruling.decided_at[:10]}"
    what = f"accepted {ruling.nct_id}" if ruling.action == ACCEPT else "found no match"
    if lapse := _lapse(record, ruling, current_ids):
        return replace(verdict, decision=REVIEW, reason=f"{who} {what}, but {lapse}.")
    note = f" {ruling.note}" if ruling.note else ""
    if ruling.action != ACCEPT:
        status = verdict.id_status if verdict.id_status in ("missing", "unknown") else "conflict"
        return replace(
            verdict,
            decision=NO_MATCH,
            id_status=status,
            reason=f"No match, by {who}.{note}",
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
        reason=f"Accepted by {who}.{note}",
        declared_nct_id=declared,
        id_status=status,
        decided_by=ruling.decided_by,
    )


def is_another_trial(old_title: str, new_title: str) -> bool:
    """Mended spelling or a few added words leave it the same trial. A word swapped for another does not."""
    old, new = (set(stems(title)) - _FILLER for title in (old_title, new_title))

    def without_likes(words: set[str], others: set[str]) -> set[str]:
        return {
            w
            for w in words - others
            if not (w.isalpha() and any(fuzz.ratio(w, o) >= _SAME_WORD for o in others - words))
        }

    lost, gained = without_likes(old, new), without_likes(new, old)
    return bool(lost and gained) or 2 * len(lost) > len(old) or 2 * len(gained) > len(new)


def _lapse(record: Record, ruling: Decision, current_ids: Mapping[str, str]) -> str | None:
    if is_another_trial(ruling.title, record.title):
        return f'the record seems to be another trial now: its title was "{ruling.title}"'
    if ruling.action == ACCEPT and ruling.nct_id not in current_ids:
        return "that study is no longer in the registry"
    declared = record.declared[0].nct_id if record.declared else ""
    if declared not in ("", ruling.declared_nct_id, ruling.nct_id, current_ids.get(ruling.nct_id)):
        return f"the list now gives {declared}"
    return None
