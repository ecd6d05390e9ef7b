"""Telling a file's format from its content."""

import re

from linkage.records.exports import ctgov, endnote, eu_register, ictrp, nbib, pubmed_xml, ris
from linkage.records.exports.elements import ROOT
from linkage.records.exports.export import HEAD, Export

_EXPORTS = [module.EXPORT for module in (ictrp, pubmed_xml, endnote, ctgov, nbib, eu_register, ris)]
_UNREAD = {
    "an RTF file": r"\A\{\\rtf",
    "a web page": rf"(?i){ROOT}(?:html|table)[\s>]",
    "XML of an unknown kind": r"\A\s*<(?:\?xml|!DOCTYPE|[\w:]{4,}[^<>]*>\s*<\w)",
    "BibTeX": r"(?mi)\A(?:\s*%.*\n)*\s*@[a-z]+\s*\{",
    "EndNote's tagged text (.enw)": r"\A\s*%0 ",
    "the Cochrane Library's plain text": r"\A\s*Record #1 of ",
    "Web of Science's tagged text": r"\A\s*FN .*\nVR ",
    "PubMed's summary or abstract text": r"\A\s*1[.:] [\s\S]*\bPMID: \d",
}


def export_in(text: str) -> Export | None:
    return next((export for export in _EXPORTS if export.recognises(text)), None)


def unread_format(head: str) -> str | None:
    """The name of a format that is known, but not read."""
    return next((name for name, mark in _UNREAD.items() if re.search(mark, head[:HEAD])), None)
