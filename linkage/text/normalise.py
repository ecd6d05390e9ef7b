"""The one normaliser for AACT, API and local text."""

import hashlib
import re
import unicodedata

import ftfy

_BREAK_TAG = re.compile(r"</?(?:br|p|li|ul|ol|div)\s*/?>", re.IGNORECASE)
# Only known formatting tags go: "<12 years and >6 months" is not markup.
_INLINE_TAG = re.compile(r"</?(?:b|i|u|em|strong|sup|sub|span|font)(?:\s+[\w-]+=[^<>]{0,200})?>", re.IGNORECASE)
_FTFY = ftfy.TextFixerConfig(unescape_html=True, explain=False)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000\t", " ")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\ufeff", "")
)
_GREEK_NAMES = {
    "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "ε": "epsilon", "κ": "kappa", "λ": "lambda", "ω": "omega",
}  # fmt: skip
_PLAIN_LETTERS = str.maketrans(
    {letter: f" {name} " for letter, name in _GREEK_NAMES.items()}
    | {"μ": "u", "ø": "o", "æ": "ae", "œ": "oe", "ß": "ss", "ł": "l", "≥": ">=", "≤": "<="}
)
_MARKS = re.compile(r"[®™©\"]|\((?:r|tm)\)", re.IGNORECASE)
_ACCENTS = re.compile("[\u0300-\u036f]")


def repair_encoding(text: str) -> str:
    """Undo mojibake and HTML entities."""
    if text.isascii() and "&" not in text and text.replace("\n", "").isprintable():
        return text
    return ftfy.fix_text(text, _FTFY)


def strip_html(text: str) -> str:
    return _INLINE_TAG.sub("", _BREAK_TAG.sub("\n", text)) if "<" in text else text


def plain_typography(text: str) -> str:
    return text.translate(_TYPOGRAPHY)


def clean(text: str) -> str:
    """Text as its author meant it, spelt as typed. Line breaks stay."""
    return plain_typography(strip_html(repair_encoding(text))).strip()


def one_line(text: str) -> str:
    return " ".join(text.split())


def fold(text: str) -> str:
    """Clean text in the form that is compared: lower case, one line, without accents or quotes (AACT drops them)."""
    text = _MARKS.sub("", text)
    if not text.isascii():
        text = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).lower().translate(_PLAIN_LETTERS))
    return one_line(text.lower())


def digest(*parts: object) -> str:
    """A short hash that is the same in every process."""
    return hashlib.blake2b("\x1f".join(map(str, parts)).encode(), digest_size=12).hexdigest()


def digest_number(*parts: object) -> int:
    """The same as a non-negative 60-bit integer, for SQLite keys and HNSW labels."""
    return int(digest(*parts)[:15], 16)
