"""From scored candidates to a decision, with the audit of the record's own NCT ID."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from linkage.documents.record import Record
from linkage.judge.candidate import Candidate, chances_of
from linkage.judge.evidence import identity, subject, titles, whole_row
from linkage.judge.model import Thresholds
from linkage.links.kinds import Reading, other_than_a_trial
from linkage.links.reasons import differences_in_words, in_words, leftovers_in_words, what_it_is

# Few studies lie one slip from a given number, so one that also leads on the text needs odds this much shorter.
_SLIP_WORTH = 8
# A trial that a paper cites is often its look-alike, so a number in passing shortens them less.
_PASSING_WORTH = 3
_EVERY_WORD = 0.999
_SHARES_NUMBER, _SOME_WORDS = 0.3, 0.2
_WORTH_PROPOSING, _PLAIN_BY_TEXT = 0.2, 0.9
_LIKELIER_THAN_NOT = 0.5
_SINGLES_OUT = {identity.identifier_shared: _SHARES_NUMBER, identity.name_shared: 0.6, titles.title_cosine: 0.9}
_SAME_REGISTRATION = {identity.identifier_shared: _SHARES_NUMBER, titles.title_cosine: 0.97}
# Such a study is the answer about three times in ten, however low its score.
_HAS_ITS_RARE_DRUG = {subject.treatments_shared: 0.88, whole_row.row_explained: 0.7}
# In log-odds.
_CLOSE = 3
# By the word vectors, two or three telling words.
_ENOUGH_TO_KNOW = 5.0
_TOO_BARE = "The row says too little to tell. Add the full title, or the treatment and the disease."
_TOO_VAGUE = "No study clearly fits, but the row is too vague to rule one out. Add the full title or a number."
_FOREIGN = "The title is not in English, so its words say little about the registry's."


class LinkDecision(StrEnum):
    LINKED = "linked"
    REVIEW = "review"
    NO_MATCH = "no_match"


class IdStatus(StrEnum):
    """What became of the list's own NCT ID."""

    CONFIRMED = "confirmed"
    REPAIRED = "repaired"
    RETIRED = "retired"
    CONFLICT = "conflict"
    UNKNOWN = "unknown"
    MISSING = "missing"


@dataclass(frozen=True, kw_only=True)
class Verdict:
    """`kind` is `offshoot` or `local` for a row that reads as one, and otherwise empty.

    `is_near_own_id` says that the row's ID may be the best study's, mistyped.
    """

    decision: LinkDecision
    best: Candidate | None
    probability: float | None
    reason: str
    declared_nct_id: str | None = None
    id_status: IdStatus = IdStatus.MISSING
    decided_by: str = "model"
    kind: str = ""
    parent_nct_id: str | None = None
    is_near_own_id: bool = False

    @property
    def differences(self) -> str | None:
        return (differences_in_words(self.best) or None) if self.best else None

    @property
    def proposed_nct_id(self) -> str | None:
        """For a row in review, the study to put in the place of its own ID, if one is worth a look."""
        best = self.best
        if self.decision != LinkDecision.REVIEW or not best or best.declared_as or best.differs:
            return None
        return best.nct_id if self.is_near_own_id or (self.probability or 0) >= _WORTH_PROPOSING else None

    @property
    def probability_with_id(self) -> float | None:
        """The chance of the best study, with the list's own ID taken in if that names it."""
        return self.probability if self.best is None or self.best.id_chance is None else self.best.id_chance

    @property
    def nct_id(self) -> str | None:
        return self.best.nct_id if self.best and self.decision == LinkDecision.LINKED else None


