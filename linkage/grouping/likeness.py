"""Comparing rows with each other, by the search and the evidence that link a row to a study."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.special import expit

from linkage.candidates.lexical import LexicalSearch
from linkage.candidates.queries import word_queries
from linkage.evidence import identity, titles
from linkage.evidence.pairs import Pairs
from linkage.evidence.table import QUICK, evidence_rows, evidence_table
from linkage.grouping.member import Member, Place, in_order, telling_terms
from linkage.profiles.items import Items
from linkage.profiles.lexicon import Lexicon
from linkage.profiles.profile import weigh_profiles
from linkage.progress import in_batches
from linkage.ranking.ranker import Ranker
from linkage.records.profiling import trial_profiles
from linkage.records.record import Trial
from linkage.registry.study import WITHHELD
from linkage.text.words import stems
from linkage.verdicts.reasons import agreements
from linkage.weights import PAIR_MODEL
from linkage.workspace.files import read_json

# Shared numbers are weighed apart, and a lead over other rows would be lost to a third copy of the trial.
KINDS = [k for k in QUICK if k.group != "lead" and k not in (identity.identifier_shared, identity.identifier_quoted)]
WORTH_A_LOOK = 0.3
_NEIGHBOURS = 8
_SHARES_SOME_WORDS = 0.2
_SHARES_MOST_WORDS = 0.6
# In log-odds. Some grants look like protocol numbers, so one can only tip a pair that is likely without it.
_PROTOCOL_NUMBER_WORTH = 1.3
_FEWEST_TELLING_WORDS = 2
_PAIRS_AT_ONCE = 20_000


class Likeness(NamedTuple):
    first: Place
    second: Place
    chance: float
    agreements: list[str]


def compare_rows(members: Sequence[Member], lexicon: Lexicon) -> list[Likeness]:
    """The pairs that are worth a look. Two rows that are both linked need no comparing."""
    members, ranker = in_order(members), Ranker(**read_json(PAIR_MODEL))
    trials = [_comparable(one) for one in members]
    profiles = trial_profiles(trials)
    batch = weigh_profiles(profiles, lexicon, {})
    unlinked = [at for at, one in enumerate(members) if not one.nct_id]
    found, protocols = [], [one.protocols for one in members]
    for some in in_batches("Comparing rows", _neighbours(trials, unlinked, profiles, lexicon), _PAIRS_AT_ONCE):
        pairs = Pairs(batch, batch, *np.array(some).T)
        pairs = pairs.only(np.flatnonzero(pairs[titles.title_cosine] >= _SHARES_SOME_WORDS))
        if not len(pairs):
            continue
        one_way, back = (evidence_table(way, KINDS) for way in (pairs, Pairs(batch, batch, pairs.others, pairs.rows)))
        are_alike = pairs[titles.title_cosine] >= _SHARES_MOST_WORDS
        shares = are_alike & [bool(protocols[a] & protocols[b]) for a, b in zip(pairs.rows, pairs.others, strict=True)]
        chances = expit((ranker.scores(one_way) + ranker.scores(back)) / 2 + _PROTOCOL_NUMBER_WORTH * shares)
        kept = np.flatnonzero(chances >= WORTH_A_LOOK)
        for at, evidence in zip(kept, evidence_rows(one_way[kept]), strict=True):
            places = members[pairs.rows[at]].place, members[pairs.others[at]].place
            agreed = ["title"] * int(are_alike[at]) + ["protocol number"] * int(shares[at]) + agreements(evidence)
            found.append(Likeness(*places, round(float(chances[at]), 4), agreed))
    return found


def lexicon_of(members: Sequence[Member]) -> Lexicon:
    """With no registry, the rows alone say how rare a word is. Copies of one title make its words no commoner."""
    profiles = trial_profiles(list({one.order[0]: one.record.trial for one in in_order(members)}.values()))
    in_titles = Items.of(profiles["title_stems"]).flat_map(str.split).sets()
    treatments, conditions = (profiles[name].to_list() for name in ("treatments", "conditions"))
    rows = [{*a, *b, *c} for a, b, c in zip(in_titles.to_list(), treatments, conditions, strict=True)]
    return Lexicon(len(rows), Counter(term for row in rows for term in row), {}, {}, {})


def _comparable(member: Member) -> Trial:
    """Registry numbers have rules of their own. An abstract would make any short title seem to be found in it."""
    trial = member.record.trial
    is_withheld = any(title.lower().startswith(WITHHELD) for title in trial.titles)
    if is_withheld or len(telling_terms(stems(" ".join(trial.titles)))) < _FEWEST_TELLING_WORDS:
        return Trial()
    others = tuple(key for key in trial.identifiers if key not in member.numbers and key not in member.publications)
    return replace(trial, identifiers=others, is_paper=False)


def _neighbours(
    trials: Sequence[Trial], wanted: Sequence[int], profiles: pl.DataFrame, lexicon: Lexicon
) -> list[tuple[int, int]]:
    stemmed = Items.of(profiles["title_stems"]).flat_map(str.split) | Items.of(profiles["acronym_stems"])
    search = LexicalSearch.of_titles(stemmed.map(lexicon.term_of_stem), lexicon)
    # Rows with one title ask one question, and each asking reads them all.
    nearest = cache(lambda weights: search.search(dict(weights), _NEIGHBOURS))
    hits = ((at, nearest(frozenset(word_queries(trials[at], lexicon)[0].weights.items()))) for at in wanted)
    return sorted({(min(at, hit), max(at, hit)) for at, found in hits for hit in found if hit != at})
