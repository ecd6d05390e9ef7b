"""Rows that are no trial of their own: offshoots, which never take their parent's ID, and local projects."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from linkage.documents.record import Record
from linkage.judge.candidate import Candidate
from linkage.judge.evidence.close_reading import local_chance, offshoot_chance
from linkage.judge.evidence.whole_row import title_explained
from linkage.judge.row_kinds import RowKind, shipped_kinds, with_labels
from linkage.links.reasons import in_series

# Chances: from the first a row is not linked unseen, from the second it is named, and from the third it is settled.
_DOUBTED, _NAMED, _SETTLED = 0.3, 0.5, 0.8
# An offshoot's own words count against its parent, so a parent need only be plausible and lead the other studies.
_PARENTS_LEAST_SCORE, _PARENTS_SHARE = -2.0, 0.9
# Some chart reviews are registered, so a person sees one whose study has longer log-odds than this.
_PLAIN_FIT = 1.0
_NEARLY_ALL = 0.9


class Reading(NamedTuple):
    """`kind` is empty where the row may well be a trial."""

    kind: str
    parent_nct_id: str | None
    is_settled: bool
    reason: str


def other_than_a_trial(record: Record, study: Candidate, candidates: Sequence[Candidate]) -> Reading | None:
    offshoot, local = (study.evidence.get(feature, 0) for feature in (offshoot_chance, local_chance))
    if offshoot + local < _DOUBTED:
        return None
    parent = study.nct_id if _could_be_parent(study, candidates) else None
    kind = RowKind.OFFSHOOT if offshoot >= local else RowKind.LOCAL
    words = [f'"{word}"' for word in shipped_kinds().telling_words(with_labels(record.document), kind)]
    # A bare row with a stray word looks local, though a study fits it. And an offshoot says more than its parent.
    if not words and (offshoot < _DOUBTED or study.evidence.get(title_explained, 0) >= _NEARLY_ALL):
        return None
    is_named = offshoot + local >= _NAMED and bool(words)
    what = (
        "a local project, which nobody registers" if kind == RowKind.LOCAL else f"an offshoot of {parent or 'a trial'}"
    )
    reason = f"The row {'reads as' if is_named else 'may be'} {what}{f': it says {in_series(words)}' if words else ''}."
    return Reading(
        kind if is_named else "",
        parent if is_named and kind == RowKind.OFFSHOOT else None,
        is_named and offshoot + local >= _SETTLED and not (kind == RowKind.LOCAL and (study.score or 0) > _PLAIN_FIT),
        reason,
    )


def _could_be_parent(study: Candidate, candidates: Sequence[Candidate]) -> bool:
    if study.score is None or study.score < _PARENTS_LEAST_SCORE:
        return False
    rivals = [one.score for one in candidates if one.score is not None and one is not study]
    return bool(softmax(np.array([study.score, *rivals]))[0] >= _PARENTS_SHARE)
