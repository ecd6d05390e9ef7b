"""From a user's file to clean records."""

from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from linkage.documents.record import Record
from linkage.errors import InputError
from linkage.readers.files import read_table
from linkage.readers.records.building import RecordBuilder
from linkage.readers.records.cleaning import clean_columns
from linkage.readers.records.columns import FIELDS, ColumnMap, Overrides, map_columns, names_field, recognised
from linkage.readers.records.mentions import NAMES_ANOTHER_TRIAL
from linkage.readers.tables.rows import Shape
from linkage.readers.tables.table import Table
from linkage.text.identifiers import id_spans


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    encoding: str = "utf-8"
    sheet: str | None = None
    columns: Overrides = field(default_factory=dict)
    day_first: bool | None = None


@dataclass(frozen=True)
class RecordList:
    records: list[Record]
    headers: list[str]
    mapping: ColumnMap
    form: str
    shape: Shape = field(default_factory=Shape)
    table: Table | None = field(default=None, compare=False, repr=False)

    def describe_mapping(self) -> str:
        return ", ".join(f"{name}={' + '.join(headers)}" for name, headers in self.mapping.items())


def read_list(source: Path | pl.DataFrame, options: ReadOptions | None = None) -> RecordList:
    options = options or ReadOptions()
    table = read_table(source, lambda cells: recognised(cells, options.columns), options.encoding, options.sheet)
    mapping = _settle_record_id(map_columns(table.headers, table.rows, options.columns), table)
    if not table.rows:
        raise InputError("The list has a header and no rows.")
    used = list(dict.fromkeys(header for headers in mapping.values() for header in headers))
    positions = {header: table.headers.index(header) for header in used}
    frame, repairs = clean_columns(
        pl.DataFrame({h: [row.cells[at] for row in table.rows] for h, at in positions.items()})
    )
    # Column names go to polars by position, since it reads some as patterns.
    fields = pl.DataFrame({name: _joined(frame, mapping.get(name, [])) for name in FIELDS})
    long, short = (
        _titles(frame, mapping.get(name, []), are_parts=names_field(options.columns, name))
        for name in ("title", "short_title")
    )
    fields = fields.with_columns(pl.col("mentions") + pl.Series(_linked_numbers(table, mapping, options.columns)))
    builder = RecordBuilder(table, mapping, fields, options.day_first)
    records = [
        builder.record(number + 1, row, cells, long[number], short[number], row.repairs + repairs.get(number, []))
        for number, (row, cells) in enumerate(zip(table.rows, fields.iter_rows(named=True), strict=True))
    ]
    # A column that names the records as well must stay as it is.
    own = [header for header in mapping.get("nct_id", []) if header not in mapping.get("record_id", [])]
    shape = replace(table.shape, nct_column=positions[own[0]] if own else None)
    return RecordList(_with_distinct_keys(records), table.headers, mapping, table.form, shape, table)


def _joined(frame: pl.DataFrame, headers: list[str]) -> pl.Series:
    parts = pl.DataFrame({str(at): frame.get_column(header) for at, header in enumerate(headers)})
    if not headers:
        return pl.repeat("", frame.height, eager=True)
    return parts.select(pl.concat_str(pl.all(), separator="\n").str.strip_chars()).to_series()


def _linked_numbers(table: Table, mapping: ColumnMap, overrides: Overrides) -> list[str]:
    """Each row's registry numbers that stand only behind a cell, such as one that shows "View"."""
    named = mapping.get("nct_id", []) if names_field(overrides, "nct_id") else None
    own = [not NAMES_ANOTHER_TRIAL.search(header) if named is None else header in named for header in table.headers]
    return [
        "".join(f"\n{link[start:end]}" for at, link in row.links.items() if own[at] for start, end in id_spans(link))
        for row in table.rows
    ]


def _titles(frame: pl.DataFrame, headers: list[str], *, are_parts: bool) -> list[list[str]]:
    """Each row's titles. Columns that were found are each a title; those that the user named are one title's parts."""
    columns = [_joined(frame, headers)] if are_parts or not headers else map(frame.get_column, headers)
    return [list(filter(None, cells)) for cells in zip(*columns, strict=True)]


def _settle_record_id(mapping: ColumnMap, table: Table) -> ColumnMap:
    """Of the columns that could identify a record, the first that most rows fill."""
    choices = mapping.pop("record_id", None) or _sources_own_numbers(mapping, table)
    for header in choices:
        at = table.headers.index(header)
        if 2 * sum(bool(row.cells[at].strip()) for row in table.rows) > len(table.rows):
            return {"record_id": [header], **mapping}
    return mapping


def _sources_own_numbers(mapping: ColumnMap, table: Table) -> list[str]:
    """PubMed's and CTIS's. In a user's own table, rows with only such a column are known by their row numbers."""
    is_ctis = {"Trial number", "Protocol code"} <= set(table.headers)
    return ["Trial number"] if is_ctis else mapping.get("pmid", []) * table.is_export


def _with_distinct_keys(records: list[Record]) -> list[Record]:
    """Rows that share a key are told apart by their title and identifiers, then by every cell, then by order."""
    for refine in (lambda r: r.fingerprint, lambda r: r.cells_digest):
        uses = Counter(record.key for record in records)
        records = [replace(record, key=refine(record)) if uses[record.key] > 1 else record for record in records]
    seen: Counter[str] = Counter()
    for at, record in enumerate(records):
        seen[record.key] += 1
        if seen[record.key] > 1:
            records[at] = replace(record, key=f"{record.key}-{seen[record.key]}")
    return records
