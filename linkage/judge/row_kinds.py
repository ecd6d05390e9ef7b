"""Whether a row is a trial, an offshoot of one or a local project, by the words that a study leaves unexplained."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from itertools import pairwise

import msgspec
import numpy as np
from scipy.special import softmax

from linkage.documents.document import Document
from linkage.judge.differences.statement import Statement
from linkage.profiles.word_vectors import shipped_vectors, unit
from linkage.text.vocabulary import FILLER
from linkage.text.words import stem, stems
from linkage.weights import ROW_KINDS

_WORD, _NAME = re.compile(r"\w+(?:-\d+)?|[:(]"), re.compile(r"[A-Z]{4}|[A-Z]\w*-?\d{3}")
_LABEL = re.compile(r"(?i)^(?=.{0,80}$).*\b(?:sub[ -]?study|ancillary study|chart review|audit)\b")
_LONGEST_TITLE = 1_000
_MOST_QUOTED = 2
_TELLING = 1.0


class RowKind(StrEnum):
    """An offshoot hangs on a trial, as a sub-study does. Nobody registers a local project, such as a chart review."""

    TRIAL = "trial"
    OFFSHOOT = "offshoot"
    LOCAL = "local"


def with_labels(document: Document) -> str:
    """The title, and any other cell that says outright what the row is. Other such cells are too wordy to read."""
    return " ".join([document.title, *filter(_LABEL.search, document.conditions + document.interventions)])


def signs_of(mine: Statement, theirs: Statement) -> tuple[set[str], np.ndarray]:
    """A registered sub-study explains its own row's "sub-study", and then that word is no sign."""
    if (title := with_labels(mine.document)) != mine.document.title:
        mine = Statement(replace(mine.document, title=title), mine.lexicon)
    left = mine.title_terms - theirs.terms
    shared = len(mine.title_terms) - len(left)
    cells = (f"has {name}" for name in ("sponsor", "phase", "identifiers") if getattr(mine.document, name))
    marks = {*cells, f"shares {4 * shared // max(1, len(mine.title_terms))} quarters"}
    marks |= {f"only the row {tag}" for tag in mine.offshoots.keys() - theirs.offshoots.keys()}
    said = *theirs.document.titles, *filter(_LABEL.search, theirs.document.interventions)
    phrases = _phrases(mine.document.title) - {one for text in said for one in _phrases(text)}
    return left | marks | phrases, unit(shipped_vectors().of_terms([left]))[0]


def _phrases(title: str) -> set[str]:
    """Neighbouring words with the little ones kept, and any name as one, since "in the NAME trial" is a sign."""
    tokens = _WORD.findall(title[:_LONGEST_TITLE])
    plain = ("NAME" if _NAME.search(one) and not title.isupper() else stem(one.lower()) for one in tokens)
    return {" ".join(two) for two in pairwise(["<", *plain, ">"])}


@dataclass(frozen=True)
class KindModel:
    """A logistic model. Each list has a weight for each `RowKind`; `of_meaning` has one list for each dimension."""

    intercept: list[float]
    of_signs: dict[str, list[float]]
    of_meaning: list[list[float]]

    def chances(self, signs: Iterable[str], meaning: np.ndarray) -> dict[RowKind, float]:
        weights = [self.intercept, meaning @ self.of_meaning, *filter(None, map(self.of_signs.get, sorted(signs)))]
        return dict(zip(RowKind, softmax(np.sum(weights, axis=0)).tolist(), strict=True))

    def telling_words(self, title: str, kind: RowKind) -> list[str]:
        """Those that speak most for that kind, as they are typed."""
        at = list(RowKind).index(kind)

        def worth(word: str) -> float:
            plain = (one for one in stems(word) if one.isalpha() and one not in FILLER)
            return max((one[at] - one[0] for one in filter(None, map(self.of_signs.get, plain))), default=0)

        typed = list(dict.fromkeys(word.strip("()[],.:;") for word in title.split()))
        best = sorted(typed, key=worth, reverse=True)[:_MOST_QUOTED]
        return [word for word in typed if word in best and worth(word) >= _TELLING]


@cache
def shipped_kinds() -> KindModel:
    return msgspec.json.decode(ROW_KINDS.read_bytes(), type=KindModel)
