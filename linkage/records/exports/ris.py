"""RIS, which most reference managers and literature databases write."""

from collections.abc import Iterable
from typing import Any

import rispy

from linkage.records.exports.export import Export, tagged_values

_FIELDS = {
    "Title": "TI | T1",
    "Abstract": "AB | N2",
    "Authors": "AU | A1",
    "Journal": "T2 | JF | JO",
    "Published": "PY | Y1",
    "DOI": "DO",
    "Accession": "AN",
    "Notes": "N1",
    "URL": "UR",
}
_TAGS = [tag for tags in _FIELDS.values() for tag in tags.split(" | ")]


def _references(text: str) -> Iterable[dict[str, Any]]:
    """Every tag is a list, or rispy would keep only the first of several notes. A list's wrapped lines are items."""
    tags = {tag: tag for tag in (*_TAGS, "TY", "ER", "UK")}
    for entry in rispy.loads(text, mapping=tags, list_tags=_TAGS, skip_unknown_tags=True):
        yield entry | {tag: " ".join(entry[tag]) for tag in ("TI", "T1", "AB", "N2") if tag in entry}


EXPORT = Export(
    name="RIS",
    mark=r"(?m)^TY  - .*\n(?:\s*\n)*[A-Z][A-Z0-9]  -",
    entries=_references,
    values=tagged_values,
    entry_start="^TY  - ",
    fields=_FIELDS,
)
