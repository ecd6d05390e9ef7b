"""Hiding fields at random in training.

Lists differ in the columns that they have. And how complete a study is says nothing about whether it is the answer,
though in a sample it may seem to. So each field is hidden until right and wrong candidates have it equally often.
"""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from linkage.documents.document import Document
from linkage.judge.evidence import identity, titles, whole_row
from linkage.judge.evidence.comparison import READ_CLOSELY
from linkage.profiles.reading import profiles_of
from linkage.registries.reader import Registry
from linkage.training.examples import IS_RIVAL_OF_ANSWER, ROW, Example, ExampleTable, weigh

# The fields that are hidden together.
_FIELDS = [
    group.split()
    for group in """short_title other_titles, acronym, identifiers publications, phase, start_date, enrollment,
    sponsor collaborators, conditions keywords, interventions other_names, summary abstract, criteria,
    outcomes""".split(",")
]
# The share of a record's own fields that each copy hides.
_COPIES = (0.0, 0.15, 0.7)
# Companies are bought and renamed, more often than the labelled lists show. This is a share of the above.
_SPONSORS_RENAMED = 0.3
_KEPT_AT_MOST = 0.95
_RIVALS_LEARNT_FROM = 10
_CLOSE_RIVALS = 4
_PROMISING = (
    titles.title_cosine,
    whole_row.row_meaning,
    whole_row.row_explained,
    identity.identifier_shared,
    identity.name_shared,
)
_MASK = "/"
_EMPTY = Document()


class MaskedRegistry:
    """Takes IDs such as "NCT01234560/5", where each bit of the number hides a group of the study's fields."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self.lexicon, self.sharing = registry, registry.lexicon, registry.sharing

    def profiles(self, nct_ids: Collection[str]) -> pl.DataFrame:
        whole = self._registry.profiles([nct_id for nct_id in nct_ids if _MASK not in nct_id])
        masked = self.studies([nct_id for nct_id in nct_ids if _MASK in nct_id])
        profiles = profiles_of(list(masked.values())).with_columns(nct_id=pl.Series(list(masked), dtype=pl.String))
        return pl.concat([whole, profiles.select(whole.columns)])

    def studies(self, nct_ids: Collection[str], fields: Sequence[str] = READ_CLOSELY) -> dict[str, Document]:
        parts = {masked: masked.split(_MASK) for masked in nct_ids}
        whole = self._registry.studies({nct_id for nct_id, _ in parts.values()}, fields)
        return {masked: _hiding(whole[nct_id], int(bits)) for masked, (nct_id, bits) in parts.items()}


def masked_copies(
    plain: ExampleTable, registry: Registry, shares: Sequence[float] = _COPIES, *, and_absent: bool = False
) -> ExampleTable:
    """Only the likeliest rivals are learnt from. The rest are there to be led.

    With `and_absent`, each copy comes again without its answer, and with the same fields of its rivals hidden.
    """
    promise = pl.sum_horizontal(feature.name for feature in _PROMISING)
    table = plain.table.with_columns(place=promise.rank("ordinal", descending=True).over(ROW))
    is_learnt = (table["place"] <= _RIVALS_LEARNT_FROM) | table["is_answer"]
    kept = np.ones((len(table), len(_FIELDS)))
    kept[is_learnt.to_numpy()] = _chances_of_keeping(plain, table.filter(is_learnt), registry)
    examples: list[Example] = []
    candidates = []
    for number, share in enumerate(shares):
        bits = (np.random.default_rng(number).random(kept.shape) > kept) @ (1 << np.arange(len(_FIELDS)))
        masked = pl.concat_str("nct_id", pl.lit(pl.Series(bits)), separator=_MASK)
        candidates.append(
            table.with_columns(ROW + len(examples), nct_id=pl.when(is_learnt).then(masked).otherwise("nct_id"))
        )
        chance = random.Random(number)
        examples += [
            replace(one, record=replace(one.record, document=_thinned(one.record.document, share, chance)))
            for one in plain.examples
        ]
    pairs = pl.concat(candidates)
    if and_absent:
        pairs = pl.concat([pairs, pairs.filter(IS_RIVAL_OF_ANSWER).with_columns(ROW + len(examples))])
        examples += [one.without_answer() for one in examples]
    copies = weigh(examples, pairs, MaskedRegistry(registry))
    return replace(copies, table=copies.table.filter(pl.col("nct_id").str.contains(_MASK)))


def _thinned(document: Document, share: float, chance: random.Random) -> Document:
    if document.sponsor and chance.random() < share * _SPONSORS_RENAMED:
        document = replace(document, sponsor="Another Name")
    return _hiding(document, sum((chance.random() < share) << bit for bit in range(len(_FIELDS))))


def _hiding(document: Document, bits: int) -> Document:
    hidden = [name for bit, group in enumerate(_FIELDS) if bits >> bit & 1 for name in group if _has(document, name)]
    return replace(document, **{name: getattr(_EMPTY, name) for name in hidden})


def _has(document: Document, name: str) -> bool:
    """A document always keeps one title."""
    return bool(getattr(document, name) and (name != "short_title" or document.title))


def _chances_of_keeping(plain: ExampleTable, pairs: pl.DataFrame, registry: Registry) -> np.ndarray:
    """Records from different sources have answers of different completeness, so each kind is evened out by itself."""
    studies = registry.studies(set(pairs["nct_id"]))
    groups = {n: [any(_has(study, name) for name in group) for group in _FIELDS] for n, study in studies.items()}
    has, is_answer = np.array([groups[nct_id] for nct_id in pairs["nct_id"]]), pairs["is_answer"].to_numpy()
    is_close = (pairs["place"] <= _CLOSE_RIVALS).to_numpy() & ~is_answer
    sources = np.array([one.source for one in plain.examples])[pairs["row"]]
    kept = np.empty(has.shape)
    for own in (sources == source for source in np.unique(sources)):
        answers = own & is_answer if (own & is_answer).any() else own & is_close
        shares = np.array([(has[side].sum(0) + 1) / (side.sum() + 1) for side in (own & is_close, answers)])
        kept[own] = (_KEPT_AT_MOST * shares.min(0) / shares)[is_answer[own].astype(int)]
    return kept
