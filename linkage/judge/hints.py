"""Single signs that are too rare for trees to learn, yet too strong for a study to go unseen."""

import polars as pl

from linkage.judge.evidence import close_reading, identity, titles

# A chance of about one in four: enough to be shown to a person, and never enough to be linked.
LEAST_SCORE = -1.0
_RAREST = 0.88
_SAME_TITLE = 0.85
_SAME_MEANING = 0.7
_FEW_WORDS = 0.12

SHARES_RARE_CODE = pl.col(identity.code_shared.name) >= _RAREST
HAS_SAME_TITLE = pl.col(titles.title_cosine.name) >= _SAME_TITLE
# It is the nearest in meaning, and words could not have found it. MPNet then reads both titles.
COULD_BE_PARAPHRASE = pl.col("is_nearest") & (pl.col(titles.title_cosine.name) < _FEW_WORDS)
IS_PARAPHRASE = COULD_BE_PARAPHRASE & (pl.col(close_reading.meaning.name) >= _SAME_MEANING)


def has_none_likely(score: pl.Expr) -> pl.Expr:
    return score.max().over("row") < LEAST_SCORE


def with_hints(score: pl.Expr) -> pl.Expr:
    """In a row where no study is likely, a study with a hint and no difference is raised to LEAST_SCORE."""
    has_hint = (SHARES_RARE_CODE | HAS_SAME_TITLE | IS_PARAPHRASE) & (pl.col(close_reading.contradictions.name) == 0)
    is_raised = has_hint.fill_null(False) & has_none_likely(score)
    # Several that are raised keep their order.
    return pl.when(is_raised).then(LEAST_SCORE + score / 100).otherwise(score)
