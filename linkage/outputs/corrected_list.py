"""The user's own list as it is now, with the NCT ID of each linked row put in its cell."""

import json
import logging
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from linkage.decisions.history import histories
from linkage.decisions.store import DecisionStore
from linkage.documents.record import Record
from linkage.errors import InputError, SuspiciousDataError
from linkage.links.verdict import IdStatus, LinkDecision
from linkage.readers.lists import ReadOptions, RecordList, read_list
from linkage.readers.tables.cut_short import may_be_cut_short
from linkage.readers.tables.rows import Row, Shape
from linkage.readers.tables.table import Table
from linkage.registries.reader import Registry
from linkage.results.store import Results, reading
from linkage.storage.list_sources import file_of
from linkage.storage.workspace import Workspace
from linkage.text.identifiers import declared_ids, nct_ids_in, registry_numbers, without_nct_ids

log = logging.getLogger(__name__)

_NEW_HEADER = "NCT ID"


class Finding(NamedTuple):
    """What is known of a row. `ruled_out` are those of its own IDs that a person has called wrong."""

    decision: str = "unmatched"
    nct_id: str | None = None
    id_status: str = ""
    ruled_out: frozenset[str] = frozenset()


class CorrectedRow(NamedTuple):
    """`source` is the row as it was read. `change` is "filled", "corrected" or "removed", if there is one."""

    source: Row
    cells: list[str]
    decision: str
    change: str | None
    keeps_wrong_id: bool
    loses_remark: bool


@dataclass(frozen=True)
class CorrectedList:
    """`names` are the columns' names as `links.input` has them. Without a `file`, the rows are the stored ones."""

    shape: Shape
    names: list[str]
    rows: list[CorrectedRow]
    id_column: int
    file: Path | None
    table: Table | None

    def in_words(self) -> str:
        changes, decisions = Counter(row.change for row in self.rows), Counter(row.decision for row in self.rows)
        as_typed = " `trial-link sql ids-to-correct` has them as typed."
        notes = [
            ("Rows that lost an ID which a person had ruled out", changes["removed"], as_typed),
            (
                "Rows that keep such an ID in another column",
                sum(row.keeps_wrong_id for row in self.rows),
                as_typed,
            ),
            ("Cells whose remark gave way to the ID", sum(row.loses_remark for row in self.rows), as_typed),
            (
                "Rows new or changed since the last match",
                decisions["unmatched"],
                " They are left as they are.",
            ),
        ]
        return (
            f"Of {len(self.rows):,} rows, {changes['filled']:,} had their NCT ID filled in and "
            f"{changes['corrected']:,} had it corrected. Not linked: {decisions[LinkDecision.REVIEW]:,} "
            f"in review, and {decisions[LinkDecision.NO_MATCH]:,} with no match."
        ) + "".join(f"\n{note}: {count:,}.{more}" for note, count, more in notes if count)


def corrected_list(workspace: Workspace, list_name: str | None) -> CorrectedList:
    with reading(workspace) as results:
        name = results.choose_list(list_name)
        run, matched = results.latest_run(name) or {}, results.records(name)
        findings = list(_findings(results, workspace, name, matched))
    if not run["shape"]:
        raise InputError(f"It is not known how the list '{name}' was saved. Match it again first.")
    if file := file_of(run, workspace.folder):
        listing = _read_again(file, run)
        if may_be_cut_short(len(listing.records), len(matched)):
            raise SuspiciousDataError(
                f"{file} has {len(listing.records):,} rows, and had {len(matched):,} when it was matched. It may be "
                "cut short, so nothing was written. If it is meant to be smaller, match it again with --allow-shrink."
            )
        findings = _carried_over(list(zip(matched, findings, strict=True)), listing.records, file)
    else:
        listing = RecordList(matched, run["headers"], {}, "", Shape(**run["shape"]))
        if run["input_path"] and not Path(run["input_path"]).is_dir():
            log.warning("%s has gone, so the list is written as it was matched.", run["input_path"])
    shape, table = listing.shape, listing.table
    sources = table.rows if table else [Row(r.line, list(r.cells.values()), r.raw_text, r.problem) for r in matched]
    at = len(shape.headers) if shape.nct_column is None else shape.nct_column
    rows = [_corrected(row, at, finding) for row, finding in zip(sources, findings, strict=True)]
    added = [_NEW_HEADER if _NEW_HEADER not in shape.headers else f"Corrected {_NEW_HEADER}"] * (
        at == len(shape.headers)
    )
    shape = replace(shape, headers=[*shape.headers, *added])
    return CorrectedList(shape, listing.headers + added, rows, at, file, table)


