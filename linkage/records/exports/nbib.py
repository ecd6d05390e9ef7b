"""PubMed's own text format, which it saves as .nbib or .txt."""

import re
from collections.abc import Iterator
from io import StringIO
from typing import Any

from Bio import Medline

from linkage.records.exports.export import Export, tagged_values


def _papers(text: str) -> Iterator[dict[str, Any]]:
    for paper in Medline.parse(StringIO(text)):
        dois = [one.removesuffix("[doi]") for one in paper.get("AID", []) if one.endswith("[doi]")]
        yield paper | {"DOI": dois, "Title": paper.get("TI") or paper.get("BTI", "")}


EXPORT = Export(
    name="PubMed text (.nbib)",
    mark=r"\A\s*PMID- ",
    # Biopython ends a record at an empty line, which files that were joined lack.
    tidied=lambda text: re.sub(r"(?m)(?=PMID- +\d+ *$)", "\n\n", text),
    entries=_papers,
    values=tagged_values,
    entry_start="^PMID- ",
    fields={
        "PMID": "PMID",
        "Title": "Title",
        "Abstract": "AB",
        "Authors": "FAU | CN",
        "Journal": "JT | BTI",
        "Published": "DP",
        "Publication type": "PT",
        "DOI": "DOI",
        "Data banks": "SI",
    },
)
