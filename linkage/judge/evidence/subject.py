"""Evidence from what is tested, in whom, and how."""

import numpy as np

from linkage.documents.facets import FACETS
from linkage.judge.evidence.feature import AGAINST, FOR, feature
from linkage.judge.evidence.pairs import Pairs

_GROUPS = np.array([facet.group for facet in FACETS.values()])
# A pilot is often called so in one title and not in the other.
_OFFSHOOT_WEIGHTS = [0.3 if value == "pilot" else 1.0 for value in FACETS["offshoot"].values]


@feature("treatments", FOR, "Treatments in the record's title that the study has", agrees_from=0.3)
def treatments_shared(pairs: Pairs) -> np.ndarray:
    return pairs.titles.where_titled((pairs.record.title_treatments & pairs.in_study).weight)


@feature("treatments", AGAINST, "Treatments in the record's title that the study lacks")
def treatments_only_in_record(pairs: Pairs) -> np.ndarray:
    return pairs.titles.where_titled((pairs.record.title_treatments - pairs.in_study).weight)


@feature("treatments", AGAINST, "Treatments in the study's titles that the record lacks")
def treatments_only_in_study(pairs: Pairs) -> np.ndarray:
    return pairs.titles.where_titled((pairs.study.title_treatments - pairs.in_record).weight)


@feature("treatments", AGAINST, "Each title has a treatment that the other side lacks")
def treatments_swapped(pairs: Pairs) -> np.ndarray:
    return np.minimum(pairs[treatments_only_in_record], pairs[treatments_only_in_study])


@feature("treatments", FOR, "Share of the record's interventions that the study has", neutral=0.5)
def record_arms_found(pairs: Pairs) -> np.ndarray:
    return pairs.record.listed_treatments.share_in(pairs.study.anywhere)


@feature("treatments", FOR, "Share of the study's interventions that the record has", neutral=0.5)
def study_arms_found(pairs: Pairs) -> np.ndarray:
    return pairs.study.listed_treatments.share_in(pairs.record.anywhere)


@feature("conditions", AGAINST, "Diseases in the record's title that the study lacks")
def diseases_only_in_record(pairs: Pairs) -> np.ndarray:
    return pairs.titles.where_titled((pairs.record.title_diseases - pairs.in_study).weight)


@feature("conditions", AGAINST, "Diseases in the study's titles that the record lacks")
def diseases_only_in_study(pairs: Pairs) -> np.ndarray:
    return pairs.titles.where_titled((pairs.study.title_diseases - pairs.in_record).weight)


@feature("conditions", AGAINST, "Each title has a disease that the other side lacks")
def diseases_swapped(pairs: Pairs) -> np.ndarray:
    return np.minimum(pairs[diseases_only_in_record], pairs[diseases_only_in_study])


@feature("conditions", FOR, "Share of the record's conditions that the study has", neutral=0.6)
def record_conditions_found(pairs: Pairs) -> np.ndarray:
    return pairs.record.listed_diseases.share_in(pairs.study.anywhere)


@feature("conditions", FOR, "Share of the study's conditions that the record has", neutral=0.6)
def study_conditions_found(pairs: Pairs) -> np.ndarray:
    return pairs.study.listed_diseases.share_in(pairs.record.anywhere)


@feature(
    "phase",
    FOR,
    "1 for the same phase, 0 for overlapping ones, -1 for another",
    neutral=0.1,
    agrees_from=1,
    doubt=("another phase", -0.5),
)
def phase_agrees(pairs: Pairs) -> np.ndarray:
    mine, theirs = pairs.record.phases, pairs.study.phases
    return np.select([~(mine.any & theirs.any), mine.dice(theirs) == 1, (mine & theirs).any], [np.nan, 1, 0], -1)


@feature("phase", AGAINST, "The titles name different phases")
def title_phase_differs(pairs: Pairs) -> np.ndarray:
    mine, theirs = pairs.record.title_phases, pairs.study.title_phases
    return np.where(mine.any & theirs.any, mine.dice(theirs) < 1, np.nan)


def _opposed(pairs: Pairs, group: str) -> np.ndarray:
    mine, theirs = (side.facets[:, group == _GROUPS] for side in (pairs.record, pairs.study))
    return np.asarray(((mine > 0) & (theirs > 0) & (mine & theirs == 0)).sum(1))


@feature("contrast", AGAINST, "Opposed words, such as adjuvant and neoadjuvant", doubt=("another population", 1))
def clinical_contrasts(pairs: Pairs) -> np.ndarray:
    return _opposed(pairs, "clinical")


@feature("contrast", AGAINST, "Settings that the record's title names and the study's do not")
def clinical_one_sided(pairs: Pairs) -> np.ndarray:
    return np.asarray(((pairs.record.facets > 0) & (pairs.study.facets == 0))[:, _GROUPS == "clinical"].sum(1))


@feature("contrast", AGAINST, "Opposed designs, such as open-label and double-blind", doubt=("another design", 1))
def design_contrasts(pairs: Pairs) -> np.ndarray:
    return _opposed(pairs, "design")


@feature(
    "contrast",
    AGAINST,
    "Only one is an extension, sub-study, pilot or expanded access",
    doubt=("an extension or sub-study", 1),
)
def offshoot_differs(pairs: Pairs) -> np.ndarray:
    one_sided = (pairs.record.facets ^ pairs.study.facets)[:, _GROUPS == "offshoot"]
    return np.asarray((one_sided >> np.arange(len(_OFFSHOOT_WEIGHTS)) & 1) @ _OFFSHOOT_WEIGHTS)


@feature("contrast", FOR, "Shared less unshared numbers in the titles")
def numbers_agree(pairs: Pairs) -> np.ndarray:
    mine, theirs = pairs.record.title_numbers, pairs.study.title_numbers
    shared, fewest = (mine & theirs).count, np.minimum(mine.count, theirs.count)
    return np.where(fewest > 0, shared - fewest + np.minimum(shared, 3) / 3, np.nan)


@feature("contrast", AGAINST, "Each title has a number that the other lacks")
def numbers_swapped(pairs: Pairs) -> np.ndarray:
    mine, theirs = pairs.record.title_numbers, pairs.study.title_numbers
    return np.where(mine.any & theirs.any, (mine - theirs).any & (theirs - mine).any, np.nan)
