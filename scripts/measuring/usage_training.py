"""Learning from a registry which changes of words leave a trial the same.

A study's brief and official titles name one trial. So a word that only one of them has tells little, and two words
that keep standing in one place mean the same.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from itertools import product
from pathlib import Path

from linkage.documents.document import Document
from linkage.documents.lexicon import Lexicon
from linkage.judge.differences.statement import Statement
from linkage.judge.differences.swaps import Swap, gaps, unshared
from linkage.registries.reader import Registry
from linkage.storage.files import write_json
from scripts.measuring.benchmark_lists import is_for_testing

_LONGEST_GAP = 3
_FEWEST_USES = 30
_KEPT_BELOW = 0.5
_WORTH_OF_NAMING = 0.8
# Titles rarely lack these, yet they single out no trial.
_ALWAYS_LOOSE = {"patient", "treatment"}
_TIMES_CHANCE = 12
_OFTEN, _MUCH_OF_ITS_SWAPS = 4, 0.15


def train_usage(registry: Registry, output: Path, excluded: Collection[str]) -> int:
    """Returns the number of studies that were learnt from. Those that minimal pairs are tested on are left out."""
    lexicon, learnt = registry.lexicon, 0
    uses, kept, swapped = Counter[str](), Counter[str](), Counter[frozenset[str]]()
    studies = registry.query(
        "SELECT nct_id, brief_title, official_title FROM studies WHERE brief_title <> official_title"
    )
    for nct_id, *titles in zip(*studies.to_pydict().values(), strict=True):
        if nct_id not in excluded and not is_for_testing(nct_id):
            brief, official = (Statement(Document(title=title), lexicon) for title in titles)
            uses.update(brief.title_terms | official.title_terms)
            kept.update(brief.title_terms & official.title_terms)
            swapped.update(_swapped_terms(brief, official))
            learnt += 1
    loose = {
        term for term, count in uses.items() if count >= _FEWEST_USES and _is_loose(term, kept[term] / count, lexicon)
    }
    write_json(output, {"loose": sorted(loose | _ALWAYS_LOOSE), "synonyms": _synonyms(swapped)}, indent=None)
    return learnt


def _swapped_terms(first: Statement, second: Statement) -> set[frozenset[str]]:
    both = (gaps(a.titles[0], unshared(a.titles[0], b)) for a, b in ((first, second), (second, first)))
    return {
        frozenset(two)
        for swap in map(Swap._make, product(*both))
        if any(swap.shared_edges) and max(len(gap.words) for gap in swap) <= _LONGEST_GAP
        for two in product(swap.mine.terms, swap.theirs.terms)
    }


def _is_loose(term: str, kept_share: float, lexicon: Lexicon) -> bool:
    """An abbreviation is often in one title only, and so are some names of treatments and diseases."""
    naming = lexicon.treatment_share.get(term, 0) + lexicon.disease_share.get(term, 0)
    is_word = term.isalpha() and len(term) > 2 and not lexicon.spelt_out(term)
    return is_word and kept_share + _WORTH_OF_NAMING * naming < _KEPT_BELOW


def _synonyms(swapped: Counter[frozenset[str]]) -> dict[str, list[str]]:
    totals, everything = Counter(term for two in swapped.elements() for term in two), swapped.total()
    found = defaultdict(list)
    for (a, b), count in sorted((sorted(two), count) for two, count in swapped.items() if count > 1):
        is_steady = count >= min(_OFTEN, _MUCH_OF_ITS_SWAPS * min(totals[a], totals[b]))
        if is_steady and count * everything >= _TIMES_CHANCE * totals[a] * totals[b] and (a.isalpha() or b.isalpha()):
            found[a].append(b)
            found[b].append(a)
    return dict(sorted(found.items()))
