"""Whole rows beside whole studies, for the reranker: the model-written rows, and studies told briefly."""

import random
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from linkage.documents.cards import card_of
from linkage.documents.document import Document
from linkage.models.tuning import Example
from linkage.profiles.reading import profiles_of
from linkage.registries.reader import Registry
from linkage.search.blend import search_documents
from scripts.measuring.benchmark_lists import is_for_testing
from scripts.measuring.written_lists import Part, written_examples, written_rows

_RIVALS_OF_A_WRITTEN_ROW = 3
_SHARE_THINNED = 0.25
_OTHER_TITLE, _IDENTICAL = 80, 96
_FEWEST_WORDS, _MOST_WORDS = 4, 9


def row_examples(registry: Registry, count: int, excluded: Collection[str]) -> list[Example]:
    """`count` studies are told briefly. The judge's written rows are left out, since it reads this model's scores."""
    chance, unused = random.Random(0), {*excluded, *written_rows()["nct_id"]}
    written = [one for one in written_examples(written_rows(Part.VECTORS), registry) if one.answer]
    answers = registry.studies({one.group for one in written})
    told = [(one.record.document, answers[one.group]) for one in written if one.group in answers]
    free = [nct_id for nct_id in registry.nct_ids if nct_id not in unused and not is_for_testing(nct_id)]
    drawn = registry.studies(chance.sample(free, min(len(free), 3 * count)))
    studies = [
        drawn[n] for n in sorted(drawn) if drawn[n].title and fuzz.ratio(drawn[n].title, drawn[n].name) < _OTHER_TITLE
    ]
    briefly = [
        (_in_brief(study, registry, chance), study) for study in chance.sample(studies, min(count, len(studies)))
    ]
    return [
        *_beside_rivals(told, _RIVALS_OF_A_WRITTEN_ROW, registry, chance, hides_brief_title=False),
        *_beside_rivals(briefly, 1, registry, chance, hides_brief_title=True),
    ]


def _in_brief(study: Document, registry: Registry, chance: random.Random) -> Document:
    """Its brief title; or half the time the rarer words of that, beside a treatment or a disease."""
    if chance.random() < 0.5:
        return Document(title=study.name)
    words, lexicon = study.name.split(), registry.lexicon
    worth = {word: max(map(lexicon.rarity, lexicon.terms(word)), default=0) * chance.uniform(0.4, 1) for word in words}
    kept = sorted(worth, key=worth.__getitem__)[-chance.randint(_FEWEST_WORDS, _MOST_WORDS) :]
    conditions, treatments = (some[: chance.randrange(2)] for some in (study.conditions, study.interventions))
    return Document(title=" ".join(w for w in words if w in kept), conditions=conditions, interventions=treatments)


def _beside_rivals(
    told: Sequence[tuple[Document, Document]],
    rivals: int,
    registry: Registry,
    chance: random.Random,
    *,
    hides_brief_title: bool,
) -> Iterator[Example]:
    """Whatever is hidden of the answer is hidden of its rival too, or that would give it away."""
    rows = [row for row, _ in told]
    hits = search_documents(rows, profiles_of(rows), registry) if rows else ()
    near = [
        [hit.nct_id for hit in own if hit.nct_id != one[1].nct_id][:rivals] for own, one in zip(hits, told, strict=True)
    ]
    studies = registry.studies({nct_id for own in near for nct_id in own})
    for (row, answer), own in zip(told, near, strict=True):
        for nct_id in own:
            two = [
                replace(one, short_title="") if hides_brief_title and one.title else one
                for one in (answer, studies[nct_id])
            ]
            if chance.random() < _SHARE_THINNED:
                two = [replace(one, interventions=(), conditions=()) for one in two]
            if fuzz.ratio(*(cards := list(map(card_of, two)))) < _IDENTICAL:
                yield Example([(card_of(row), card) for card in cards], [True, False])
