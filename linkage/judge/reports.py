"""Whether two papers report one trial. Each is about other findings, so their authors say more than their titles."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

import msgspec
import numpy as np
import polars as pl
from scipy import sparse
from scipy.special import expit

from linkage.documents.citation import authors_in
from linkage.documents.document import Document, Kind
from linkage.documents.people import people_in
from linkage.judge.differences.usage import shipped_usage
from linkage.profiles.items import Items
from linkage.profiles.trial_names import PLACES, THE_TRIAL, could_be_name, name_keys
from linkage.text.abstracts import LONGEST_ABSTRACT, people_counted
from linkage.text.normalise import fold
from linkage.weights import REPORTS_MODEL

_MOST_AUTHORS, _MOST_PAPERS_OF_AN_AUTHOR, _NEIGHBOURS = 12, 300, 10
_ROWS_AT_ONCE = 2_000
# So many imagined papers keep a word's rarity sensible in a short list.
_PRIOR_PAPERS = 30
_FEWEST_WORDS, _FEWEST_PEOPLE = 3, 10
_PLAIN_AUTHOR = re.compile(r"([A-Z][a-z]+),? ([A-Z])(?:[A-Z. -]{0,5}|[a-z]+(?: [A-Z]\.?)*)")
_A_TRIAL = re.compile(r"(?i)randomi|double.blind|trial")
_CAPITALS = re.compile(r"\b[A-Z][A-Za-z]*[A-Z]{2}[\w-]*")
# The value of each feature from which it is named as an agreement.
_AGREES_FROM = {"authors": 1, "title": 0.4, "name": 0.5}


@dataclass(frozen=True)
class ReportsModel:
    """Logistic."""

    weights: dict[str, float]
    intercept: float

    def chances(self, evidence: pl.DataFrame) -> np.ndarray:
        return np.asarray(expit(evidence[list(self.weights)].to_numpy() @ list(self.weights.values()) + self.intercept))


@cache
def shipped_reports() -> ReportsModel:
    return msgspec.json.decode(REPORTS_MODEL.read_bytes(), type=ReportsModel)


def has_byline(document: Document) -> bool:
    return document.kind == Kind.PAPER and bool(document.investigators)


def agreed_in(evidence: dict[str, float]) -> list[str]:
    return [name for name, least in _AGREES_FROM.items() if evidence[name] >= least]


class Reports:
    """Papers with bylines. A word or a name counts for less, the more of them have it."""

    def __init__(self, papers: Sequence[Document]) -> None:
        self._papers = papers
        self._bylines = [_byline(paper.investigators[0]) for paper in papers]
        self._authors = _matrix(self._bylines)
        self._titles = _weighed(_matrix(_stems([paper.title for paper in papers])))
        self._names = _weighed(_matrix(map(_names_in, papers)), is_unit=False)

    def likely_pairs(self) -> np.ndarray:
        """Each paper with those that share most with it, of the ones that share an author or a trial's name."""
        is_telling = self._titles.count_nonzero(1) >= _FEWEST_WORDS
        keys = sparse.diags_array(is_telling.astype(np.float32)) @ sparse.hstack([self._authors, self._names.sign()])
        keys = keys.tocsc()[:, keys.sum(0) <= _MOST_PAPERS_OF_AN_AUTHOR].tocsr()
        found = [np.empty((0, 2), int)]
        for start in range(0, len(self._papers), _ROWS_AT_ONCE):
            shared = (keys[start : start + _ROWS_AT_ONCE] @ keys.T).tocoo()
            first, second = shared.row + start, shared.col
            table = pl.DataFrame({"first": first, "second": second, "shared": shared.data}).filter(first != second)
            table = table.with_columns(title=_dots(self._titles, table["first"].to_numpy(), table["second"].to_numpy()))
            table = table.sort(pl.col("shared") + 3 * pl.col("title"), "second", descending=True)
            found.append(np.sort(table.group_by("first").head(_NEIGHBOURS)["first", "second"].to_numpy(), 1))
        return np.unique(np.concatenate(found), axis=0)

    def evidence(self, pairs: np.ndarray) -> pl.DataFrame:
        first, second = pairs.T
        found = dict([*self._of_authors(first, second), *self._of_words(first, second), *self._of_facts(first, second)])
        return pl.DataFrame(found).cast(pl.Float64)

    def _of_authors(self, first: np.ndarray, second: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        shared, counts = _dots(self._authors, first, second), self._authors.sum(1)
        leads = np.array([byline[0] for byline in self._bylines], object)
        yield "authors", shared
        yield "share_of_authors", shared / np.minimum(counts[first], counts[second])
        yield "first_author", leads[first] == leads[second]

    def _of_words(self, first: np.ndarray, second: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        yield "title", _dots(self._titles, first, second)
        yield "name", (name := np.minimum(_dots(self._names.power(2), first, second), 1))
        has_name = np.array([bool(_own_names(paper)) for paper in self._papers], bool)
        yield "other_names", has_name[first] & has_name[second] & (name == 0)
        says_trial = np.array([bool(_A_TRIAL.search(paper.title)) for paper in self._papers], bool)
        yield "says_trial", says_trial[first] | says_trial[second]

    def _of_facts(self, first: np.ndarray, second: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
        years = np.array([paper.published or np.nan for paper in self._papers], float)
        yield "years_apart", np.log1p(np.nan_to_num(np.abs(years[first] - years[second]), nan=2))
        paired = {*first.tolist(), *second.tolist()}
        texts = [paper.abstract[:LONGEST_ABSTRACT] * (at in paired) for at, paper in enumerate(self._papers)]
        sizes = _matrix([[size for size in people_counted(text) if size >= _FEWEST_PEOPLE] for text in texts])
        has_size = sizes.sum(1) > 0
        yield "other_sizes", has_size[first] & has_size[second] & (_dots(sizes, first, second) == 0)


def _byline(cell: str) -> list[str]:
    """Each author's surname and first initial. The last author of a long list is kept."""
    authors = authors_in(cell)
    return [_author_key(name) for name in (*authors[:-1][: _MOST_AUTHORS - 1], *authors[-1:])] or [cell]


@lru_cache(maxsize=200_000)
def _author_key(name: str) -> str:
    if (plain := _PLAIN_AUTHOR.fullmatch(name)) and ("," in name or name[-1] in ".ABCDEFGHIJKLMNOPQRSTUVWXYZ"):
        return f"{plain[1]} {plain[2]}".lower()
    person = next(iter(people_in(name)), None)
    return f"{max(sorted(person.surnames), key=len)} {''.join(person.given)[:1]}" if person else fold(name)


def _own_names(paper: Document) -> list[str]:
    named = (
        (name for place in PLACES[1:] for name in place.findall(paper.title)) if _CAPITALS.search(paper.title) else ()
    )
    return [key for name in named if could_be_name(name) for key in name_keys(name)]


def _names_in(paper: Document) -> list[str]:
    capitals = [] if paper.title.isupper() else filter(could_be_name, _CAPITALS.findall(paper.title))
    called = filter(could_be_name, THE_TRIAL.findall(paper.abstract[:LONGEST_ABSTRACT]))
    return _own_names(paper) + [key for name in (*capitals, *called, paper.acronym) for key in name_keys(name)]


def _stems(texts: Sequence[str]) -> list[list[str]]:
    stemmed = Items.of(pl.Series(texts, dtype=pl.String)).map(fold).stems()
    return list(stemmed.where(~pl.col("item").is_in(list(shipped_usage().loose))).sets().to_list())


def _matrix(rows: Iterable[Iterable[object]]) -> sparse.csr_array:
    """A one for each thing that a row has."""
    columns: dict[object, int] = {}
    places = [sorted({columns.setdefault(thing, len(columns)) for thing in row}) for row in rows]
    flat, ends = [place for row in places for place in row], np.cumsum([0, *map(len, places)])
    return sparse.csr_array((np.ones(len(flat), np.float32), flat, ends), (len(places), max(1, len(columns))))


def _weighed(matrix: sparse.csr_array, *, is_unit: bool = True) -> sparse.csr_array:
    """By rarity, where 1 is a thing that only two papers have."""
    papers = matrix.shape[0] + _PRIOR_PAPERS
    weighed = matrix @ sparse.diags_array(np.log(papers / np.maximum(2, matrix.sum(0))) / np.log(papers / 2))
    lengths = np.sqrt(weighed.power(2).sum(1)).clip(1e-6) if is_unit else np.ones(matrix.shape[0])
    return sparse.csr_array(sparse.diags_array(1 / lengths) @ weighed)


def _dots(matrix: sparse.csr_array, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(matrix[first].multiply(matrix[second]).sum(1)).ravel()
