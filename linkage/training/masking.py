"""Hiding fields at random in training.

Lists differ in the columns that they have. And how complete a study is says nothing about whether it is the answer,
though in a sample it may seem to. So each field is hidden until right and wrong candidates have it equally often.
"""

import random
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from linkage.evidence import identity, titles
from linkage.profiles.reading import read_profiles
from linkage.records.record import Trial
from linkage.registry.profiling import study_fields
from linkage.registry.reader import Registry
from linkage.registry.study import Study
from linkage.training.examples import ROW, Example, ExampleTable, weigh

_STUDY_FIELDS = [
    group.split()
    for group in """brief_title, acronym, identifiers, phase, start_date, enrollment, sponsor source collaborators,
    conditions keywords, interventions other_names, summary, criteria, outcomes""".split(",")
]
_TRIAL_FIELDS = [
    group.split()
    for group in """identifiers, short_title other_titles, acronym, sponsor, phases, start_date, enrollment,
    conditions keywords, interventions, criteria summary, primary_outcomes secondary_outcomes""".split(",")
]
# The share of a record's own fields that each copy hides.
_COPIES = (0.0, 0.15, 0.7)
# Companies are bought and renamed, more often than the labelled lists show. This is a share of the above.
_SPONSORS_RENAMED = 0.3
_KEPT_AT_MOST = 0.95
_RIVALS_LEARNT_FROM = 12
_CLOSE_RIVALS = 4
_PROMISING = (titles.title_cosine, titles.record_words_found, identity.identifier_shared, identity.name_shared)
_MASK = "/"


class MaskedRegistry:
    """Takes IDs such as "NCT01234560/5", where each bit of the number hides a group of the study's fields."""

    def __init__(self, registry: Registry) -> None:
        self._registry, self.lexicon, self.sharing = registry, registry.lexicon, registry.sharing

    def profiles(self, nct_ids: Collection[str]) -> pl.DataFrame:
        whole = self._registry.profiles([nct_id for nct_id in nct_ids if _MASK not in nct_id])
        masked = self._masked([nct_id for nct_id in nct_ids if _MASK in nct_id])
        return pl.concat(
            [whole, read_profiles(study_fields(masked)).with_columns(masked["nct_id"]).select(whole.columns)]
        )

    def studies(self, nct_ids: Collection[str]) -> dict[str, Study]:
        return {row["nct_id"]: Study(**row) for row in self._masked(nct_ids).iter_rows(named=True)}

    def _masked(self, nct_ids: Collection[str]) -> pl.DataFrame:
        parts = [(masked, *masked.split(_MASK)) for masked in nct_ids]
        wanted = pl.DataFrame(parts, dict.fromkeys(("masked", "nct_id", "bits"), pl.String), orient="row")
        studies = wanted.join(self._registry.study_table(set(wanted["nct_id"])), "nct_id")
        hidden = [
            pl.when((pl.col("bits").cast(pl.Int64) & (1 << bit) > 0) & _has(studies, name))
            .then(pl.col(name).list.head(0) if studies[name].dtype == pl.List else None)
            .otherwise(pl.col(name))
            .alias(name)
            for bit, group in enumerate(_STUDY_FIELDS)
            for name in group
        ]
        return studies.with_columns(*hidden, nct_id="masked").drop("masked", "bits")


def masked_copies(plain: ExampleTable, registry: Registry) -> ExampleTable:
    """Only the likeliest rivals are learnt from. The rest are there to be led."""
    promise = pl.sum_horizontal(kind.name for kind in _PROMISING)
    table = plain.table.with_columns(place=promise.rank("ordinal", descending=True).over(ROW))
    is_learnt = (table["place"] <= _RIVALS_LEARNT_FROM) | table["is_answer"]
    kept = np.ones((len(table), len(_STUDY_FIELDS)))
    kept[is_learnt.to_numpy()] = _chances_of_keeping(plain, table.filter(is_learnt), registry)
    examples: list[Example] = []
    candidates = []
    for number, share in enumerate(_COPIES):
        bits = (np.random.default_rng(number).random(kept.shape) > kept) @ (1 << np.arange(len(_STUDY_FIELDS)))
        masked = pl.concat_str("nct_id", pl.lit(pl.Series(bits)), separator=_MASK)
        candidates.append(
            table.with_columns(ROW + len(examples), nct_id=pl.when(is_learnt).then(masked).otherwise("nct_id"))
        )
        chance = random.Random(number)
        examples += [
            replace(one, record=replace(one.record, trial=_masked_trial(one.record.trial, share, chance)))
            for one in plain.examples
        ]
    copies = weigh(examples, pl.concat(candidates), MaskedRegistry(registry))
    return replace(copies, table=copies.table.filter(pl.col("nct_id").str.contains(_MASK)))


def _masked_trial(trial: Trial, share: float, chance: random.Random) -> Trial:
    empty: dict[str, Any] = vars(Trial())
    if trial.sponsor and chance.random() < share * _SPONSORS_RENAMED:
        trial = replace(trial, sponsor="Another Name")
    return replace(trial, **{name: empty[name] for group in _TRIAL_FIELDS if chance.random() < share for name in group})


def _has(studies: pl.DataFrame, name: str) -> pl.Expr:
    if name == "brief_title":  # a study always keeps one title
        return pl.col(name).is_not_null() & pl.col("official_title").is_not_null()
    return pl.col(name).list.len() > 0 if studies[name].dtype == pl.List else pl.col(name).is_not_null()


def _chances_of_keeping(plain: ExampleTable, pairs: pl.DataFrame, registry: Registry) -> np.ndarray:
    """Records from different sources have answers of different completeness, so each kind is evened out by itself."""
    studies = registry.study_table(set(pairs["nct_id"]))
    studies = pairs.select("nct_id").join(studies, "nct_id", maintain_order="left")
    groups = (pl.any_horizontal(_has(studies, name) for name in group).alias(group[0]) for group in _STUDY_FIELDS)
    has, is_answer = studies.select(groups).to_numpy(), pairs["is_answer"].to_numpy()
    is_close = (pairs["place"] <= _CLOSE_RIVALS).to_numpy() & ~is_answer
    sources = np.array([f"{one.weight} {bool(one.record.trial.sponsor)}" for one in plain.examples])[pairs["row"]]
    kept = np.empty(has.shape)
    for own in (sources == source for source in np.unique(sources)):
        answers = own & is_answer if (own & is_answer).any() else own & is_close
        shares = np.array([(has[side].sum(0) + 1) / (side.sum() + 1) for side in (own & is_close, answers)])
        kept[own] = (_KEPT_AT_MOST * shares.min(0) / shares)[is_answer[own].astype(int)]
    return kept