def _findings(results: Results, workspace: Workspace, name: str, records: list[Record]) -> Iterator[Finding]:
    """ "No match" rules out an ID that the registry has. One that it lacks may only be newer than the snapshot."""
    decided = histories(records, DecisionStore(workspace.decisions).in_force(name))
    links = results.rows("SELECT decision, nct_id, id_status FROM links WHERE list_name = ? ORDER BY row_number", name)
    with Registry(workspace) as registry:
        current = registry.current_ids({one.nct_id for record in records for one in record.declared})
    for record, link in zip(records, links, strict=True):
        own, ruled_out = [one.nct_id for one in record.declared], set()
        if history := decided.get(record.key):
            has_no_study = history.ruling and link["decision"] == LinkDecision.NO_MATCH
            ruled_out = {one for one in own if {one, current.get(one)} & history.rejections.keys()}
            ruled_out |= {one for one in own if has_no_study and one in current}
        yield Finding(**link, ruled_out=frozenset(ruled_out))


def _read_again(file: Path, run: Mapping[str, Any]) -> RecordList:
    try:
        return read_list(file, ReadOptions(**json.loads(run["read_options"])))
    except InputError as error:
        raise InputError(f"{file} can no longer be read as it was matched. Match it again first. {error}") from error


def _carried_over(matched: list[tuple[Record, Finding]], records: list[Record], file: Path) -> list[Finding]:
    """A finding holds for a row with the same cells, or one that names the same trial and the same NCT ID."""

    def marks(record: Record) -> list[tuple[object, ...]]:
        cells = tuple(record.cells.values())
        return [(record.key, cells), (cells,), (record.key, record.fingerprint, record.nct_cell)]

    known = {mark: finding for record, finding in matched for mark in marks(record)}
    findings = [next(filter(None, map(known.get, marks(record))), Finding()) for record in records]
    if set(findings) == {Finding()}:
        raise InputError(f"{file} has none of the rows that were matched. Match it again first.")
    return findings


def _corrected(row: Row, at: int, finding: Finding) -> CorrectedRow:
    cells = row.cells + [""] * (at == len(row.cells))
    typed, linked = cells[at], nct_ids_in(row.links.get(at, ""))
    shown = [one.nct_id for one in declared_ids(typed)]
    change = None
    if finding.nct_id and not (finding.nct_id in typed and set(shown) == {finding.nct_id}):
        cells[at] = _with_ids(typed, [finding.nct_id])
        # A right ID that stood behind a link, or in a list with no column for it, is only written out.
        was_right = finding.id_status == IdStatus.CONFIRMED and (at == len(row.cells) or (linked and not shown))
        change = None if was_right else "filled" if finding.id_status == IdStatus.MISSING else "corrected"
    elif not finding.nct_id and finding.ruled_out.intersection(shown or linked):
        cells[at], change = _with_ids(typed, [one for one in shown if one not in finding.ruled_out]), "removed"
    remark = _beside_the_ids(typed)
    loses_remark = bool(change) and len(remark.split()) > 1 and remark not in cells[at]
    keeps_wrong_id = bool(finding.ruled_out.difference(shown or linked))
    return CorrectedRow(row, cells, finding.decision, change, keeps_wrong_id, loses_remark)


def _with_ids(cell: str, nct_ids: list[str]) -> str:
    """The numbers of other registries stay."""
    rest = _beside_the_ids(cell)
    return "; ".join([*nct_ids, rest] if registry_numbers(rest) else nct_ids)


def _beside_the_ids(cell: str) -> str:
    return without_nct_ids(cell).strip(" ,;/\n")
