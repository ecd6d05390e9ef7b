"""RIS, which most reference managers and literature databases write."""

from collections.abc import Iterable
from typing import Any

import rispy

from linkage.records.exports.export import Export, pubmed_numbers, tagged_values
from linkage.text.identifiers import publication_keys

_FIELDS = {
    "Type": "TY",
    "Title": "TI | T1 | CT",
    "Abstract": "AB | N2",
    "Authors": "AU | A1",
    "Journal": "T2 | JF | JO | JA | BT",
    "Published": "PY | Y1",
    "PMID": "PMID",
    "DOI": "DO",
    "Accession": "AN",
    "Index terms": "KW",
    "Notes": "N1 | C3 | C4 | CN",
    "URL": "UR | L2",
}
_TAGS = [*(tag for tags in _FIELDS.values() for tag in tags.split(" | ") if tag != "TY"), "DB", "DP", "C2"]


def _references(text: str) -> Iterable[dict[str, Any]]:
    """Every tag is a list, or rispy would keep only the first of several notes. A list's wrapped lines are items."""
    tags = {tag: tag for tag in (*_TAGS, "TY", "ER", "UK")}
    for parsed in rispy.loads(text, mapping=tags, list_tags=_TAGS, skip_unknown_tags=True):
        entry: dict[str, Any] = {tag: [] for tag in _TAGS} | parsed
        entry |= {tag: " ".join(entry[tag]) for tag in ("TI", "T1", "AB", "N2", "BT")}
        if entry["TY"] == "BOOK":
            entry["TI"] = entry["TI"] or entry["T1"] or entry["BT"]
        # Scopus gives the PMID in C2, and ends its notes with all that the paper cites.
        entry["N1"] = "\n".join(entry["N1"]).partition("References:")[0]
        entry["PMID"] = pubmed_numbers(entry["AN"], entry["DB"] + entry["DP"]) + entry["C2"] * ("Scopus" in entry["DB"])
        linked = sorted(publication_keys(" ".join(entry["UR"])))
        entry["PMID"] += [key.removeprefix("PMID:") for key in linked if key.startswith("PMID:")]
        yield entry


EXPORT = Export(
    name="RIS",
    mark=r"(?m)^TY  - .*\n(?:\s*\n)*[A-Z][A-Z0-9]  -",
    entries=_references,
    values=tagged_values,
    entry_start="^TY  - ",
    fields=_FIELDS,
)
