"""Finding the rows that read alike, and asking the judge about each such pair."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

import numpy as np
import polars as pl

from linkage.documents.lexicon import Lexicon
from linkage.groups.member import Member, RowKey, in_order
from linkage.judge.judge import Judge, Judgement
from linkage.profiles.items import Items
from linkage.profiles.reading import profiles_of
from linkage.search.lexical import LexicalSearch
from linkage.search.queries import word_queries
from linkage.text.normalise import fold

_LONGEST_TEXT = 3_000
WORTH_A_LOOK = 0.3
_NEIGHBOURS = 8

Likenesses = dict[tuple[RowKey, RowKey], Judgement]


def compare_rows(members: Sequence[Member], judge: Judge) -> Likenesses:
    """The pairs that are worth a look. Reviews and comments report no trial, so they are compared with nothing."""
    members = in_order(one for one in members if not one.record.review_sign)
    papers = [one for one in members if one.has_byline]
    reports = judge.compare_reports([one.record.document for one in papers], WORTH_A_LOOK) if papers[1:] else ()
    pairs = sorted(set(_neighbours(members, judge.lexicon)))
    places, paired = np.unique(np.array(pairs, int).reshape(-1, 2), return_inverse=True)
    rows = [members[at] for at in places]
    documents = [one.wording for one in rows]
    judged = judge.compare(documents, profiles_of(documents), paired.tolist(), WORTH_A_LOOK) if pairs else ()
    return {
        (among[first].key, among[second].key): likeness
        for among, found in ((papers, reports), (rows, judged))
        for first, second, likeness in found
    }


def _neighbours(members: Sequence[Member], lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    """Each row without a byline, and its nearest by words of either sort. Two linked rows need no comparing."""
    others = [at for at, one in enumerate(members) if not one.has_byline]
    papers = [at for at, one in enumerate(members) if one.has_byline]
    for among, asking in ((others, [at for at in others if not members[at].nct_id]), (papers, others)):
        if among and asking:
            search = LexicalSearch.of_titles(
                _title_stems([members[at] for at in among]).map(lexicon.term_of_stem), lexicon
            )
            # Rows with one title ask one question, and each asking reads them all.
            nearest = cache(lambda weights, search=search: search.search(dict(weights), _NEIGHBOURS))
            for at in asking:
                hits = (among[hit] for hit in nearest(frozenset(word_queries(members[at].wording, lexicon)[0].items())))
                yield from ((min(at, hit), max(at, hit)) for hit in hits if hit != at)


def lexicon_of(members: Sequence[Member]) -> Lexicon:
    """With no registry, the rows alone say how rare a word is. Copies of one title make its words no commoner."""
    rows = list({one.order[0]: one for one in in_order(members)}.values())
    listed = (" ; ".join(one.record.document.interventions + one.record.document.conditions) for one in rows)
    terms = (_title_stems(rows) | _stems(listed)).sets()
    return Lexicon(len(terms), Counter(Items.of(terms).values.to_list()), {}, {}, {})


def _title_stems(members: Sequence[Member]) -> Items:
    return _stems(" ; ".join((*one.record.document.titles, one.record.document.acronym)) for one in members)


def _stems(texts: Iterable[str]) -> Items:
    return Items.of(pl.Series([text[:_LONGEST_TEXT] for text in texts], dtype=pl.String)).map(fold).stems()
