"""PubMed's own text format, which it saves as .nbib or .txt."""

from collections.abc import Iterator
from io import StringIO
from typing import Any

from Bio import Medline

from linkage.records.exports.export import Export, tagged_values


def _papers(text: str) -> Iterator[dict[str, Any]]:
    # Biopython ends a record at an empty line, which files that were joined lack.
    for paper in Medline.parse(StringIO(text.replace("\nPMID- ", "\n\nPMID- "))):
        yield paper | {"DOI": [one.removesuffix("[doi]") for one in paper.get("AID", []) if one.endswith("[doi]")]}


EXPORT = Export(
    name="PubMed text (.nbib)",
    mark=r"\A\s*PMID- ",
    entries=_papers,
    values=tagged_values,
    entry_start="^PMID- ",
    fields={
        "PMID": "PMID",
        "Title": "TI",
        "Abstract": "AB",
        "Authors": "FAU | CN",
        "Journal": "JT | BTI",
        "Published": "DP",
        "Publication type": "PT",
        "DOI": "DOI",
        "Data banks": "SI",
    },
)
