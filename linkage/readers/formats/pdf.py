"""A paper as a PDF. It has no fields, so its title and abstract are told by where they stand."""

import re
from itertools import groupby
from typing import Any

from linkage.errors import InputError
from linkage.readers.formats.format import Format, Source, Turn
from linkage.readers.formats.whole_paper import Paper, as_rows
from linkage.readers.tables.rows import RawRows
from linkage.text.abstracts import LONGEST_ABSTRACT
from linkage.text.identifiers import publication_keys
from linkage.text.normalise import one_line
from linkage.text.sections import Part, sentences_of

_MOST_PAGES = 500
_FEWEST_LETTERS_ON_A_PAGE = 50
_FEWEST_WORDS_IN_A_TITLE = 4
# A line this much shorter than a full one ends its paragraph.
_FULL_LINE = 0.75


def is_pdf(source: Source) -> bool:
    return source.magic == b"%PDF"


def paper_in(source: Source) -> Paper:
    import pypdfium2

    try:
        with pypdfium2.PdfDocument(source.path) as document:
            if len(document) > _MOST_PAGES:
                raise InputError(
                    f"{source.path} has {len(document):,} pages, and the limit for a paper is {_MOST_PAGES}."
                )
            pages = [page.get_textpage().get_text_bounded() for page in document]
            if sum(map(str.isalpha, "".join(pages))) < _FEWEST_LETTERS_ON_A_PAGE * max(1, len(pages)):
                raise InputError(f"{source.path} has no text, as a scan has none. Run it through OCR first.")
            facts, largest = document.get_metadata_dict(), _largest_print(document[0].get_textpage())
    except pypdfium2.PdfiumError as error:
        raise InputError(f"{source.path} cannot be read as a PDF: {error} It may be damaged or locked.") from error
    text, stated = "\n".join(map(_in_paragraphs, pages)), one_line(facts["Title"])
    is_printed = len(stated.split()) >= _FEWEST_WORDS_IN_A_TITLE and _letters(stated) in _letters(" ".join(pages[:2]))
    opening = " ".join(one.text for one in sentences_of(text) if one.part == Part.ABSTRACT)
    dois = [key.removeprefix("DOI:") for key in publication_keys(pages[0]) if key.startswith("DOI:")]
    return Paper(
        file=source.path.name,
        title=stated if is_printed else largest,
        abstract=opening[:LONGEST_ABSTRACT],
        doi=dois[0] if len(dois) == 1 else "",
        text=text,
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def _largest_print(page: Any) -> str:
    """Of the runs of several words in one size. A journal's name may be larger, and is short."""
    letters, height = [], 0
    for at in range(page.count_chars()):
        letter, (_, bottom, _, top) = page.get_text_range(at, 1), page.get_charbox(at, loose=True)
        height = round(top - bottom) if letter.isalpha() else height
        letters.append((height, letter))
    runs = [
        (size, one_line("".join(letter for _, letter in run))) for size, run in groupby(letters, lambda one: one[0])
    ]
    long = [run for run in runs if len(run[1].split()) >= _FEWEST_WORDS_IN_A_TITLE]
    return max(long, key=lambda run: run[0], default=(0, ""))[1][:300]


def _in_paragraphs(page: str) -> str:
    """PDFium marks a hyphen that only breaks a word."""
    lines = [one_line(line) for line in re.sub("[\x02\ufffe]", "", page).splitlines()]
    full = _FULL_LINE * sorted(map(len, lines))[len(lines) // 2] if lines else 0
    return "".join(line + (" " if len(line) >= full else "\n") for line in lines)


def _read(source: Source) -> RawRows | None:
    return as_rows([paper_in(source)], "PDF") if is_pdf(source) else None


FORMAT = Format(Turn.BINARY, _read)
