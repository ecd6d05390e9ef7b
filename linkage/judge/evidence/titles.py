"""Evidence from the words of the titles."""

import numpy as np
from rapidfuzz import fuzz, process

from linkage.judge.evidence.feature import AGAINST, EITHER, FOR, feature
from linkage.judge.evidence.pairs import Pairs

_LETTERS_SEARCHED = 200


@feature("title", FOR, "Shared words, weighted by rarity")
def title_cosine(pairs: Pairs) -> np.ndarray:
    return pairs.titles.best(pairs.titles.cosines)


@feature("title", FOR, "Shared runs of four letters")
def title_letters(pairs: Pairs) -> np.ndarray:
    return pairs.titles.best(pairs.titles.mine.letter_runs.dice(pairs.titles.theirs.letter_runs))


@feature("title", FOR, "Agreement letter by letter")
def title_order(pairs: Pairs) -> np.ndarray:
    both = (side.joined_terms.to_list() for side in (pairs.titles.mine, pairs.titles.theirs))
    return pairs.titles.best(process.cpdist(*both, scorer=fuzz.ratio) / 100)


@feature("title", FOR, "One title lies within the other")
def title_within(pairs: Pairs) -> np.ndarray:
    titles = pairs.titles
    both = (
        side.joined_terms[titles.closest].str.head(_LETTERS_SEARCHED).to_list() for side in (titles.mine, titles.theirs)
    )
    return titles.of_closest(process.cpdist(*both, scorer=fuzz.partial_ratio) / 100)


@feature("title", FOR, "Shared pairs of neighbouring words")
def title_word_pairs(pairs: Pairs) -> np.ndarray:
    return pairs.titles.best(pairs.titles.mine.word_pairs.dice(pairs.titles.theirs.word_pairs))


@feature("title", FOR, "Share of the record's title found in the study's titles")
def record_words_in_titles(pairs: Pairs) -> np.ndarray:
    return pairs.titles.of_closest(pairs.titles.mine.terms.share_in(pairs.study.in_titles[pairs.titles.pair]))


@feature("title", FOR, "Share of the record's title found anywhere in the study")
def record_words_found(pairs: Pairs) -> np.ndarray:
    return pairs.titles.best(pairs.titles.mine.terms.share_in(pairs.in_study[pairs.titles.pair]))


@feature("title", FOR, "Share of the study's title found anywhere in the record")
def study_words_found(pairs: Pairs) -> np.ndarray:
    return pairs.titles.best(pairs.titles.theirs.terms.share_in(pairs.in_record[pairs.titles.pair]))


@feature("title", FOR, "Share of both the study's titles found in the record")
def all_study_words_found(pairs: Pairs) -> np.ndarray:
    return pairs.titles.where_titled(pairs.study.title_terms.share_in(pairs.in_record))


@feature("title", FOR, "Total rarity of the shared words")
def shared_weight(pairs: Pairs) -> np.ndarray:
    return pairs.titles.where_titled(pairs.in_study.weight)


@feature("title", FOR, "Rarity of the rarest shared word")
def rarest_shared(pairs: Pairs) -> np.ndarray:
    return pairs.titles.where_titled(pairs.in_study.heaviest)


@feature("title", AGAINST, "Rarity of the rarest word that only the record has")
def rarest_only_in_record(pairs: Pairs) -> np.ndarray:
    return pairs.titles.of_closest((pairs.titles.mine.terms - pairs.in_study[pairs.titles.pair]).heaviest)


@feature("title", AGAINST, "Rarity of the rarest word that only the study has")
def rarest_only_in_study(pairs: Pairs) -> np.ndarray:
    return pairs.titles.of_closest((pairs.titles.theirs.terms - pairs.in_record[pairs.titles.pair]).heaviest)


@feature("title", AGAINST, "Total rarity of the words that only the record has")
def weight_only_in_record(pairs: Pairs) -> np.ndarray:
    return pairs.titles.of_closest((pairs.titles.mine.terms - pairs.in_study[pairs.titles.pair]).weight)


# One side saying more is usual. Each saying something that the other lacks is the mark of a sibling.
@feature("title", AGAINST, "Each title has a rare word that the other side lacks")
def rarest_swapped(pairs: Pairs) -> np.ndarray:
    return np.minimum(pairs[rarest_only_in_record], pairs[rarest_only_in_study])


@feature("title", AGAINST, "Logarithm of the number of words that only one title has")
def words_unshared(pairs: Pairs) -> np.ndarray:
    mine, theirs = pairs.titles.mine.terms, pairs.titles.theirs.terms
    return pairs.titles.of_closest(np.log1p((mine | theirs).count - (mine & theirs).count))


@feature("title", EITHER, "How much the record's title says")
def title_weight(pairs: Pairs) -> np.ndarray:
    return pairs.titles.of_closest(pairs.titles.mine.terms.weight)


@feature("lead", FOR, "Lead over the next best study in shared words")
def cosine_lead(pairs: Pairs) -> np.ndarray:
    return pairs.lead(title_cosine)


@feature("lead", FOR, "Lead over the next best study in shared letters")
def letters_lead(pairs: Pairs) -> np.ndarray:
    return pairs.lead(title_letters)


@feature("lead", FOR, "Lead over the next best study in the record's words found")
def found_lead(pairs: Pairs) -> np.ndarray:
    return pairs.lead(record_words_found)


@feature("lead", FOR, "Lead in shared words over the fifth best study")
def lead_over_fifth(pairs: Pairs) -> np.ndarray:
    return np.nan_to_num(pairs[title_cosine]) - np.nan_to_num(pairs.nth_among_rivals(pairs[title_cosine], 4))


@feature("lead", FOR, "The record's words that this study has and few similar ones do")
def rare_among_rivals(pairs: Pairs) -> np.ndarray:
    return pairs.shared_out(pairs.in_study)


@feature("lead", EITHER, "The study was weighed beside others")
def has_rivals(pairs: Pairs) -> np.ndarray:
    return np.ones(len(pairs))
