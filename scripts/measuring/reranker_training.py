"""Teaching the reranker from the registry itself.

A study's title is true beside its other title, the opening of its summary, or its treatments and conditions. The false
title is a sibling's, a near neighbour's, or its own with one word changed.
"""

import random
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz

from linkage.errors import InputError
from linkage.models.tuning import Example, fine_tune, save_adapter
from linkage.progress import progress
from linkage.registries.reader import Registry
from linkage.search.lexical import LexicalSearch
from linkage.text.normalise import clean, fold
from scripts.measuring.benchmark_lists import is_for_testing
from scripts.measuring.row_examples import row_examples
from scripts.measuring.word_changes import WordChanges, changed

_FROZEN_SHARE = 1 / 3
_NEIGHBOURS, _STUDIES_FOR_EACH_ROW = 12, 6
# Titles this alike teach nothing as a true pair, and as a false one may be the same trial registered twice.
_NEARLY_IDENTICAL, _IDENTICAL = 92, 97
# A study that plain word search already tells from its neighbours is kept only this often.
_SHARE_OF_EASY = 0.55
_SHARE_WITH_CHANGE = 0.25
_SHARE_OFFICIAL_FIRST = 0.35
_WEIGHT_OF_TITLE, _WEIGHT_OF_SUMMARY, _WEIGHT_OF_LISTS = 6.0, 2.0, 0.3
_OPENING = re.compile(r"(?:\S+ ){8,36}?\S+(?=\.(?: |$))")
_LEAST_OF_TITLE_SAID = 0.4


class _Study(NamedTuple):
    titles: list[str]
    sponsor: str | None
    summary: str | None
    treatments: list[str]
    conditions: list[str]


def train_reranker(
    registry: Registry, base: str, output: Path, *, studies: int, excluded: Collection[str], device: str
) -> int:
    """Returns the number of studies that were learnt from."""
    examples = study_examples(registry, studies, excluded)
    if not examples:
        raise InputError("The registry has no studies with two different titles and enough neighbours to learn from.")
    # The rows come among the later half of the titles, so that the model ends fresh on both.
    half = len(examples) // 2
    later = examples[half:] + row_examples(registry, studies // _STUDIES_FOR_EACH_ROW, excluded)
    random.Random(0).shuffle(later)
    save_adapter(fine_tune(base, examples[:half] + later, device=device, frozen_share=_FROZEN_SHARE), base, output)
    return len(examples)


def study_examples(registry: Registry, count: int, excluded: Collection[str]) -> list[Example]:
    """One for each study. Those that minimal pairs are tested on are left out."""
    found = registry.query(
        "SELECT nct_id, titles, sponsor, summary[:400], interventions[:3], s.conditions[:2] "
        "FROM profiles JOIN studies s USING (nct_id) WHERE len(titles) > 0 ORDER BY 1"
    )
    rows = zip(*found.to_pydict().values(), strict=True)
    studies = {n: _Study(*rest) for n, *rest in rows if n not in excluded and not is_for_testing(n)}
    maker, examples = _Maker(studies, registry), []
    with progress("Finding neighbours", count) as advance:
        for nct_id in random.Random(0).sample(list(studies), len(studies)):
            if example := maker.example(studies[nct_id]):
                examples.append(example)
                advance(1)
            if len(examples) == count:
                break
    return examples


class _Maker:
    def __init__(self, studies: dict[str, _Study], registry: Registry) -> None:
        self._studies, self._lexicon, self._chance = studies, registry.lexicon, random.Random(0)
        self._search = LexicalSearch.of_registry(registry, self._lexicon.studies_with)
        self._changes = WordChanges((title for study in studies.values() for title in study.titles), self._lexicon)

    def example(self, study: _Study) -> Example | None:
        side = 0 if self._chance.random() < _SHARE_OFFICIAL_FIRST else -1
        answer, query = study.titles[side], self._query(study, side)
        if not query or not (rival := self._rival(study, query, side)):
            return None
        if self._chance.random() < _SHARE_WITH_CHANGE and (change := self._changes.of(query, answer, self._chance)):
            rival = changed(answer, change)
            # Half the time the made-up trial is the true one, or its oddness would give it away.
            if self._chance.random() < 0.5:
                query, answer, rival = changed(query, change), rival, answer
        elif self._shared(query, answer) > 1.25 * self._shared(query, rival) and self._chance.random() > _SHARE_OF_EASY:
            return None
        return Example([(query, answer), (query, rival)], [True, False])

    def _query(self, study: _Study, side: int) -> str:
        """Other words for the study, which say enough to tell that it is the one with that title."""
        answer, other = study.titles[side], study.titles[-1 - side]
        weights = {other: _WEIGHT_OF_TITLE} if fuzz.ratio(answer, other) < _NEARLY_IDENTICAL else {}
        opening = _OPENING.match(fold(clean(study.summary or "")))
        listed = study.treatments and study.conditions and f"{', '.join(study.treatments)} in {study.conditions[0]}"
        for text, weight in ((opening and opening.group(), _WEIGHT_OF_SUMMARY), (listed, _WEIGHT_OF_LISTS)):
            if text and self._shared(text, answer) >= _LEAST_OF_TITLE_SAID * self._shared(answer, answer):
                weights[fold(text)] = weight
        return self._chance.choices(list(weights), list(weights.values()))[0] if weights else ""

    def _rival(self, study: _Study, query: str, side: int) -> str:
        """A title of the answer's kind, or its style would give it away. The same sponsor's comes first."""
        terms = dict.fromkeys(self._lexicon.studies_with.keys() & self._lexicon.terms(query), 1.0)
        near = [self._studies[n] for n in self._search.search(terms, _NEIGHBOURS) if n in self._studies]
        near.sort(key=lambda other: not study.sponsor or other.sponsor != study.sponsor)
        titles, own = (other.titles[side] for other in near), (query, *study.titles)
        return next((title for title in titles if max(fuzz.ratio(title, text) for text in own) < _IDENTICAL), "")

    def _shared(self, first: str, second: str) -> float:
        terms = self._lexicon.terms
        return sum(map(self._lexicon.rarity, sorted(set(terms(first)) & set(terms(second)))))
