"""Web of Science's tagged plain text."""

import re
from collections.abc import Iterator
from typing import Any

import rispy

from linkage.readers.formats.export import Export, tagged_values
from linkage.text.normalise import one_line

_FIELDS = {
    "Record ID": "UT",
    "Title": "TI",
    "Abstract": "AB",
    "Authors": "AF | CA",
    "Journal": "SO",
    "Published": "PY",
    "Publication type": "DT",
    "PMID": "PM",
    "DOI": "DI",
    "Index terms": "DE",
    "Volume": "VL",
    "Issue": "IS",
    "Pages": "BP",
    "Last page": "EP",
}
_TAGS = ["AU", *(tag for tags in _FIELDS.values() for tag in tags.split(" | "))]


def _papers(text: str) -> Iterator[dict[str, Any]]:
    """A list's wrapped lines are its items."""
    tags = {tag: tag for tag in (*_TAGS, "PT", "ER", "UK")}
    options: dict[str, Any] = {"mapping": tags, "list_tags": _TAGS, "skip_unknown_tags": True}
    for paper in rispy.loads(text, implementation=rispy.WokParser, **options):
        unwrapped = {tag: " ".join(paper.get(tag, [])) for tag in ("TI", "AB", "SO", "DE")}
        yield paper | unwrapped | {"AF": paper.get("AF") or paper.get("AU", []), "DT": _types(paper)}


def _originals(text: str) -> Iterator[list[tuple[str, str]]]:
    for paper in re.split(r"(?m)^(?=PT )", text)[1:]:
        yield [(tag, one_line(value)) for tag, value in re.findall(r"(?m)^([A-Z][A-Z\d]) (.*(?:\n   .*)*)", paper)]


def _types(paper: dict[str, Any]) -> list[str]:
    return " ".join(paper.get("DT", [])).split(";")


FORMAT = Export(
    name="Web of Science's tagged text",
    mark=r"\A\s*(?:FN .*\nVR |PT [A-Z]\n[A-Z]{2} )",
    entries=_papers,
    originals=_originals,
    values=tagged_values,
    entry_start="^PT ",
    fields=_FIELDS,
)
