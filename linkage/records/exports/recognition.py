"""Telling a file's format from its content."""

import re

from linkage.records.exports import bibtex, ctgov, endnote, eu_register, ictrp, nbib, pubmed_xml, ris, web_of_science
from linkage.records.exports.elements import ROOT
from linkage.records.exports.export import HEAD, Export

_EXPORTS = [
    module.EXPORT for module in (ictrp, pubmed_xml, endnote, ctgov, nbib, eu_register, ris, web_of_science, bibtex)
]
_UNREAD = {
    "an RTF file": r"\A\{\\rtf",
    "a web page": rf"(?i){ROOT}(?:html|table)[\s>]",
    "XML of an unknown kind": r"\A\s*<(?:\?xml|!DOCTYPE|[\w:]{4,}[^<>]*>\s*<\w)",
    "EndNote's tagged text (.enw)": r"\A\s*%0 ",
    "the Cochrane Library's plain text": r"\A\s*Record #1 of ",
    "PubMed's summary or abstract text": r"\A\s*1[.:] [\s\S]*\bPMID: \d",
}


def export_in(text: str) -> Export | None:
    return next((export for export in _EXPORTS if export.recognises(text)), None)


def unread_format(head: str) -> str | None:
    """The name of a format that is known, but not read."""
    return next((name for name, mark in _UNREAD.items() if re.search(mark, head[:HEAD])), None)
