"""EndNote's XML."""

from collections.abc import Iterable
from itertools import chain

from lxml.etree import _Element as Element

from linkage.readers.formats.elements import ROOT, elements, leaves, texts
from linkage.readers.formats.export import Export, pubmed_numbers


def _values(record: Element, place: str) -> Iterable[str]:
    if place != "PMID":
        return texts(record, place)
    databases = chain(texts(record, "remote-database-provider"), texts(record, "remote-database-name"))
    return pubmed_numbers(texts(record, "accession-num"), databases, texts(record, "urls/related-urls/url"))


FORMAT = Export(
    name="EndNote XML",
    mark=ROOT + r"xml>\s*<records",
    entries=lambda text: elements(text, "record"),
    originals=lambda text: (list(leaves(record)) for record in elements(text, "record")),
    values=_values,
    fields={
        "Record ID": "rec-number",
        "Title": "titles/title",
        "Abstract": "abstract",
        "Authors": "contributors/authors/author",
        "Journal": "titles/secondary-title",
        "Published": "dates/year",
        "PMID": "PMID",
        "DOI": "electronic-resource-num",
        "Accession": "accession-num",
        "Index terms": "keywords/keyword",
        "Notes": "notes | research-notes",
        "URL": "urls/related-urls/url | urls/web-urls/url",
        "Volume": "volume",
        "Issue": "number",
        "Pages": "pages",
    },
)
