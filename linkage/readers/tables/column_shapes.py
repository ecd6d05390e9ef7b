"""What each column's values look like, learnt from a file's sound rows."""

import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

_WORD = re.compile(r"[^\W\d_]{2,}")
_RUNS = re.compile(r"(.)\1+")
_CLASSES = [(re.compile(pattern), sign) for pattern, sign in ((r"[^\W\dA-Z]", "a"), ("[A-Z]", "A"), (r"\d", "9"))]
_ROWS_LEARNT_FROM = 2_000
_WORDS_READ = 30
# Words are not independent, so a long text counts as no more than this many.
_WORDS_COUNTED = 5
_WORDS_IN_PROSE = 4


def _shape(text: str) -> str:
    for pattern, sign in _CLASSES:
        text = pattern.sub(sign, text)
    return _RUNS.sub(r"\1", text)


def _opening(cell: str) -> tuple[str, str]:
    return "opens " + _shape(cell[:3]), "first " + re.sub(r"\d+", "9", cell.lower()[:6])


def _outline(cell: str) -> tuple[str, str]:
    return f"length {len(cell).bit_length()}", "shape " + (_shape(cell) if len(cell) < 25 else "long")


def _words(cell: str) -> list[str]:
    return _WORD.findall(cell[: 10 * _WORDS_READ].lower())[:_WORDS_READ]


class ColumnShapes:
    """Scores are log-likelihood ratios, one for each column: above 0, a text is more usual there than elsewhere."""

    def __init__(self, rows: Sequence[Sequence[str]], width: int) -> None:
        rows = rows[:: max(1, len(rows) // _ROWS_LEARNT_FROM)]
        columns = [[row[at] for row in rows] for at in range(width)]
        self._rows, self._width = len(rows), width
        self._traits = [Counter(t for cell in column for t in (*_opening(cell), *_outline(cell))) for column in columns]
        self._words = [Counter(word for cell in column for word in _words(cell)) for column in columns]
        self._word_totals = np.array([words.total() for words in self._words])
        self._scores: dict[str, np.ndarray] = {}
        filled = np.array([sum(bool(cell.strip()) for cell in column) for column in columns])
        self.empty_share = 1 - (filled + 0.1) / (len(rows) + 0.2)
        # A column that no sound row fills may be the very one whose text breaks every row.
        self.is_prose = self._word_totals >= _WORDS_IN_PROSE * filled

    def as_value(self, cell: str) -> np.ndarray:
        if not cell.strip():
            return np.log(self.empty_share / self.empty_share.mean())
        return self.as_opening(cell) + sum(map(self._trait, _outline(cell))) / 2

    def as_opening(self, cell: str) -> np.ndarray:
        return sum(map(self._trait, _opening(cell))) / 2 + self.as_fragment(cell)

    def as_fragment(self, cell: str) -> np.ndarray:
        scores = [self._word(word) for word in _words(cell)]
        return np.sum(scores, 0) * min(1, _WORDS_COUNTED / len(scores)) / 2 if scores else np.zeros(self._width)

    def _trait(self, trait: str) -> np.ndarray:
        if trait not in self._scores:
            counts = np.array([traits[trait] for traits in self._traits])
            self._scores[trait] = _ratio(counts, np.full(self._width, self._rows), prior=1)
        return self._scores[trait]

    def _word(self, word: str) -> np.ndarray:
        if word not in self._scores:
            counts = np.array([words[word] for words in self._words])
            if not counts.any():  # a new word belongs where new words keep coming
                counts = np.array([len(words) for words in self._words])
            self._scores[word] = _ratio(counts, self._word_totals, prior=math.sqrt(self._word_totals.sum()) + 1)
        return self._scores[word]


def _ratio(counts: np.ndarray, totals: np.ndarray, prior: float) -> np.ndarray:
    if not counts.any():
        return np.zeros(len(counts))
    overall = counts.sum() / totals.sum()
    return np.clip(np.log((counts + prior * overall) / (totals + prior) / overall), -6, 6)
