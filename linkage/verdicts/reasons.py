"""The evidence on a candidate, in a few words."""

from collections import defaultdict
from textwrap import shorten

from linkage.evidence import abstracts, abstracts_read, close_reading, identity, local, subject, titles
from linkage.evidence.kind import Evidence
from linkage.ranking.candidate import READS_DIFFERENTLY, Candidate

_MOST_NAMED = 3
_LONGEST_TITLE = 160
# Each is said only when the evidence itself shows it, whatever weight the model gave it.
_AGREEMENTS = {
    "identifier": (identity.identifier_shared, 0.3),
    "acronym": (identity.name_shared, 0.6),
    "title": (close_reading.title_score, 0.5),
    "abstract": (abstracts_read.summary_cosine, 0.35),
    "criteria": (close_reading.criteria_score, 0.5),
    "outcomes": (close_reading.outcome_score, 0.6),
    "sponsor": (identity.sponsor_agrees, 0.85),
    "treatments": (subject.treatments_shared, 0.3),
    "enrolment": (abstracts.enrollment_quoted, 1.3),
    "phase": (subject.phase_agrees, 1),
}
_LOCAL_AGREEMENTS = {"investigator": local.investigator_agrees, "site": local.site_listed}
_DOUBTS = {
    "another protocol number": (identity.identifier_differs, 1),
    "another acronym": (identity.names_differ, 0.3),
    "another part or sequel": (identity.sequel_differs, 1),
    "another population": (subject.clinical_contrasts, 1),
    "another design": (subject.design_contrasts, 1),
    "an extension or sub-study": (subject.offshoot_differs, 1),
    "start dates years apart": (identity.years_apart, 2),
    "a very different enrolment": (identity.enrollment_apart, 1.1),
}
_LEFTOVERS = (subject.treatments_only_in_record, subject.treatments_only_in_study, titles.rarest_swapped)
_TELLING = 0.4
_SHORTFALLS = {
    "another phase": (subject.phase_agrees, -0.5),
    "another sponsor": (identity.sponsor_agrees, 0.5),
    "a title that reads differently": (close_reading.title_score, READS_DIFFERENTLY),
    "different criteria": (close_reading.criteria_score, 0.2),
}


def agreements(evidence: Evidence, most: int | None = None) -> list[str]:
    """The institution's are never left out, since they may be what settled the row."""
    found = [what for what, (kind, least) in _AGREEMENTS.items() if evidence.get(kind, -1) >= least]
    return found[:most] + [what for what, kind in _LOCAL_AGREEMENTS.items() if evidence.get(kind)]


def doubts(evidence: Evidence) -> list[str]:
    found = [what for what, (kind, least) in _DOUBTS.items() if evidence.get(kind, 0) >= least]
    return found + [what for what, (kind, below) in _SHORTFALLS.items() if evidence.get(kind, 1) < below]


def differences_in_words(candidate: Candidate) -> str:
    if candidate.differs and not candidate.contrast.differences:
        return f"The titles share most words, but read as two trials.{leftovers_in_words(candidate)}"
    return " ".join(one.in_words(candidate.nct_id) for one in candidate.contrast.differences[:_MOST_NAMED])


def in_words(candidate: Candidate, *, is_sure: bool, rests_on_id: bool = False) -> str:
    """A difference comes first. A doubt is said even of a link."""
    agreed, doubted = agreements(candidate.evidence, 4), doubts(candidate.evidence)[:_MOST_NAMED]
    doubted += ["only other sites"] * (not is_sure and candidate.contributions.get(local.site_listed, 0) < 0)
    if candidate.differs:
        rest = [what for what in agreed if what not in ("title", "treatments")]
        return differences_in_words(candidate) + (f" They agree in {in_series(rest)}." if rest else "")
    sentence = f"Agrees in {in_series(agreed)}" if agreed else "Some words agree"
    if doubted:
        sentence += f", {'though' if is_sure else 'but'} the study has {in_series(doubted)}"
    elif not is_sure:
        sentence += ", which is not enough to be sure"
    has_leftovers = any(candidate.evidence.get(kind, 0) >= _TELLING for kind in _LEFTOVERS)
    return f"{sentence}.{leftovers_in_words(candidate) if has_leftovers or rests_on_id or not is_sure else ''}"


def leftovers_in_words(candidate: Candidate) -> str:
    sides = ("the record", candidate.contrast.only_mine), (candidate.nct_id, candidate.contrast.only_theirs)
    quoted = ((side, [f'"{phrase}"' for phrase in phrases]) for side, phrases in sides if phrases)
    return "".join(f" Only {side} says {in_series(phrases)}." for side, phrases in quoted)


def what_it_is(candidate: Candidate) -> str:
    return f'"{shorten(candidate.title, _LONGEST_TITLE, placeholder="...")}"' if candidate.title else "another study"


def weight_by_group(candidate: Candidate) -> list[tuple[str, float]]:
    """What each kind of evidence added to the log-odds, the weightiest first."""
    totals: defaultdict[str, float] = defaultdict(float)
    for kind, weight in candidate.contributions.items():
        totals[kind.group] += weight
    return sorted(totals.items(), key=lambda total: -abs(total[1]))


def in_series(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
