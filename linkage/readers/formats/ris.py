"""RIS, which most reference managers and literature databases write."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import rispy

from linkage.readers.formats.export import Export, pubmed_numbers, tagged_values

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
    "Notes": "N1 | C3 | C4 | C5 | CN",
    "URL": "UR | L2",
    "Volume": "VL",
    "Issue": "IS",
    "Pages": "SP",
    "Last page": "EP",
    "Publication type": "M3",
}
_TAGS = [
    *(tag for tags in _FIELDS.values() for tag in tags.split(" | ") if tag != "TY"),
    "DB",
    "DP",
    "C2",
    "ID",
    "L3",
    "U2",
]
_TAG = re.compile(r"(?m)^([A-Z][A-Z0-9])  - ")


def _tidied(text: str) -> str:
    """rispy takes a tag only with two spaces before its dash, and drops those that come before TY or right after ER."""
    spaces = " {1,2}" if re.search(r"(?m)^TY - ", text) else "  "
    text = re.sub(r"(?m)^ER {1,2}-(?= *(?:$|[A-Z\d]))", "ER  -\n", text)
    text = re.sub(rf"(?m)^([A-Z][A-Z0-9]){spaces}- ?", r"\1  - ", text)
    return "ER  - \n".join(map(_with_type_first, re.split(r"(?m)^ER  - $", text)))


def _with_type_first(reference: str) -> str:
    if not (first := _TAG.search(reference)) or first[1] == "TY":
        return reference
    tags = reference[first.start() :]
    found = re.search(r"(?m)^TY  - .*\n", tags)
    return found[0] + tags[: found.start()] + tags[found.end() :] if found else f"TY  - GEN\n{tags}"


def _references(text: str) -> Iterable[dict[str, Any]]:
    """Every tag is a list, or rispy would keep only the first of several notes. A list's wrapped lines are items."""
    tags = {tag: tag for tag in (*_TAGS, "TY", "ER", "UK")}
    for parsed in rispy.loads(text, mapping=tags, list_tags=_TAGS, skip_unknown_tags=True):
        entry: dict[str, Any] = {tag: [] for tag in _TAGS} | parsed
        entry |= {tag: " ".join(entry[tag]) for tag in ("TI", "T1", "AB", "N2", "BT")}
        if entry["TY"] == "BOOK":
            entry["TI"] = entry["TI"] or entry["T1"] or entry["BT"]
        # Scopus ends its notes with all that the paper cites, and EBSCO gives the DOI in L3.
        entry["N1"] = "\n".join(entry["N1"]).partition("References:")[0]
        entry["DO"] = entry["DO"] or [link for link in entry["L3"] if re.search(r"\b10\.\d{4,9}/", link)]
        entry["PMID"], entry["C5"] = _pmids(entry), [note for note in entry["C5"] if not note.isdecimal()]
        yield entry


def _originals(text: str) -> Iterator[list[tuple[str, str]]]:
    for reference in re.split(r"(?m)^(?=TY  - )", text)[1:]:
        _, *parts = _TAG.split(re.split(r"(?m)^ER  - ", reference)[0])
        yield [(tag, value.strip()) for tag, value in zip(parts[::2], parts[1::2], strict=True)]


def _pmids(entry: dict[str, Any]) -> list[str]:
    """Each database has its own tag for the PMID, which others use for other numbers."""
    databases = " ".join(entry["DB"] + entry["DP"]).lower()
    if "embase" in databases or any(re.fullmatch(r"L\d+", number) for number in entry["U2"]):
        return pubmed_numbers(entry["C5"], ["PubMed"], entry["AN"] + entry["UR"])
    if "scopus" in databases:
        return pubmed_numbers(entry["C2"], ["PubMed"], [])
    accessions = entry["AN"] or entry["ID"] * ("ovid medline" in databases)
    return pubmed_numbers(accessions, [databases], entry["UR"] + entry["C3"])


FORMAT = Export(
    name="RIS",
    mark=r"(?m)^TY {1,2}-.*\n(?:\s*\n)*[A-Z][A-Z0-9] {1,2}-",
    tidied=_tidied,
    entries=_references,
    originals=_originals,
    values=tagged_values,
    entry_start="^TY  - ",
    fields=_FIELDS,
)
