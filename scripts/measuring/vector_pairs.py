"""What the word vectors learn from: other words for a study, beside the study."""

import random
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from zipfile import ZipFile

import polars as pl

from linkage.profiles.items import Items
from linkage.profiles.reading import profiles_of
from linkage.profiles.word_vectors import OUTSIDE_TITLE, stem_weights
from linkage.registries.reader import Registry
from linkage.text.glossary import shipped_glossary
from linkage.text.normalise import fold
from linkage.text.shorthand import Phrase, with_lay_words
from linkage.text.words import stems
from scripts.measuring.written_lists import Part, written_examples, written_rows

# Each stem with its weight.
Bag = dict[str, float]

_PROSE = """SELECT nct_id, title_stems, acronym_stems, sponsor_stems, p.conditions || treatments AS listed,
    aliases || p.keywords AS other, summary[:500] AS summary, criteria[:400] AS criteria,
    array_to_string([one.measure FOR one IN outcomes IF one.role = 'primary'][:2], ' ') AS outcomes
FROM profiles p JOIN studies USING (nct_id) WHERE len(title_stems) > 0 ORDER BY nct_id"""
_TEXTS = ("summary", "criteria", "outcomes")
_SHORTENED, _CLIPPED, _FEWEST_KEPT, _MOST_KEPT = 0.6, 0.04, 3, 10
_LONGEST_PHRASE = 5
_MOST_CITED = 4


@dataclass
class Study:
    title_stems: list[str]
    acronym_stems: list[str]
    sponsor_stems: list[str]
    listed: list[str]
    other: list[str]
    summary: list[str]
    criteria: list[str]
    outcomes: list[str]
    cited: list[list[str]] = field(default_factory=list)
    written: list[Bag] = field(default_factory=list)


def bag(in_title: Sequence[str], elsewhere: Sequence[str] = ()) -> Bag:
    return dict.fromkeys(elsewhere, OUTSIDE_TITLE) | dict.fromkeys(in_title, 1.0)


def read_studies(registries: Sequence[Registry], dump: Path, excluded: Collection[str]) -> list[Study]:
    """A later registry's record of a study replaces an earlier one's. `dump` has the titles of their papers."""
    studies: dict[str, Study] = {}
    for registry in registries:
        found = pl.DataFrame(registry.query(_PROSE))
        found = found.with_columns(_stemmed(found[name]).alias(name) for name in _TEXTS)
        studies |= {row.pop("nct_id"): Study(**row) for row in found.iter_rows(named=True)}
    studies = {nct_id: study for nct_id, study in studies.items() if nct_id not in excluded}
    with ZipFile(dump) as files:
        papers = pl.read_csv(files.read("study_references.txt"), separator="|", infer_schema=False)
    papers = papers.filter(pl.col("reference_type") != "BACKGROUND")
    titles = _stemmed(papers["citation"].str.split(". ").list.get(1, null_on_oob=True))
    for nct_id, title in zip(papers["nct_id"], titles.to_list(), strict=True):
        if nct_id in studies and title:
            studies[nct_id].cited.append(title)
    examples = [one for one in written_examples(written_rows(Part.VECTORS), registries[0]) if one.answer in studies]
    weighed = stem_weights(profiles_of([one.record.document for one in examples]))
    for (row,), own in weighed.group_by("row", maintain_order=True):
        studies[examples[row].group].written.append(dict(own.select("item", "weight").rows()))
    return list(studies.values())


def _stemmed(texts: pl.Series) -> pl.Series:
    return Items.of(texts).map(fold).stems().lists()


class Wordings:
    """Each call draws afresh, so that no two passes over the studies are the same."""

    def __init__(self, rarity: dict[str, float]) -> None:
        self._chance, self._rarity = random.Random(0), rarity
        self.short_forms = [(short, long) for short, longs in with_lay_words().by_stems.items() for long in longs]
        self.short_forms += [(tuple(stems(s)), tuple(long.split())) for long, s in shipped_glossary().short_of.items()]
        self._short_of: dict[Phrase, list[Phrase]] = defaultdict(list)
        for short, long in self.short_forms:
            self._short_of[long].append(short)

    def pairs(self, study: Study) -> list[tuple[Bag, Bag]]:
        """One from the study's own text, and one for each time that others have told of it."""
        chance, titles = self._chance, [title.split() for title in study.title_stems]
        rest = study.listed + study.other + study.sponsor_stems
        whole = bag([stem for title in titles for stem in title] + study.acronym_stems, rest)
        chance.shuffle(titles)
        thin = bag(titles[-1], [*study.listed, *study.sponsor_stems] * (chance.random() < 0.7))
        own = [(self._in_shorthand(titles[0], study), thin if len(titles) > 1 else whole)]
        if set(titles[0]) != set(titles[-1]):
            own.append((bag(titles[0], rest * (chance.random() < 0.15)), thin))
        if study.summary:
            start = chance.randrange(max(1, len(study.summary) - 20))
            own.append((bag(study.summary[start : start + chance.randint(10, 30)]), whole))
        if study.outcomes or study.criteria:
            own.append((bag(self._some(study.listed + study.outcomes), study.criteria), whole))
        cited = chance.sample(study.cited, min(_MOST_CITED, len(study.cited)))
        told = [*map(bag, cited), *study.written]
        return [chance.choice(own), *((self._with_gaps(one), whole) for one in told)]

    def _with_gaps(self, words: Bag) -> Bag:
        return {stem: weight for stem, weight in words.items() if self._chance.random() > 0.15} or words

    def _in_shorthand(self, title: list[str], study: Study) -> Bag:
        chance, at = self._chance, 0
        words: list[str] = []
        while at < len(title):
            phrases = (tuple(title[at : at + length]) for length in range(_LONGEST_PHRASE, 0, -1))
            long = next((one for one in phrases if one in self._short_of and chance.random() < _SHORTENED), None)
            is_clipped = chance.random() < _CLIPPED
            words += chance.choice(self._short_of[long]) if long else [title[at][: 4 if is_clipped else None]]
            at += len(long) if long else 1
        words += study.acronym_stems * (chance.random() < 0.3)
        return bag(self._some(words), self._some(study.listed + study.sponsor_stems) if chance.random() < 0.4 else ())

    def _some(self, words: list[str]) -> list[str]:
        """People keep the rarer words."""
        by_worth = sorted(words, key=lambda word: -self._rarity.get(word, 1) * self._chance.uniform(0.3, 1))
        return by_worth[: self._chance.randint(_FEWEST_KEPT, _MOST_KEPT)]
