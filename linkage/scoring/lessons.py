"""Labelled rows made ready for training: each as it is, and in copies with fields hidden."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from linkage.candidates.search import Pool
from linkage.progress import progress
from linkage.records.record import Record, Trial
from linkage.registry.reader import Registry
from linkage.registry.study import Study
from linkage.scoring.close_reading import Readers, Side, add_read_leads, close_evidence
from linkage.scoring.evidence import Evidence
from linkage.scoring.masking import StudyMask, mask_trial
from linkage.scoring.matcher import Case, Matcher, shortlist
from linkage.scoring.profile import profile_of_study, profile_of_trial
from linkage.scoring.quick import QUICK_LEADS, add_lead, among_rivals, compare
from linkage.scoring.ranker import Choice, Ranker
from linkage.text.normalise import digest_number

FOLDS = 5
# The share of a record's own fields that each copy hides.
_COPIES = (0.0, 0.15, 0.7)
_RIVALS_LEARNT_FROM = 12
_WEIGHT_WITHOUT_ANSWER = 0.5
_ROWS_AT_ONCE = 1_000


@dataclass(frozen=True)
class Label:
    """Rows of one `group` are about one trial, and stay in one fold. Thresholds come from rows that are `typical`."""

    record: Record
    answer: str | None
    group: str
    weight: float = 1.0
    typical: bool = True

    @property
    def fold(self) -> int:
        return digest_number(self.group) % FOLDS


@dataclass
class Lesson:
    """`read` has all the evidence on the shortlist, once that has been read. A masked copy has its own `studies`."""

    label: Label
    trial: Trial
    pool: Pool
    quick: dict[str, Evidence]
    studies: dict[str, Study] = field(default_factory=dict)
    read: dict[str, Evidence] = field(default_factory=dict)

    def choice(self, evidence: dict[str, Evidence]) -> Choice:
        answer = self.label.answer
        return Choice(
            list(evidence.values()), list(evidence).index(answer) if answer in evidence else None, self.label.weight
        )

    def without_answer(self) -> "Lesson":
        """The row as it would be if its trial were not registered, while its siblings are."""
        kept = [
            {n: dict(each) for n, each in found.items() if n != self.label.answer} for found in (self.quick, self.read)
        ]
        for name, basis in QUICK_LEADS.items():
            add_lead(list(kept[0].values()), basis, name)
        read = {nct_id: each | kept[0][nct_id] for nct_id, each in kept[1].items()}
        add_read_leads(list(read.values()))
        label = replace(self.label, answer=None, weight=_WEIGHT_WITHOUT_ANSWER * self.label.weight)
        return Lesson(label, self.trial, self.pool, kept[0], self.studies, read)


def prepare(matcher: Matcher, labels: Sequence[Label], *, copies: bool = True) -> tuple[list[Lesson], list[Lesson]]:
    """The rows as they are, for scoring; and their masked copies, for training."""
    cases = [case for batch in matcher.cases([label.record for label in labels]) for case in batch]
    plain = [
        Lesson(label, case.record.trial, case.pool, case.evidence()) for label, case in zip(labels, cases, strict=True)
    ]
    return plain, _masked_copies(matcher.registry, plain, cases) if copies else []


def read_shortlists(
    registry: Registry, readers: Readers, lessons: Sequence[Lesson], screen: Callable[[int], Ranker]
) -> None:
    """`screen` gives the ranker for a fold."""
    lexicon = registry.lexicon
    for start in range(0, len(lessons), _ROWS_AT_ONCE):
        batch = lessons[start : start + _ROWS_AT_ONCE]
        lists = [
            shortlist(list(one.quick), screen(one.label.fold).scores(list(one.quick.values())), one.pool)
            for one in batch
        ]
        whole = registry.studies({nct_id for nct_ids in lists for nct_id in nct_ids})
        rows = []
        for lesson, nct_ids in zip(batch, lists, strict=True):
            studies = [(lesson.studies or whole)[nct_id] for nct_id in nct_ids]
            sides = [Side(profile_of_study(study, lexicon), study) for study in studies]
            rows.append((Side(profile_of_trial(lesson.trial, lexicon), lesson.trial), sides))
        for lesson, nct_ids, close in zip(batch, lists, close_evidence(readers, rows), strict=True):
            lesson.read = {nct_id: lesson.quick[nct_id] | more for nct_id, more in zip(nct_ids, close, strict=True)}


def _promise(evidence: Evidence) -> float:
    return sum(
        evidence.get(name, 0) for name in ("title_cosine", "record_words_found", "identifier_shared", "name_shared")
    )


def _masked_copies(registry: Registry, plain: list[Lesson], cases: list[Case]) -> list[Lesson]:
    rivals = [sorted(one.quick, key=lambda n, one=one: -_promise(one.quick[n]))[:_RIVALS_LEARNT_FROM] for one in plain]  # type: ignore[misc]
    for lesson, nct_ids in zip(plain, rivals, strict=True):
        if lesson.label.answer in lesson.quick and lesson.label.answer not in nct_ids:
            nct_ids[-1] = lesson.label.answer
    studies = registry.studies({nct_id for nct_ids in rivals for nct_id in nct_ids})
    masks = {}
    for kind in {_kind(lesson) for lesson in plain}:
        rows = [(one.label.answer, ids) for one, ids in zip(plain, rivals, strict=True) if _kind(one) == kind]
        answers = [studies[answer] for answer, ids in rows if answer in ids]
        others = [studies[nct_id] for answer, ids in rows for nct_id in ids[:4] if nct_id != answer]
        masks[kind] = StudyMask(answers or others, others)
    copies = []
    with progress("Hiding fields", len(plain)) as advance:
        for lesson, case, nct_ids in zip(plain, cases, rivals, strict=True):
            chance, label = random.Random(lesson.label.record.fingerprint), lesson.label
            for share in _COPIES:
                masked = {n: masks[_kind(lesson)].apply(studies[n], n == label.answer, chance) for n in sorted(nct_ids)}
                copies.append(_copy(registry, label, case, mask_trial(lesson.trial, share, chance), masked))
            advance(1)
    return copies


def _kind(lesson: Lesson) -> tuple[bool, bool]:
    """Rows from different sources have answers of different completeness, so each kind is evened out by itself."""
    return lesson.label.typical, bool(lesson.trial.sponsor)


def _copy(registry: Registry, label: Label, case: Case, trial: Trial, studies: dict[str, Study]) -> Lesson:
    profile = profile_of_trial(trial, registry.lexicon)
    fresh = {
        n: compare(profile, profile_of_study(study, registry.lexicon), case.shared_by) for n, study in studies.items()
    }
    distant = [
        old._replace(terms_found=old.terms_found & profile.title_weights.keys())
        for n, old in case.comparisons.items()
        if n not in fresh
    ]
    evidence = among_rivals(profile, [*fresh.values(), *distant])
    return Lesson(label, trial, case.pool, dict(zip(fresh, evidence, strict=False)), studies)
