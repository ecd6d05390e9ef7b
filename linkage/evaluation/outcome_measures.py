"""The single similarity measures of Koroleva et al. (2019)."""

import logging
import re
import shutil
import tempfile
import warnings
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from linkage.text.words import STOP_WORDS, stem

log = logging.getLogger(__name__)

Measure = Callable[[str, str], float]

_GENERAL_WORDS = frozenset("""change changes level levels rate rates score scores number total mean outcome""".split())
_LSA_DIMENSIONS = 200
_LEXICOGRAPHER_FILES = 45


class Resources(NamedTuple):
    wordnet: Path
    vectors: str


def stem_overlap(first: str, second: str) -> float:
    return _overlap(first, second, stem)


def measures(texts: Sequence[str], resources: Resources) -> dict[str, Measure | None]:
    """None stands for a measure whose resource is absent. `texts` are all those that will be compared."""
    wordnet = _load_wordnet(resources.wordnet)
    lemma = cache(lambda word: wordnet.morphy(word) or word)
    return {
        "characters: Levenshtein": lambda a, b: Levenshtein.normalized_similarity(a.lower(), b.lower()),
        "characters: difflib": lambda a, b: SequenceMatcher(None, a.lower(), b.lower()).ratio(),
        "lemmas": (lambda a, b: _overlap(a, b, lemma)) if wordnet else None,
        "stems": stem_overlap,
        **{f"WordNet: {kind}": _by_wordnet(wordnet, kind) if wordnet else None for kind in ("path", "lch", "wup")},
        "vectors: LSA": _by_lsa(texts),
        "vectors: spaCy": _by_word_vectors(resources.vectors),
    }


def _words(text: str) -> list[str]:
    found = [word for word in re.findall(r"[^\W_]+", text.lower()) if word not in STOP_WORDS and not word.isdigit()]
    return [word for word in found if word not in _GENERAL_WORDS] or found


def _overlap(first: str, second: str, reduce: Callable[[str], str]) -> float:
    mine, theirs = ({reduce(word) for word in _words(text)} for text in (first, second))
    return len(mine & theirs) / (min(len(mine), len(theirs)) or 1)


def _load_wordnet(folder: Path) -> Any:
    try:
        import nltk
        from nltk.corpus.reader.wordnet import WordNetCorpusReader
    except ImportError:
        log.warning("The WordNet measures need the extra 'comparison'.")
        return None
    if not (folder / "data.noun").exists():
        log.warning("There is no WordNet at %s.", folder)
        return None

    class Reader(WordNetCorpusReader):
        def map_wn(self, version: str = "wordnet") -> None:
            """Otherwise NLTK looks for a copy of its own, to map other languages onto."""

    # NLTK wants a list of category names that Debian leaves out, and that no measure uses.
    copy = tempfile.TemporaryDirectory()
    shutil.copytree(folder, copy.name, dirs_exist_ok=True)
    Path(copy.name, "lexnames").write_text("".join(f"{at:02} file{at} 0\n" for at in range(_LEXICOGRAPHER_FILES)))
    nltk.data.path.append(copy.name)
    with warnings.catch_warnings(action="ignore"):
        reader = Reader(copy.name, None)
    reader.folder_kept_alive = copy
    return reader


def _by_wordnet(wordnet: Any, kind: str) -> Measure:
    """Each word's best match among the other text's, averaged both ways (Mihalcea et al. 2006)."""
    senses = cache(lambda word: wordnet.synsets(word, "n")[:2])
    entity = senses("entity")[0]
    highest = getattr(entity, f"{kind}_similarity")(entity)

    @cache
    def alike(first: str, second: str) -> float:
        if first == second:
            return 1.0
        found = (getattr(a, f"{kind}_similarity")(b) or 0 for a in senses(first) for b in senses(second))
        return float(max(found, default=0) / highest)

    def measure(first: str, second: str) -> float:
        table = np.array([[alike(*sorted((a, b))) for b in _words(second)] for a in _words(first)])
        return float(table.max(0).mean() + table.max(1).mean()) / 2 if table.size else 0.0

    return measure


def _by_lsa(texts: Sequence[str]) -> Measure:
    distinct = sorted(set(texts))
    counts = TfidfVectorizer(analyzer=_words).fit_transform(distinct)
    vectors = normalize(TruncatedSVD(min(_LSA_DIMENSIONS, min(counts.shape) - 1), random_state=0).fit_transform(counts))
    vector_of = dict(zip(distinct, vectors, strict=True))
    return lambda first, second: float(vector_of[first] @ vector_of[second])


def _by_word_vectors(model: str) -> Measure | None:
    try:
        import spacy

        language = spacy.load(
            model, exclude=["tok2vec", "tagger", "parser", "ner", "lemmatizer", "senter", "attribute_ruler"]
        )
    except (ImportError, OSError):
        log.warning("Word vectors need the extra 'comparison' and the spaCy model %s.", model)
        return None
    vector = cache(lambda text: normalize(language.make_doc(text).vector[None])[0])
    return lambda first, second: float(vector(first) @ vector(second))