def decide(
    record: Record, candidates: Sequence[Candidate], thresholds: Thresholds, rejected: Collection[str] = ()
) -> Verdict:
    remaining = [candidate for candidate in candidates if candidate.nct_id not in rejected]
    thresholds = thresholds.for_row(record.document)
    verdict = _by_text(candidates, remaining, thresholds, rejected)
    if record.declared and not _only_cites(record, verdict, remaining):
        verdict = _audited(record, verdict, candidates, thresholds, rejected)
    if record.review_sign and not record.declared:
        reason = f'The paper seems to report no trial of its own ("{record.review_sign}").'
        if verdict.nct_id:
            verdict = replace(verdict, decision=LinkDecision.REVIEW, reason=f"{reason} Yet it fits {verdict.nct_id}.")
        else:
            verdict = replace(verdict, decision=LinkDecision.NO_MATCH, reason=reason)
    elif record.is_foreign:
        verdict = _in_another_language(verdict)
    elif verdict.best and (reading := other_than_a_trial(record, verdict.best, remaining)):
        verdict = _as_no_trial(verdict, reading)
    if verdict.decision == LinkDecision.NO_MATCH and not (verdict.kind or record.review_sign or rejected):
        verdict = _unless_doubtful(verdict)
    if record.problem:
        return replace(verdict, decision=LinkDecision.REVIEW, reason=record.problem)
    return verdict


def decision_by_text(best_chance: float, any_chance: float, thresholds: Thresholds, *, is_barred: bool) -> LinkDecision:
    """No amount of agreement outweighs a bar, such as a difference."""
    if best_chance >= thresholds.link and not is_barred:
        return LinkDecision.LINKED
    return LinkDecision.NO_MATCH if any_chance < thresholds.no_match else LinkDecision.REVIEW


def id_status_if_linked(record: Record, study: Candidate) -> tuple[str | None, IdStatus]:
    """The declared ID and its status, given that the record is this study."""
    for declared in record.declared:
        if declared.nct_id == study.nct_id:
            return declared.nct_id, IdStatus.REPAIRED if declared.mended else IdStatus.CONFIRMED
        if declared.nct_id == study.declared_as:
            return declared.nct_id, IdStatus.RETIRED
    for declared in record.declared:
        if study.nct_id in declared.one_slip_away():
            return declared.nct_id, IdStatus.REPAIRED
    return (record.declared[0].nct_id, IdStatus.CONFLICT) if record.declared else (None, IdStatus.MISSING)


def _by_text(
    candidates: Sequence[Candidate], remaining: Sequence[Candidate], thresholds: Thresholds, rejected: Collection[str]
) -> Verdict:
    chances = chances_of(candidates, rejected)
    best = remaining[0] if remaining else None
    probability = chances.get(best.nct_id, 0.0) if best else None
    # A person's "not that one" raises the runner-up's chance, but never far enough to link it unseen.
    unaided = chances_of(candidates).get(best.nct_id, 0) if best else 0
    twin = _twin_of(best, remaining[1:]) if best else None
    is_barred = bool(twin or (best and best.differs))
    decision = decision_by_text(unaided, sum(chances.values()), thresholds, is_barred=is_barred)
    if best is None or decision == LinkDecision.NO_MATCH:
        reason = f"No {'other ' if rejected else ''}study in the registry fits."
        return Verdict(decision=LinkDecision.NO_MATCH, best=best, probability=probability, reason=reason)
    reason = in_words(best, is_sure=decision == LinkDecision.LINKED)
    if decision == LinkDecision.REVIEW and (double := _double_of(best, remaining)):
        reason = f"{_registered_twice(best, double)} {reason}"
    elif twin:
        reason += f" Nothing in the record's title tells it from {twin.nct_id}."
    elif len(remaining) > 1 and chances.get(remaining[1].nct_id, 0) >= (probability or 1) / 4:
        reason += f" {remaining[1].nct_id} fits nearly as well."
    return Verdict(decision=decision, best=best, probability=probability, reason=reason)


def _in_another_language(verdict: Verdict) -> Verdict:
    """Few of its words can be found, so finding few says nothing."""
    if verdict.nct_id:
        return verdict
    reason = _FOREIGN if verdict.decision == LinkDecision.NO_MATCH else f"{_FOREIGN} {verdict.reason}"
    return replace(verdict, decision=LinkDecision.REVIEW, reason=reason)


