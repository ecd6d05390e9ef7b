"""A record beside a study, with the words that differ marked and their criteria and outcomes aligned."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from linkage.evidence.criteria import criteria_items, item_cosines
from linkage.outcomes.audit import overlaps
from linkage.outcomes.items import outcomes_of_study, outcomes_of_trial
from linkage.profiles.lexicon import Lexicon
from linkage.ranking.candidate import Candidate
from linkage.records.record import Record
from linkage.registry.study import Study
from linkage.text.boilerplate import without_form_labels
from linkage.verdicts.reasons import agreements, differences_in_words, doubts, weight_by_group

# Text, and whether the other side lacks it. The page never receives markup.
Marked = list[tuple[str, bool]]

_PHRASES = re.compile(r"((?i:phase [\w/]+|in treating patients|radiation therapy|with or without)|[\w-]+)")
_ALIGNED_FROM = 0.25
_MOST_ALIGNED = 40
_LONGEST_FIELD = 400


def summary_of(study: Study) -> dict[str, Any]:
    facts = (study.status, study.phase, study.sponsor, study.start_date and study.start_date.year)
    return {
        "nct_id": study.nct_id,
        "title": study.brief_title or study.official_title or "",
        "facts": " · ".join(str(fact).replace("_", " ") for fact in facts if fact and fact != "NA"),
    }


def side_by_side(record: Record, candidate: Candidate, study: Study, lexicon: Lexicon) -> dict[str, Any]:
    trial = record.trial
    described = [
        ("Title", record.title, study.official_title or study.brief_title),
        ("Short title", trial.short_title, study.brief_title if study.official_title else ""),
        ("Acronym", trial.acronym, study.acronym),
        ("Conditions", _listed(trial.conditions or "; ".join(trial.keywords)), "; ".join(study.conditions)),
        ("Interventions", _listed(trial.interventions), "; ".join(study.interventions)),
    ]
    mine, theirs = ({term for field in described for term in lexicon.terms(field[side] or "")} for side in (1, 2))
    theirs |= {term for other in study.other_names for term in lexicon.terms(other["name"])}
    fields = [
        (name, _mark(a or "", theirs, lexicon), _mark(b or "", mine, lexicon)) for name, a, b in described if a or b
    ]
    facts = [
        ("Sponsor", trial.sponsor, study.sponsor),
        ("Identifiers", ", ".join(trial.identifiers), ", ".join(study.identifiers)),
        ("Phase", "/".join(map(str, trial.phases)), "/".join(re.findall(r"\d", study.phase or ""))),
        ("Start", trial.start_date, study.start_date),
        ("Enrolment", trial.enrollment, study.enrollment),
        ("Investigator", trial.investigator, "; ".join(study.officials)),
        ("Summary", _short(trial.summary), _short(study.summary or "")),
    ]
    fields += [(name, [(str(a or ""), False)], [(str(b or ""), False)]) for name, a, b in facts if a or b]
    return summary_of(study) | {
        "declared": bool(candidate.declared_as),
        "sources": candidate.sources,
        "agrees": agreements(candidate.evidence),
        "differences": [*filter(None, [differences_in_words(candidate)])],
        "doubts": doubts(candidate.evidence),
        "full_title": study.official_title or study.brief_title or "",
        "weights": [(group, weight) for group, weight in weight_by_group(candidate) if abs(weight) >= 0.2][:6],
        "sections": {
            "": fields,
            "Outcomes": _outcomes(record, study, lexicon),
            "Criteria": _criteria(record, study, lexicon),
        },
    }


def rows_side_by_side(first: Record, second: Record, lexicon: Lexicon) -> list[tuple[str, Marked, Marked]]:
    def described(record: Record) -> dict[str, str]:
        trial = record.trial
        titles = {"Title": record.title, "Short title": trial.short_title, "Acronym": trial.acronym}
        return titles | {"Conditions": _listed(trial.conditions), "Interventions": _listed(trial.interventions)}

    def facts(record: Record) -> dict[str, object]:
        trial = record.trial
        return {
            "Registry numbers": ", ".join([*(one.nct_id for one in record.declared), *record.numbers]),
            "Identifiers": ", ".join(trial.identifiers),
            "Sponsor": trial.sponsor,
            "Phase": "/".join(map(str, trial.phases)),
            "Start": trial.start_date,
            "Enrolment": trial.enrollment,
            "People": _short(trial.investigator),
            "Published": trial.published,
            "Primary outcomes": _short(trial.primary_outcomes),
            "Summary": _short(trial.summary),
        }

    a, b, more_a, more_b = described(first), described(second), facts(first), facts(second)
    mine, theirs = (set(lexicon.terms(" ; ".join(side.values()))) for side in (a, b))
    lines = [(name, _mark(a[name], theirs, lexicon), _mark(b[name], mine, lexicon)) for name in a if a[name] or b[name]]
    shown = [name for name in more_a if more_a[name] or more_b[name]]
    return lines + [(n, [(str(more_a[n] or ""), False)], [(str(more_b[n] or ""), False)]) for n in shown]


def _mark(text: str, other: set[str], lexicon: Lexicon) -> Marked:
    """Nothing is marked against a side that says nothing."""
    return [(part, bool(other) and not other.issuperset(lexicon.terms(part))) for part in _PHRASES.split(text) if part]


def _short(text: str) -> str:
    return text if len(text) <= _LONGEST_FIELD else text[:_LONGEST_FIELD] + "…"


def _listed(text: str) -> str:
    parts = (" ".join(part.split()) for part in re.split(r"[;\n|]", without_form_labels(text)))
    return _short("; ".join(dict.fromkeys(filter(None, parts))))


def _criteria(record: Record, study: Study, lexicon: Lexicon) -> list[tuple[str, Marked, Marked]]:
    mine, theirs = (criteria_items(text or "", lexicon) for text in (record.trial.criteria, study.criteria))
    labelled = [
        [("inclusion" if item.is_inclusion else "exclusion", item.text) for item in side] for side in (mine, theirs)
    ]
    return _aligned(labelled[0], labelled[1], item_cosines(mine, theirs), lexicon)


def _outcomes(record: Record, study: Study, lexicon: Lexicon) -> list[tuple[str, Marked, Marked]]:
    mine, theirs = (side[:_MOST_ALIGNED] for side in (outcomes_of_trial(record.trial), outcomes_of_study(study)))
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
                _mark(text, set(lexicon.terms(partner)), lexicon),
                _mark(partner, set(lexicon.terms(text)), lexicon),
            )
        )
    others = [(label, [], [(text, False)]) for at, (label, text) in enumerate(theirs) if at not in used]  # type: ignore[var-annotated]
    return rows + others[:_MOST_ALIGNED]
