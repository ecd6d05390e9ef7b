"""The evidence on a candidate, in a few words."""

from collections import defaultdict
from textwrap import shorten

from linkage.judge.candidate import Candidate
from linkage.judge.evidence import local, subject, titles
from linkage.judge.evidence.table import agreements, doubts

_MOST_NAMED = 3
_LONGEST_TITLE = 160
_LEFTOVERS = (subject.treatments_only_in_record, subject.treatments_only_in_study, titles.rarest_swapped)
_TELLING = 0.4


def differences_in_words(candidate: Candidate) -> str:
    if not candidate.differs:
        return ""
    if not candidate.contrast.differences:
        return f"The titles share most words, but the rest may tell two trials apart.{leftovers_in_words(candidate)}"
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
    has_leftovers = any(candidate.evidence.get(feature, 0) >= _TELLING for feature in _LEFTOVERS)
    return f"{sentence}.{leftovers_in_words(candidate) if has_leftovers or rests_on_id or not is_sure else ''}"


def leftovers_in_words(candidate: Candidate) -> str:
    sides = ("the record", candidate.contrast.only_mine), (candidate.nct_id, candidate.contrast.only_theirs)
    quoted = ((side, [f'"{phrase}"' for phrase in phrases]) for side, phrases in sides if phrases)
    return "".join(f" Only {side} says {in_series(phrases)}." for side, phrases in quoted)


def what_it_is(candidate: Candidate) -> str:
    return f'"{shorten(candidate.title, _LONGEST_TITLE, placeholder="...")}"' if candidate.title else "another study"


def weight_by_topic(candidate: Candidate) -> list[tuple[str, float]]:
    """What each kind of evidence added to the log-odds, the weightiest first."""
    totals: defaultdict[str, float] = defaultdict(float)
    for feature, weight in candidate.contributions.items():
        totals[feature.topic] += weight
    return sorted(totals.items(), key=lambda total: -abs(total[1]))


def in_series(items: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(items[:-1]), items[-1])))
