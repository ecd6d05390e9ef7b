"""Which columns hold registry numbers. The values decide, and the header is a hint."""

import logging
import re
from collections.abc import Container, Iterable, Mapping, Sequence

from linkage.readers.records.mentions import NAMES_ANOTHER_TRIAL, own_numbers
from linkage.text.identifiers import declared_ids, nct_ids_in, registry_numbers, without_ids

log = logging.getLogger(__name__)

Columns = Mapping[str, Sequence[str]]

_NAMES_THIS_REGISTRY = re.compile(r"(?i)(?<![a-z])nct|clinical.?trials?.?gov|ct.?gov")
_NAMES_A_REGISTRY = re.compile(r"(?i)regist|identifier")
_LINK = re.compile(r"\S*clinicaltrials\.gov\S*", re.IGNORECASE)
_LONGEST_CELL = 500


def choose_nct_column(columns: Columns, usual: Sequence[str], identifiers: Container[str]) -> list[str]:
    """The column with most NCT IDs, where a `usual` header counts double. Those among `identifiers` are read anyway."""
    ranks = {
        header: (count * (2 if header in usual or header in identifiers else 1), header in usual)
        for header, cells in columns.items()
        if (count := _count_own_ids(header, cells, is_hinted=header in usual or header in identifiers))
    }
    best = max(ranks, key=ranks.__getitem__, default=None)
    if best is None or best in identifiers:
        return [header for header in ranks if header in usual][:1] or list(usual[:1])
    return [best]


def holds_registry_numbers(header: str, cells: Sequence[str]) -> bool:
    """Numbers of registries other than ClinicalTrials.gov."""
    numbered = _numbered(cells)
    found = [
        cell for cell in numbered if registry_numbers(cell) and (_NAMES_A_REGISTRY.search(header) or _is_bare(cell))
    ]
    return 2 * len(found) > len(numbered) and not NAMES_ANOTHER_TRIAL.search(header)


def warn_of_unread_ids(columns: Columns, read: Sequence[str], mentions: Iterable[str]) -> None:
    known = {one.nct_id for header in read for cell in columns[header] for one in declared_ids(cell)}
    known.update(*(nct_ids_in(own_numbers(cell)) for header in mentions for cell in columns.get(header, ())))
    for header in (header for header in columns if header not in read):
        numbered = _numbered(columns[header])
        if 2 * sum(not known.issuperset(nct_ids_in(cell)) for cell in numbered) > len(numbered):
            log.warning(
                "The NCT IDs in the column '%s' are not used. If they are the rows' own, pass --column nct_id='%s'.",
                header,
                header,
            )


def _count_own_ids(header: str, cells: Sequence[str], *, is_hinted: bool) -> float:
    if NAMES_ANOTHER_TRIAL.search(header):
        return 0
    numbered = _numbered(cells)
    named = [cell for cell in numbered if nct_ids_in(cell)]
    if _NAMES_THIS_REGISTRY.search(header):
        # Digits alone could also be a date, as under "NCT registration date".
        return len(named) + (0 if "date" in header.lower() else sum(bool(declared_ids(c)) for c in numbered) / 2)
    if is_hinted or _NAMES_A_REGISTRY.search(header):
        return len(named)
    bare = sum(map(_is_bare, named))
    return bare if bare and 2 * sum(map(_is_bare, numbered)) > len(numbered) else 0


def _numbered(cells: Sequence[str]) -> list[str]:
    """Leaves out "pending", "none" and long prose."""
    return [cell for cell in cells if len(cell) <= _LONGEST_CELL and re.search(r"\d", cell)]


def _is_bare(cell: str) -> bool:
    rest = without_ids(cell)
    return rest != cell and not re.search(r"\w", _LINK.sub("", rest))
