"""PubMed's own text format, which it saves as .nbib or .txt."""

import re
from collections import defaultdict
from collections.abc import Iterator

from linkage.readers.formats.export import Export, tagged_values
from linkage.text.normalise import one_line

# A field's tag fills four columns, and its further lines are indented.
_FIELD = re.compile(r"(?m)^([A-Z][A-Z ]{3})- ?(.*(?:\n {6}.*)*)")


def _originals(text: str) -> Iterator[list[tuple[str, str]]]:
    """Files that were joined may have no line end between their records."""
    for record in re.split(r"(?m)(?=PMID- +\d+ *$)", text)[1:]:
        yield [(tag.strip(), one_line(value)) for tag, value in _FIELD.findall(record)]


def _papers(text: str) -> Iterator[dict[str, list[str]]]:
    for fields in _originals(text):
        paper = defaultdict(list)
        for tag, value in fields:
            paper[tag].append(value)
        dois = [one.removesuffix("[doi]") for one in paper["AID"] or paper["LID"] if one.endswith("[doi]")]
        yield paper | {"DOI": dois, "Title": paper["TI"] or paper["BTI"]}


FORMAT = Export(
    name="PubMed text (.nbib)",
    mark=r"\A\s*PMID- ",
    entries=_papers,
    originals=_originals,
    values=tagged_values,
    entry_start=r"^PMID- |(?<=\S)PMID- +\d+ *$",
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
        "Volume": "VI",
        "Issue": "IP",
        "Pages": "PG",
    },
)
