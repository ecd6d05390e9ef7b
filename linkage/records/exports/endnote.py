"""EndNote's XML."""

from linkage.records.exports.elements import ROOT, elements, texts
from linkage.records.exports.export import Export

EXPORT = Export(
    name="EndNote XML",
    mark=ROOT + r"xml>\s*<records",
    entries=lambda text: elements(text, "record"),
    values=texts,
    fields={
        "Record ID": "rec-number",
        "Title": "titles/title",
        "Abstract": "abstract",
        "Authors": "contributors/authors/author",
        "Journal": "titles/secondary-title",
        "Published": "dates/year",
        "DOI": "electronic-resource-num",
        "Accession": "accession-num",
        "Notes": "notes | research-notes",
        "URL": "urls/related-urls/url | urls/web-urls/url",
    },
)
