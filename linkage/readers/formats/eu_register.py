"""The EU Clinical Trials Register's text download, in full or as summaries. A trial has a record for each country."""

import re
from collections import defaultdict
from collections.abc import Iterator

from linkage.readers.formats.export import Export, tagged_values

_START = r"^EudraCT Number:"
# "A.3 Full title of the trial (es): ..." is a translation. A heading has no colon.
_NUMBERED = re.compile(r"(?P<key>[A-GNP]\.(?:IMP|\d[\d.]*)?)(?=[\s:])(?P<label>[^:]*)(?::(?P<value>.*))?")
_NAMED = re.compile(r"(?P<key>[A-Z][\w' ]+)(?P<label>):(?P<value>.*)")
_TRANSLATED = re.compile(r"\([a-z]{2}\)$")
_HEADING = re.compile(r"Sponsor \d+|MedDRA Classification|Summary")
_PHASES = {"E.7.1": "Phase I", "E.7.2": "Phase II", "E.7.3": "Phase III", "E.7.4": "Phase IV"}


def _records(text: str) -> Iterator[dict[str, list[str]]]:
    for block in re.split(f"(?m)(?={_START})", text)[1:]:
        record = _labelled(block)
        if "A.2" in record and "N." not in record and "P." not in record:
            raise ValueError(f"The record of {record['A.2'][0].strip()} ends early")
        record["Phase"] = [phase for key, phase in _PHASES.items() if "Yes" in "".join(record[key])]
        record["Terms"] = re.findall(r"(?m)^E\.1\.2 Term:(.*)", block)
        country = re.findall(r"/trial/[\d-]+/(\w+)", "".join(record["Link"]))
        record["Record"] = ["-".join([record["EudraCT Number"][0].strip(), *country])]
        yield record


def _labelled(block: str) -> dict[str, list[str]]:
    """A line with no label goes on with the value above it. After the opening lines, every label is numbered."""
    record: dict[str, list[str]] = defaultdict(list)
    values: list[str] = []
    for line in block.split("\n"):
        found = _NUMBERED.match(line) or ("A." not in record and _NAMED.match(line))
        if found and not _is_a_criterion(found["key"], record):
            values = [] if _TRANSLATED.search(found["label"]) else record[found["key"]]
            values.append(found["value"] or "")
        elif values and not _HEADING.fullmatch(line):
            values[-1] += "\n" + line
    return record


def _is_a_criterion(key: str, record: dict[str, list[str]]) -> bool:
    """Criteria and end points may be lettered too, as "A. Adults" is."""
    return "E.3" in record and record.keys().isdisjoint(("E.6", "E.7")) and not re.match(r"E\.[3-7]", key)


FORMAT = Export(
    name="the EU register's text",
    mark=rf"(?m){_START} +20\d\d-\d{{6}}-\d\d\s*\nSponsor(?:'s)? Protocol",
    entries=_records,
    values=tagged_values,
    fields={
        "Record ID": "Record",
        "EudraCT number": "EudraCT Number",
        "Sponsor protocol number": "A.4.1 | Sponsor Protocol Number",
        "NCT number": "A.5.2",
        "Other IDs": "A.5.1 | A.5.3 | A.5.4",
        "Full title": "A.3 | Full Title",
        "Lay title": "A.3.1",
        "Abbreviated name": "A.3.2",
        "Sponsor": "B.1.1 | Sponsor Name",
        "Status": "Trial Status",
        "Phase": "Phase",
        "Start date": "Start Date",
        "Target size": "F.4.2.2",
        "Medical condition": "E.1.1 | Terms | Medical condition",
        "Product": "D.3.1 | D.3.2 | D.3.8",
        "Objective": "E.2.1",
        "Inclusion criteria": "E.3",
        "Exclusion criteria": "E.4",
        "Primary end points": "E.5.1",
        "Secondary end points": "E.5.2",
    },
)
