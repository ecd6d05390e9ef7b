"""Teaching the reranker from the registry itself.

A study's brief and official titles are a true pair. Its nearest neighbours' titles make hard false ones.
"""

import random
from collections.abc import Collection
from pathlib import Path

from rapidfuzz import fuzz

from linkage.candidates.lexical import LexicalSearch
from linkage.errors import InputError
from linkage.models.tuning import Example, fine_tune, save_adapter
from linkage.progress import progress
from linkage.registry.reader import Registry

_RIVALS = 2
_NEIGHBOURS = 12
# Titles this alike teach nothing as a true pair, and as a false one may be the same trial registered twice.
_NEARLY_IDENTICAL = 92
# A study that plain word search already tells from its neighbours is kept only this often.
_SHARE_OF_EASY = 0.25


def train_reranker(
    registry: Registry, base: str, output: Path, *, studies: int, excluded: Collection[str], device: str
) -> int:
    """Returns the number of studies that were learnt from."""
    examples = title_examples(registry, studies, excluded)
    if not examples:
        raise InputError("The registry has no studies with two different titles and enough neighbours to learn from.")
    save_adapter(fine_tune(base, examples, device=device), base, output)
    return len(examples)


def title_examples(registry: Registry, count: int, excluded: Collection[str]) -> list[Example]:
    chance, lexicon = random.Random(0), registry.lexicon
    stored = registry.query("SELECT nct_id, titles FROM profiles WHERE len(titles) > 0 ORDER BY 1").to_pylist()
    titles = {row["nct_id"]: row["titles"] for row in stored if row["nct_id"] not in excluded}
    usable = [nct_id for nct_id, two in titles.items() if len(two) == 2 and fuzz.ratio(*two) < _NEARLY_IDENTICAL]
    search = LexicalSearch(registry, lexicon.studies_with)
    examples: list[Example] = []
    with progress("Finding neighbours", count) as advance:
        for nct_id in chance.sample(usable, len(usable)):
            side = int(chance.random() < 0.35)
            query, answer = titles[nct_id][side], titles[nct_id][1 - side]
            terms = dict.fromkeys(lexicon.terms(query), 1.0)
            # Rivals' titles are of the answer's kind, or their style would give them away.
            near = [titles[other][side - 1] for other in search.search(terms, _NEIGHBOURS) if other in titles]
            rivals = [t for t in dict.fromkeys(near) if max(fuzz.ratio(t, query), fuzz.ratio(t, answer)) < 97][:_RIVALS]
            shared = [sum(map(lexicon.rarity, terms.keys() & lexicon.terms(title))) for title in (answer, *rivals)]
            if len(rivals) < _RIVALS or (shared[0] > 1.25 * max(shared[1:]) and chance.random() > _SHARE_OF_EASY):
                continue
            examples.append(Example([(query, title) for title in (answer, *rivals)], [True] + [False] * _RIVALS))
            advance(1)
            if len(examples) == count:
                break
    return examples
