"""The one normaliser for AACT, API and local text."""

import hashlib
import re
import unicodedata
from html import escape
from html.parser import HTMLParser

import ftfy

_BREAKING_TAGS = frozenset("br p li ul ol div tr td title sec h1 h2 h3 h4 h5 h6".split())
# Often left unclosed. Any other name is markup only if the text closes it: "<ULN>" and "<65 years" are not.
_USUAL_TAGS = frozenset("br p li ul ol div hr img b i u em strong sup sub span font".split())
_TAG_OR_BRACKET = re.compile(r"<!--[^<>]*-->|</?([A-Za-z][\w:-]*)(?:\s+[\w:-]+\s*=[^<>]{0,500})?\s*/?>|[<&]")
_CLOSED_TAG = re.compile(r"</([A-Za-z][\w:-]*)\s*>|<([A-Za-z][\w:-]*)[^<>]{0,500}/>")
_FTFY = ftfy.TextFixerConfig(unescape_html=True, explain=False)
_TYPOGRAPHY = str.maketrans(
    dict.fromkeys("‐‑‒–—―−", "-")
    | dict.fromkeys("\u00a0\u2002\u2003\u2007\u2009\u202f\u3000\t", " ")
    | dict.fromkeys("\u00ad\u200b\u200c\u200d\u200e\u200f\ufeff", "")
)
_GREEK_NAMES = dict(zip("αβγδεκλω", "alpha beta gamma delta epsilon kappa lambda omega".split(), strict=True))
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


class _MarkupText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_data(self, data: str) -> None:
        if self.parts[-1:] == ["^"] and not data[:1].isdigit():  # as in "2nd"
            self.parts.pop()
        self.parts.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag.rpartition(":")[2] == "sup" and self.parts and self.parts[-1][-1:].isdigit():
            self.parts.append("^")  # or a power of ten would become another number
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag.rpartition(":")[2] in _BREAKING_TAGS and self.parts[-1:] != ["\n"]:
            self.parts.append("\n")

    def set_cdata_mode(self, *_: object, **__: object) -> None:
        """Tags inside <title> or <script> are markup like any other."""


def strip_html(text: str) -> str:
    if "<" not in text or ">" not in text:
        return text
    tags = _USUAL_TAGS | {(closed or empty).lower() for closed, empty in _CLOSED_TAG.findall(text)}

    def escaped_unless_markup(found: re.Match[str]) -> str:
        is_markup = found[1].lower() in tags if found[1] else len(found[0]) > 1
        return found[0] if is_markup else escape(found[0])

    parser = _MarkupText()
    parser.feed(_TAG_OR_BRACKET.sub(escaped_unless_markup, text))
    parser.close()
    return "".join(parser.parts)


def plain_typography(text: str) -> str:
    return text.replace("\t", " ") if text.isascii() else text.translate(_TYPOGRAPHY)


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