def _as_no_trial(verdict: Verdict, reading: Reading) -> Verdict:
    """A person sees any row that gives an ID, since that ID would have to be taken off the list."""
    is_given_up = verdict.decision == LinkDecision.NO_MATCH
    if is_given_up and not reading.kind:
        return verdict
    is_settled = (is_given_up or reading.is_settled) and not verdict.declared_nct_id
    return replace(
        verdict,
        decision=LinkDecision.NO_MATCH if is_settled else LinkDecision.REVIEW,
        id_status=IdStatus.CONFLICT if verdict.nct_id and verdict.declared_nct_id else verdict.id_status,
        reason=reading.reason if is_settled or verdict.nct_id else f"{reading.reason} {verdict.reason}",
        kind=reading.kind,
        parent_nct_id=reading.parent_nct_id,
    )


def _unless_doubtful(verdict: Verdict) -> Verdict:
    best = verdict.best
    if not best or best.evidence.get(whole_row.row_weight, 0) < _ENOUGH_TO_KNOW:
        reason = _TOO_BARE
    elif best.may_hide_the_answer:
        reason = _TOO_VAGUE
    elif all(best.evidence.get(feature, 0) >= least for feature, least in _HAS_ITS_RARE_DRUG.items()):
        reason = in_words(best, is_sure=False)
    else:
        return verdict
    return replace(verdict, decision=LinkDecision.REVIEW, reason=reason)


def _twin_of(best: Candidate, others: Sequence[Candidate]) -> Candidate | None:
    """A likely study that has every word of the record too. The best one may then lead only by saying less."""
    if any(best.evidence.get(feature, 0) >= least for feature, least in _SINGLES_OUT.items()):
        return None
    likely = (one for one in others if (one.score or 0) > 0 and not one.differs)
    return next((one for one in likely if one.evidence.get(titles.record_words_found, 0) >= _EVERY_WORD), None)


def _double_of(study: Candidate, candidates: Sequence[Candidate]) -> Candidate | None:
    """Another study, if both have the record's title or its protocol number, and nothing speaks against either."""

    def fits(one: Candidate) -> bool:
        has_it = any(one.evidence.get(feature, 0) >= least for feature, least in _SAME_REGISTRATION.items())
        return has_it and one.score is not None and not one.differs

    close = (one for one in candidates if one is not study and abs((one.score or 0) - (study.score or 0)) < _CLOSE)
    return next(filter(fits, close), None) if fits(study) else None


def _registered_twice(study: Candidate, double: Candidate) -> str:
    return f"The trial may be registered twice: {study.nct_id} and {double.nct_id} both fit, and split the probability."


def _audited(
    record: Record, by_text: Verdict, candidates: Sequence[Candidate], thresholds: Thresholds, rejected: Collection[str]
) -> Verdict:
    chances, best = chances_of(candidates), by_text.best
    named = [candidate for candidate in candidates if candidate.declared_as]
    own = next((candidate for candidate in named if candidate.nct_id not in rejected), None)
    others = _other_ids_in_words(record, named, own)
    if own and _fits(own, chances[own.nct_id], record, thresholds):
        declared, status = id_status_if_linked(record, own)
        is_retired = status == IdStatus.RETIRED
        opening = f"{declared} is now {own.nct_id}, which fits." if is_retired else "The list's ID fits."
        return _linked_by_id(record, own, chances, f"{own.nct_id} fits.{others}" if others else opening)
    if (
        best
        and not (best.declared_as or best.differs)
        and _links_at(chances.get(best.nct_id, 0), _SLIP_WORTH, thresholds)
    ):
        declared, status = id_status_if_linked(record, best)
        if status == IdStatus.REPAIRED:
            return _linked_by_id(record, best, chances, f"{declared} is one slip from {best.nct_id}.")
    declared = (own or named[0]).declared_as if named else record.declared[0].nct_id
    if not named:
        reason, status = f"{declared} is not in this snapshot of the registry.", IdStatus.UNKNOWN
    elif own:
        doubt = differences_in_words(own) or f"That does not fit the record well enough.{leftovers_in_words(own)}"
        if double := _double_of(own, [one for one in candidates if one.nct_id not in rejected]):
            doubt = _registered_twice(own, double)
        reason, status = f"{declared} is {what_it_is(own)}. {doubt}", IdStatus.CONFLICT
    else:
        reason, status = f"{declared} was rejected.", IdStatus.CONFLICT
    reason += others
    near = {nct_id for one in record.declared for nct_id in one.one_slip_away() | one.one_swap_away()}
    proposal = _proposal(candidates, {*rejected, *([own.nct_id] if own else [])}, near)
    if proposal and (proposal.nct_id in near or not (own and best is own and not own.differs)):
        is_near, chance = proposal.nct_id in near, chances_of(candidates, rejected).get(proposal.nct_id, 0.0)
        reason += f" {proposal.nct_id} may be the trial{': its number is one slip away' * is_near}."
        by_text = replace(by_text, best=proposal, probability=chance, is_near_own_id=is_near)
    return replace(by_text, decision=LinkDecision.REVIEW, reason=reason, declared_nct_id=declared, id_status=status)


