"""Finding the rows that read alike, and asking the judge about each such pair."""

from collections import Counter
from collections.abc import Sequence
from functools import cache

from linkage.documents.lexicon import Lexicon
from linkage.groups.member import Member, RowKey, in_order
from linkage.judge.judge import Judge, Judgement
from linkage.profiles.items import Items
from linkage.profiles.reading import profiles_of
from linkage.search.lexical import LexicalSearch
from linkage.search.queries import word_queries

WORTH_A_LOOK = 0.3
_NEIGHBOURS = 8

Likenesses = dict[tuple[RowKey, RowKey], Judgement]


def compare_rows(members: Sequence[Member], judge: Judge) -> Likenesses:
    """The pairs that are worth a look. Two rows that are both linked need no comparing."""
    members = in_order(members)
    documents = [one.wording for one in members]
    profiles = profiles_of(documents)
    stemmed = Items.of(profiles["title_stems"]).flat_map(str.split) | Items.of(profiles["acronym_stems"])
    search = LexicalSearch.of_titles(stemmed.map(judge.lexicon.term_of_stem), judge.lexicon)
    # Rows with one title ask one question, and each asking reads them all.
    nearest = cache(lambda weights: search.search(dict(weights), _NEIGHBOURS))
    queries = ((at, word_queries(one.wording, judge.lexicon)[0]) for at, one in enumerate(members) if not one.nct_id)
    hits = ((at, hit) for at, query in queries for hit in nearest(frozenset(query.items())) if hit != at)
    judged = judge.compare(documents, profiles, sorted({(min(two), max(two)) for two in hits}), WORTH_A_LOOK)
    return {(members[first].key, members[second].key): likeness for first, second, likeness in judged}


def lexicon_of(members: Sequence[Member]) -> Lexicon:
    """With no registry, the rows alone say how rare a word is. Copies of one title make its words no commoner."""
    profiles = profiles_of(list({one.order[0]: one.record.document for one in in_order(members)}.values()))
    in_titles = Items.of(profiles["title_stems"]).flat_map(str.split)
    terms = (in_titles | Items.of(profiles["treatments"]) | Items.of(profiles["conditions"])).sets()
    return Lexicon(len(terms), Counter(Items.of(terms).values.to_list()), {}, {}, {})
