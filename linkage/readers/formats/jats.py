"""JATS, the XML in which PubMed Central and publishers keep a whole article."""

import re
from collections.abc import Iterator

from lxml.etree import XMLSyntaxError
from lxml.etree import _Element as Element

from linkage.errors import InputError
from linkage.readers.formats.elements import ROOT, elements, texts
from linkage.readers.formats.export import HEAD
from linkage.readers.formats.format import Format, Source, Turn
from linkage.readers.formats.whole_paper import Paper, as_rows
from linkage.readers.tables.rows import RawRows
from linkage.text.normalise import one_line

_MARK = re.compile(rf"{ROOT}(?:article|pmc-articleset)[\s>]")
_PLACES = {
    "title": "title-group/article-title",
    "journal": "../journal-meta//journal-title",
    "published": "pub-date/year",
    "pmid": "article-id[@pub-id-type='pmid']",
    "doi": "article-id[@pub-id-type='doi']",
    "volume": "volume",
    "issue": "issue",
}
_LINES = ("title", "p", "tr", "custom-meta")


def is_jats(source: Source) -> bool:
    return bool(_MARK.search(source.text[:HEAD]))


def papers_in(source: Source) -> list[Paper]:
    try:
        papers = [_paper(article, source.path.name) for article in elements(source.text, "article")]
    except (ValueError, XMLSyntaxError) as error:
        raise InputError(f"{source.path} is JATS, but damaged or cut short: {str(error).rstrip('.')}.") from error
    if not (papers and all(one.title for one in papers)):
        raise InputError(f"{source.path} is JATS, but has no article with a title.")
    return papers


def _paper(article: Element, file: str) -> Paper:
    if (meta := article.find("front/article-meta")) is None:
        return Paper(file=file)

    def first(path: str) -> str:
        return one_line(next(texts(meta, path), ""))

    authors = (
        ", ".join(text for tag in ("surname", "given-names") for text in texts(name, tag))
        for name in meta.iterfind("contrib-group/contrib[@contrib-type='author']//name")
    )
    abstracts = [one for one in meta.iterfind("abstract") if not one.get("abstract-type")] or meta.findall("abstract")
    abstract = " ".join(_lines(abstracts[:1], after_heading=":"))
    # The headings show each part's start to whatever reads the text. The list of references is left out.
    front = [abstract, *_lines([*abstracts[1:], *meta.xpath("custom-meta-wrap|custom-meta-group|../notes")])]
    back = _lines([*article.xpath("back/*[not(self::ref-list)]|floats-group|floats-wrap"), *meta.xpath("author-notes")])
    lines = ["Abstract", *front, "Introduction", *_lines(article.findall("body")), "Notes", *back]
    return Paper(
        file=file,
        abstract=abstract,
        authors="\n".join(authors),
        pages="-".join(filter(None, map(first, ("fpage", "lpage")))) or first("elocation-id"),
        text="\n".join(filter(None, lines)),
        **{name: first(path) for name, path in _PLACES.items()},
    )


def _lines(parts: list[Element], after_heading: str = "") -> Iterator[str]:
    for element in parts:
        if element.tag not in _LINES:
            yield from _lines(list(element), after_heading)
        elif line := one_line((" " if element.tag in _LINES[2:] else "").join(map(str, element.itertext()))):
            yield line.rstrip(":.") + after_heading if element.tag == "title" else line


def _read(source: Source) -> RawRows | None:
    return as_rows(papers_in(source), "JATS") if is_jats(source) else None


FORMAT = Format(Turn.MARKED_TEXT, _read)
