"""A record beside a study, with the words that differ marked and their criteria and outcomes aligned."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from linkage.documents.document import Document
from linkage.documents.lexicon import Lexicon
from linkage.documents.outcome_lists import taken_apart
from linkage.documents.record import Record
from linkage.judge.candidate import Candidate
from linkage.judge.evidence.criteria import criteria_items, item_cosines
from linkage.judge.evidence.table import agreements, doubts
from linkage.links.reasons import differences_in_words, weight_by_topic
from linkage.outcomes.audit import overlaps
from linkage.text.identifiers import squeeze
from linkage.ui.fields import DESCRIBING, fields_beside

# Text, and whether the other side lacks it. The page never receives markup.
Marked = list[tuple[str, bool]]

_PHRASES = re.compile(r"((?i:phase [\w/]+|in treating patients|radiation therapy|with or without)|[\w-]+)")
_ALIGNED_FROM = 0.25
_MOST_ALIGNED = 40


def summary_of(study: Document) -> dict[str, Any]:
    facts = (study.status, study.phase, study.sponsor, study.start_date and study.start_date.year)
    return {
        "nct_id": study.nct_id,
        "title": study.name,
        "facts": " · ".join(str(fact).replace("_", " ") for fact in facts if fact and fact != "NA"),
    }


def as_typed(record: Record) -> Document:
    """With the title and the registry numbers that were set apart for matching."""
    numbers = dict.fromkeys((*(one.nct_id for one in record.declared), *record.numbers))
    others = tuple(key for key in record.document.identifiers if key not in map(squeeze, numbers))
    return replace(record.document, title=record.title, identifiers=(*numbers, *others))


def side_by_side(record: Record, candidate: Candidate, study: Document, lexicon: Lexicon) -> dict[str, Any]:
    return summary_of(study) | {
        "declared": bool(candidate.declared_as),
        "sources": candidate.sources,
        "agrees": agreements(candidate.evidence),
        "differences": [*filter(None, [differences_in_words(candidate)])],
        "doubts": doubts(candidate.evidence),
        "full_title": study.title or study.short_title,
        "weights": [(group, weight) for group, weight in weight_by_topic(candidate) if abs(weight) >= 0.2][:6],
        "sections": {
            "": marked_fields(as_typed(record), study, lexicon),
            "Outcomes": _outcomes(record, study, lexicon),
            "Criteria": _criteria(record, study, lexicon),
        },
    }


def marked_fields(first: Document, second: Document, lexicon: Lexicon) -> list[tuple[str, Marked, Marked]]:
    fields = fields_beside(first, second)
    described = [both for name, *both in fields if name in DESCRIBING]
    mine, theirs = (
        _said(" ; ".join([*(both[side] for both in described), *(o.name for o in one.other_names)]), lexicon)
        for side, one in enumerate((first, second))
    )
    return [
        (name, _mark(a, theirs, lexicon), _mark(b, mine, lexicon))
        if name in DESCRIBING
        else (name, [(a, False)], [(b, False)])
        for name, a, b in fields
    ]


def _said(text: str, lexicon: Lexicon) -> set[str]:
    """Words are marked one at a time, and "MK 3475" has other terms apart than together."""
    return {term for part in (text, *_PHRASES.split(text)) for term in lexicon.terms(part)}


def _mark(text: str, other: set[str], lexicon: Lexicon) -> Marked:
    """Nothing is marked against a side that says nothing."""
    return [(part, bool(other) and not other.issuperset(lexicon.terms(part))) for part in _PHRASES.split(text) if part]


def _criteria(record: Record, study: Document, lexicon: Lexicon) -> list[tuple[str, Marked, Marked]]:
    mine, theirs = (criteria_items(text, lexicon) for text in (record.document.criteria, study.criteria))
    labelled = [
        [("inclusion" if item.is_inclusion else "exclusion", item.text) for item in side] for side in (mine, theirs)
    ]
    return _aligned(labelled[0], labelled[1], item_cosines(mine, theirs), lexicon)


def _outcomes(record: Record, study: Document, lexicon: Lexicon) -> list[tuple[str, Marked, Marked]]:
    mine, theirs = (taken_apart(side.outcomes)[:_MOST_ALIGNED] for side in (record.document, study))
    labelled = [[(listed.role, listed.outcome.text) for listed in side] for side in (mine, theirs)]
    return _aligned(labelled[0], labelled[1], overlaps(mine, theirs), lexicon)


def _aligned(
    mine: Sequence[tuple[str, str]], theirs: Sequence[tuple[str, str]], likeness: np.ndarray, lexicon: Lexicon
) -> list[tuple[str, Marked, Marked]]:
    """Each of the record's items beside the study's closest, then the study's others."""
    rows, used = [], set()
    for (label, text), row in zip(mine[:_MOST_ALIGNED], likeness, strict=False):
        partner = ""
        if row.max(initial=0) >= _ALIGNED_FROM:
            used.add(int(row.argmax()))
            partner = theirs[row.argmax()][1]
        rows.append(
            (
                label,
                _mark(text, _said(partner, lexicon), lexicon),
                _mark(partner, _said(text, lexicon), lexicon),
            )
        )
    others = [(label, [], [(text, False)]) for at, (label, text) in enumerate(theirs) if at not in used]  # type: ignore[var-annotated]
    return rows + others[:_MOST_ALIGNED]