def _only_cites(record: Record, by_text: Verdict, candidates: Sequence[Candidate]) -> bool:
    """A number in passing is another trial's if the text links elsewhere, or its study is unlikely or differs."""
    named = [one for one in candidates if one.declared_as]
    is_likely = any((one.id_chance or 0) > _LIKELIER_THAN_NOT and not one.differs for one in named)
    links_elsewhere = by_text.nct_id not in (None, *(one.nct_id for one in named))
    return record.is_id_in_passing and (links_elsewhere or (bool(named) and not is_likely))


def _fits(study: Candidate, by_text: float, record: Record, thresholds: Thresholds) -> bool:
    """The check of IDs was fitted to rows that claim one. Otherwise the text itself must favour the study."""
    if (study.id_chance or 0) < thresholds.confirm or study.differs:
        return False
    if record.is_id_in_passing:
        return _links_at(by_text, _PASSING_WORTH, thresholds)
    return len(record.declared) == 1 or by_text > _LIKELIER_THAN_NOT


def _links_at(by_text: float, worth: float, thresholds: Thresholds) -> bool:
    """Whether that chance is enough, beside a sign that multiplies the odds. It must still be likelier than not."""
    return by_text >= max(1, thresholds.link / (1 - thresholds.link) / worth) * (1 - by_text)


def _other_ids_in_words(record: Record, named: Sequence[Candidate], own: Candidate | None) -> str:
    """A paper may cite several trials, and each gets its finding."""
    first = own or next(iter(named), None)
    unknown = [one.nct_id for one in record.declared if one.nct_id not in {study.declared_as for study in named}]
    findings = {
        "Also named, but fitting less well": [one.nct_id for one in named if one is not first],
        "Also named, but not in this snapshot": unknown[0 if named else 1 :],
    }
    return "".join(f" {finding}: {', '.join(ids)}." for finding, ids in findings.items() if ids)


def _proposal(candidates: Sequence[Candidate], ruled_out: Collection[str], near: Collection[str]) -> Candidate | None:
    """A likely study, or else one that is among the best few and has a number `near` the row's own."""
    chances = chances_of(candidates, ruled_out)
    possible = [one for one in candidates if one.evidence and one.nct_id not in ruled_out and not one.differs]
    likely = [one for one in possible if chances.get(one.nct_id, 0) >= _WORTH_PROPOSING]
    return next(iter(likely or [one for one in possible if one.nct_id in near and _shares_words(one)]), None)


def _shares_words(study: Candidate) -> bool:
    return study.evidence.get(whole_row.row_explained, 0) >= _SOME_WORDS


def _linked_by_id(record: Record, study: Candidate, chances: Mapping[str, float], opening: str) -> Verdict:
    declared, status = id_status_if_linked(record, study)
    return Verdict(
        decision=LinkDecision.LINKED,
        best=study,
        probability=chances[study.nct_id],
        reason=f"{opening} {in_words(study, is_sure=True, rests_on_id=chances[study.nct_id] < _PLAIN_BY_TEXT)}",
        declared_nct_id=declared,
        id_status=status,
    )
