"""Hiding fields at random in training.

How complete a registry record is says nothing about whether it is the answer, though in a sample it may seem to.
So each field is hidden until right and wrong candidates have it equally often, and a little more besides.
"""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from linkage.records.record import Trial
from linkage.registry.study import Study

_STUDY_FIELDS: list[dict[str, Any]] = [
    {"acronym": None}, {"identifiers": []}, {"phase": None}, {"start_date": None}, {"enrollment": None},
    {"sponsor": None, "source": None, "collaborators": []}, {"conditions": [], "keywords": []},
    {"interventions": [], "other_names": []}, {"summary": None}, {"criteria": None}, {"outcomes": []},
]  # fmt: skip
_TRIAL_FIELDS: list[dict[str, Any]] = [
    {"identifiers": ()}, {"short_title": ""}, {"acronym": ""}, {"sponsor": ""}, {"phases": ()}, {"start_date": None},
    {"enrollment": None}, {"conditions": "", "keywords": ()}, {"interventions": ""}, {"criteria": "", "summary": ""},
    {"primary_outcomes": "", "secondary_outcomes": ""},
]  # fmt: skip
_KEPT_AT_MOST = 0.95


def mask_trial(trial: Trial, share: float, chance: random.Random) -> Trial:
    """Lists differ in the columns that they have."""
    return replace(
        trial, **{name: empty for group in _TRIAL_FIELDS if chance.random() < share for name, empty in group.items()}
    )


class StudyMask:
    def __init__(self, answers: Sequence[Study], others: Sequence[Study]) -> None:
        def share_with(studies: Sequence[Study], at: int) -> float:
            return (sum(_has(study, at) for study in studies) + 1) / (len(studies) + 1)

        shares = [(share_with(others, at), share_with(answers, at)) for at in range(len(_STUDY_FIELDS) + 1)]
        self._kept = [[_KEPT_AT_MOST * min(both) / both[is_answer] for both in shares] for is_answer in (0, 1)]

    def apply(self, study: Study, is_answer: bool, chance: random.Random) -> Study:
        groups = [*_STUDY_FIELDS, {"brief_title": None} if study.official_title else {}]
        hidden = (group for group, kept in zip(groups, self._kept[is_answer], strict=True) if chance.random() > kept)
        return replace(study, **{name: empty for group in hidden for name, empty in group.items()})


def _has(study: Study, at: int) -> bool:
    if at == len(_STUDY_FIELDS):
        return bool(study.brief_title and study.official_title)
    return any(getattr(study, name) for name in _STUDY_FIELDS[at])
