"""Evidence from the whole row: how much of it a study explains, and how many others explain it as well."""

import numpy as np

from linkage.judge.evidence.feature import AGAINST, EITHER, FOR, feature
from linkage.judge.evidence.pairs import Pairs
from linkage.profiles.word_vectors import SCALE

# In rarity, about what one common word is worth.
_AS_WELL = 0.2


@feature("meaning", FOR, "Likeness in meaning of the whole row and the whole study", agrees_from=0.7)
def row_meaning(pairs: Pairs) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->i", pairs.record.vector, pairs.study.vector, dtype=np.int32) / SCALE**2)


@feature("whole row", EITHER, "How much the whole row says")
def row_weight(pairs: Pairs) -> np.ndarray:
    return pairs.record.meant.weight


@feature("whole row", EITHER, "Share of what the row says that is in its title")
def title_share(pairs: Pairs) -> np.ndarray:
    return pairs.record.meant.share_in(pairs.record.title_terms)


@feature("whole row", FOR, "Total rarity of the row's words that the study has")
def row_words_found(pairs: Pairs) -> np.ndarray:
    return pairs.told_in_study.weight


@feature("whole row", FOR, "Rarity of the rarest of the row's words that the study has")
def rarest_in_row_found(pairs: Pairs) -> np.ndarray:
    return pairs.told_in_study.heaviest


@feature("whole row", FOR, "Share of the row that the study explains, in any words")
def row_explained(pairs: Pairs) -> np.ndarray:
    return np.asarray(1 - pairs.unexplained[0].weight / np.maximum(pairs[row_weight], 1e-6))


@feature("whole row", FOR, "Share of the study that the row explains, in any words")
def study_explained(pairs: Pairs) -> np.ndarray:
    return np.asarray(1 - pairs.unexplained[1].weight / np.maximum(pairs.study.meant.weight, 1e-6))


@feature("title", FOR, "Share of the record's title that the study explains, in any words")
def title_explained(pairs: Pairs) -> np.ndarray:
    mine = pairs.titles.mine.terms
    left, whole = ((terms[pairs.titles.pair] & mine).weight for terms in (pairs.unexplained[0], pairs.record.meant))
    return pairs.titles.best(1 - left / np.maximum(whole, 1e-6))


@feature("title", FOR, "Share of the study's title that the row explains, in any words")
def study_title_explained(pairs: Pairs) -> np.ndarray:
    theirs = pairs.titles.theirs.terms
    left, whole = ((terms[pairs.titles.pair] & theirs).weight for terms in (pairs.unexplained[1], pairs.study.meant))
    return pairs.titles.best(1 - left / np.maximum(whole, 1e-6))


@feature("title", AGAINST, "The most telling word of the record's title that nothing in the study explains")
def title_unexplained(pairs: Pairs) -> np.ndarray:
    return -pairs.titles.best(-(pairs.unexplained[0][pairs.titles.pair] & pairs.titles.mine.terms).heaviest)


@feature("title", AGAINST, "The most telling word of the study's title that nothing in the row explains")
def study_title_unexplained(pairs: Pairs) -> np.ndarray:
    return -pairs.titles.best(-(pairs.unexplained[1][pairs.titles.pair] & pairs.titles.theirs.terms).heaviest)


@feature("treatments", AGAINST, "The most telling treatment in the row that nothing in the study explains")
def treatment_unexplained(pairs: Pairs) -> np.ndarray:
    return (pairs.unexplained[0] & (pairs.record.title_treatments | pairs.record.listed_treatments)).heaviest


@feature("treatments", AGAINST, "The most telling treatment of the study's titles that nothing in the row explains")
def study_treatment_unexplained(pairs: Pairs) -> np.ndarray:
    return (pairs.unexplained[1] & pairs.study.title_treatments).heaviest


@feature("sponsor", FOR, "Rarity of the words of the study's sponsor that the row has outside that field")
def sponsor_in_row(pairs: Pairs) -> np.ndarray:
    return (pairs.study.sponsor_terms & pairs.record.told).heaviest


@feature("lead", FOR, "Lead over the next best study in meaning")
def meaning_lead(pairs: Pairs) -> np.ndarray:
    return pairs.lead(row_meaning)


@feature("lead", FOR, "Lead in meaning over the fifth best study")
def meaning_over_fifth(pairs: Pairs) -> np.ndarray:
    return np.asarray(pairs[row_meaning] - pairs.nth_among_rivals(pairs[row_meaning], 4))


@feature("lead", FOR, "Lead over the next best study in the row's words found")
def row_words_lead(pairs: Pairs) -> np.ndarray:
    return pairs.lead(row_words_found)


@feature("lead", FOR, "Lead over the next best study in the share of the row explained")
def explained_lead(pairs: Pairs) -> np.ndarray:
    return pairs.lead(row_explained)


@feature("lead", AGAINST, "How many other studies have as much of the row's words")
def rivals_as_good(pairs: Pairs) -> np.ndarray:
    return pairs.rivals_reaching(pairs[row_words_found], _AS_WELL) if len(pairs) else np.empty(0)


@feature("lead", FOR, "The row's words that this study has and few similar ones do")
def row_rare_among_rivals(pairs: Pairs) -> np.ndarray:
    return pairs.shared_out(pairs.told_in_study)
