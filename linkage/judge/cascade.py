"""Ranking each record's candidates. Work goes where the doubt is: transformers read only what they could change."""

from collections.abc import Collection, Sequence
from itertools import chain

import numpy as np
import polars as pl
from scipy.special import expit

from linkage.documents.document import Kind
from linkage.judge import hints
from linkage.judge.candidate import Candidate
from linkage.judge.evidence.close_reading import ReadPairs, contradictions, meaning
from linkage.judge.evidence.comparison import Comparison
from linkage.judge.evidence.feature import Feature
from linkage.judge.evidence.table import CLOSE, KINDS, SCORES, evidence_rows, evidence_table
from linkage.judge.evidence.transformers import Transformers
from linkage.judge.id_check import IdCheck
from linkage.judge.model import JudgeModel
from linkage.judge.ranker import Ranker, chance

_MOST_READ = 4
_WORTH_READING = 0.02
_MOST_WITH_EVIDENCE = 10
# Outside this range of the screen's chances, close reading next to never changes a verdict.
_SURELY_NONE, _SURELY_THE_BEST = 0.06, 0.98
SCREENED, SCORE = pl.col("screened"), pl.col("score")
IS_DECLARED = pl.col("declared_as").is_not_null()


def shortlist(table: pl.DataFrame) -> pl.DataFrame:
    """The best two by the screen, any other with a fair chance, the declared study, and the best with a hint."""
    place = SCREENED.rank("ordinal", descending=True).over("row")
    is_likely = (place <= 2) | ((place <= _MOST_READ) & (chance(SCREENED) >= _WORTH_READING))
    hinted = pl.when(hints.SHARES_RARE_CODE | hints.HAS_SAME_TITLE).then(SCREENED)
    is_best_hinted = hinted.rank("ordinal", descending=True).over("row").eq_missing(1)
    return table.filter(is_likely | IS_DECLARED | hints.COULD_BE_PARAPHRASE | is_best_hinted)


def rank(
    comparison: Comparison, model: JudgeModel, transformers: Transformers, rejected: Sequence[Collection[str]]
) -> list[list[Candidate]]:
    """Each record's candidates, the best first. Studies that a person `rejected` leave room on the shortlist."""
    is_rejected = [nct_id in rejected[row] for row, nct_id in comparison.table.select("row", "nct_id").iter_rows()]
    table = comparison.table.with_row_index("pair").with_columns(
        screened=model.screen.scores(comparison.table),
        is_rejected=pl.Series(is_rejected, dtype=pl.Boolean),
        kind=pl.Series([one.kind for one in comparison.documents], dtype=pl.String).gather(comparison.table["row"]),
    )
    listed = pl.concat([shortlist(table), shortlist(table.filter(~pl.col("is_rejected")))]).unique("pair").sort("pair")
    pairs = comparison.with_full_text(listed["pair"].to_numpy(), transformers)
    listed = listed.with_row_index("place").hstack(evidence_table(pairs, [contradictions]))
    missed = pl.lit(pl.Series(expit(model.missed.scores(listed)), dtype=pl.Float64))
    listed = listed.with_columns(missed_chance=missed).with_columns(
        pl.col("missed_chance").get(SCREENED.arg_max()).over("row")
    )
    listed = listed.with_columns(needs_reading=is_doubtful() | pl.col("is_rejected").any().over("row"))
    ranked: list[list[Candidate]] = [[] for _ in comparison.documents]
    for (kind, needs_reading), rows in listed.group_by("kind", "needs_reading"):
        rankers = [model.screen]
        if needs_reading:
            rankers = [model.final, *filter(None, [model.correction] * (kind == Kind.TRIAL))]
            used = {name for ranker in rankers for name in ranker.features}
            rows = _read(rows, pairs, [feature for feature in CLOSE if feature in SCORES or feature.name in used])
        rows = rows.with_columns(score=pl.Series(np.sum([ranker.scores(rows) for ranker in rankers], 0)))
        rows = _read(rows, pairs, [meaning], hints.COULD_BE_PARAPHRASE & hints.has_none_likely(SCORE)).with_columns(
            score=hints.with_hints(SCORE)
        )
        is_shown = (SCORE.rank("ordinal", descending=True).over("row") == 1) | IS_DECLARED
        _add_scored(
            ranked, _read(rows, pairs, SCORES + KINDS, is_shown), pairs, rankers, model.calibrations[kind].id_check
        )
    _add_unscored(ranked, table.join(listed, "pair", "anti"))
    return ranked


def is_doubtful() -> pl.Expr:
    chances = chance(SCREENED)
    is_sure = (chances.max() >= _SURELY_THE_BEST) | (chances.sum() <= _SURELY_NONE)
    is_disputed = (IS_DECLARED & (chances < _SURELY_THE_BEST)) | (
        (pl.col(contradictions.name) > 0) & (chances >= _SURELY_THE_BEST)
    )
    return (~is_sure | is_disputed.any()).over("row")


def _read(
    table: pl.DataFrame, pairs: ReadPairs, features: Sequence[Feature], where: pl.Expr | bool = True
) -> pl.DataFrame:
    """Adds the features that the table lacks, filled `where` that holds."""
    places, features = (
        table.filter(where)["place"],
        [feature for feature in features if feature.name not in table.columns],
    )
    read = places.to_frame().hstack(evidence_table(pairs.only(places.to_numpy()), features).get_columns())
    return table.join(read, "place", "left", maintain_order="left")


def _add_scored(
    ranked: list[list[Candidate]], table: pl.DataFrame, pairs: ReadPairs, rankers: Sequence[Ranker], id_check: IdCheck
) -> None:
    table = table.with_columns(id_score=pl.when(IS_DECLARED).then(pl.Series(id_check.scores(table))))
    table = table.sort(-SCORE, "nct_id")
    columns = table.select(
        "row", "place", "nct_id", "sources", "declared_as", "id_score", "missed_chance", text_score=SCORE
    )
    by_ranker = (ranker.contributions(table) for ranker in rankers)
    for pair, evidence, *added in zip(columns.iter_rows(named=True), evidence_rows(table), *by_ranker, strict=True):
        row, place = pair.pop("row"), pair.pop("place")
        pair |= {"title": pairs.texts[place][1].document.name or None, "contrast": pairs.contrasts[place]}
        contributions = {feature: sum(one.get(feature, 0) for one in added) for feature in chain(*added)}
        ranked[row].append(Candidate(**pair, evidence=evidence, contributions=contributions))


def _add_unscored(ranked: list[list[Candidate]], table: pl.DataFrame) -> None:
    """All keep their place and source, so that the searches can be measured, but only the first few their evidence."""
    table = table.sort("row", -SCREENED, "nct_id")
    room = _MOST_WITH_EVIDENCE - pl.Series([len(found) for found in ranked]).gather(table["row"])
    has_room = table.select(pl.int_range(pl.len()).over("row")).to_series() < room
    evidence = iter(evidence_rows(table.filter(has_room)))
    for row, nct_id, sources, keeps in table.select("row", "nct_id", "sources", has_room.alias("keeps")).iter_rows():
        ranked[row].append(Candidate(nct_id, sources, next(evidence) if keeps else {}))
