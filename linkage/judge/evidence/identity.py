"""Evidence from a trial's names, numbers, sponsor, start and size."""

import numpy as np
from rapidfuzz import fuzz

from linkage.judge.evidence.feature import AGAINST, FOR, feature
from linkage.judge.evidence.pairs import Pairs
from linkage.profiles.reading import FEWEST_INITIALS, INITIALS

_SAME_START_YEARS = 0.125
_UNLIKE = 0.3


@feature("acronym", FOR, "Rarity of the acronym that the study lists, where the row has it", agrees_from=0.6)
def acronym_shared(pairs: Pairs) -> np.ndarray:
    return (pairs.study.acronyms & pairs.record.spellable).heaviest


@feature("name", FOR, "Rarity of a trial's name that both have, in a title or as an acronym", agrees_from=0.6)
def name_shared(pairs: Pairs) -> np.ndarray:
    return ((pairs.record.names & pairs.study.spellable) | (pairs.study.names & pairs.record.spellable)).heaviest


@feature("name", AGAINST, "The record has a name that the study lacks")
def name_only_in_record(pairs: Pairs) -> np.ndarray:
    return np.asarray(pairs.record.names.any & (pairs[name_shared] == 0))


@feature("acronym", AGAINST, "Both list an acronym, and neither has the other's", doubt=("another acronym", 1))
def acronyms_differ(pairs: Pairs) -> np.ndarray:
    return np.asarray(pairs.record.acronyms.any & pairs.study.acronyms.any & (pairs[names_differ] >= _UNLIKE))


@feature("name", AGAINST, "Both have names, and they differ")
def names_differ(pairs: Pairs) -> np.ndarray:
    likeness = pairs.best_likeness(pairs.record.name_list, pairs.study.name_list, fuzz.ratio)
    return np.where(pairs[name_shared] > 0, 0, 1 - np.nan_to_num(likeness, nan=100) / 100)


@feature(
    "name",
    AGAINST,
    "The same name with another number, or another cohort or part",
    doubt=("another part or sequel", 1),
)
def sequel_differs(pairs: Pairs) -> np.ndarray:
    record, study = pairs.record, pairs.study
    other_part = record.parts.any & study.parts.any & ~(record.parts & study.parts).any
    return np.asarray(other_part | ((record.name_series & study.name_series).any & ~(record.names & study.names).any))


@feature("identifier", FOR, "A shared identifier; less, the more studies have it", agrees_from=0.3)
def identifier_shared(pairs: Pairs) -> np.ndarray:
    return ((pairs.record.keys | pairs.record.title_keys) & pairs.study.keys).heaviest


@feature("identifier", FOR, "A number in a title that the other side has too")
def identifier_quoted(pairs: Pairs) -> np.ndarray:
    return ((pairs.record.keys | pairs.record.title_keys) & pairs.study.title_keys).heaviest


@feature("number", FOR, "A number anywhere in the row that the study has, its prefix and zeros apart", agrees_from=0.4)
def number_resembles(pairs: Pairs) -> np.ndarray:
    return (pairs.record.loose_keys & pairs.study.loose_keys).heaviest


@feature("identifier", FOR, "Rarity of a code, such as a drug's, that both titles have")
def code_shared(pairs: Pairs) -> np.ndarray:
    return (pairs.record.title_codes & pairs.study.title_codes).heaviest


@feature("identifier", AGAINST, "Numbers of one series that differ", doubt=("another protocol number", 1))
def identifier_differs(pairs: Pairs) -> np.ndarray:
    none_shared = pairs[identifier_shared] + pairs[identifier_quoted] == 0
    return np.asarray(none_shared & (pairs.record.key_series & pairs.study.key_series).any)


@feature(
    "sponsor",
    FOR,
    "Likeness of the sponsors' names",
    neutral=0.6,
    agrees_from=0.85,
    doubt=("a sponsor of another name", 0.5),
)
def sponsor_agrees(pairs: Pairs) -> np.ndarray:
    def likeness(first: str, second: str) -> float:
        if INITIALS in (first[:1], second[:1]):
            return float(_are_initials_of(first, second) or _are_initials_of(second, first))
        # One telling word in common is most of the evidence: a sponsor's branches differ in all the rest.
        shares_a_word = any(len(word) >= 4 for word in set(first.split()) & set(second.split()))
        return max(fuzz.token_set_ratio(first, second) / 100, 0.85 * shares_a_word)

    return pairs.best_likeness(pairs.record.sponsors, pairs.study.sponsors, likeness)


def _are_initials_of(name: str, initials: str) -> bool:
    """A name may go on after the words that its initials stand for: "Inc.", or "a GSK Company"."""
    return len(name) >= FEWEST_INITIALS and initials.startswith(INITIALS + name)


@feature("start date", AGAINST, "Years between the start dates", neutral=0.6, doubt=("start dates years apart", 2))
def years_apart(pairs: Pairs) -> np.ndarray:
    return np.asarray(np.abs(pairs.record.start_day - pairs.study.start_day) / 365.25)


@feature("start date", FOR, "The start dates are within six weeks")
def same_start(pairs: Pairs) -> np.ndarray:
    return np.where(np.isnan(pairs[years_apart]), np.nan, pairs[years_apart] <= _SAME_START_YEARS)


@feature(
    "enrolment", AGAINST, "Logarithm of the ratio of enrolments", neutral=0.3, doubt=("a very different enrolment", 1.1)
)
def enrollment_apart(pairs: Pairs) -> np.ndarray:
    return np.asarray(np.abs(np.log(pairs.record.enrollment / pairs.study.enrollment)))


@feature("enrolment", FOR, "The enrolments are equal; less, if the number is round")
def same_enrollment(pairs: Pairs) -> np.ndarray:
    worth = np.where(pairs.record.enrollment % 10 == 0, 0.5, 1)
    return np.where(np.isnan(pairs[enrollment_apart]), np.nan, (pairs[enrollment_apart] == 0) * worth)
