"""From a user's file to clean records."""

import logging
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

import polars as pl

from linkage.errors import InputError
from linkage.records import values
from linkage.records.cleaning import SiteNames, clean_columns, split_keywords, split_off_criteria
from linkage.records.columns import FIELDS, ColumnMap, Overrides, map_columns, recognised
from linkage.records.record import Record, Repair, Trial
from linkage.records.sources import read_table
from linkage.records.table import Row, Table
from linkage.text.identifiers import declared_ids, identifier_keys, nct_ids_in, publication_keys
from linkage.text.normalise import digest, fold, one_line

log = logging.getLogger(__name__)

_PROSE_FIELDS = ("conditions", "interventions", "primary_outcomes", "secondary_outcomes")
_NAME_FIELDS = ("short_title", "acronym", "sponsor", "investigator")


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

    def describe_mapping(self) -> str:
        return ", ".join(f"{name}={' + '.join(headers)}" for name, headers in self.mapping.items())


def read_list(source: Path | pl.DataFrame, options: ReadOptions | None = None) -> RecordList:
    options = options or ReadOptions()
    table = read_table(source, lambda cells: recognised(cells, options.columns), options.encoding, options.sheet)
    mapping = _settle_record_id(map_columns(table.headers, options.columns), table)
    if not table.rows:
        raise InputError("The list has a header and no rows.")
    used = list(dict.fromkeys(header for headers in mapping.values() for header in headers))
    positions = {header: table.headers.index(header) for header in used}
    frame, repairs = clean_columns(
        pl.DataFrame({h: [row.cells[at] for row in table.rows] for h, at in positions.items()})
    )
    # Column names go to polars by position, since it reads some as patterns.
    fields = pl.DataFrame({name: _joined(frame, mapping.get(name, [])) for name in FIELDS})
    builder = _RecordBuilder(table.headers, mapping, fields, options.day_first)
    records = [
        builder.record(number + 1, row, cells, row.repairs + repairs.get(number, []))
        for number, (row, cells) in enumerate(zip(table.rows, fields.iter_rows(named=True), strict=True))
    ]
    return RecordList(_with_distinct_keys(records), table.headers, mapping, table.form)


def _joined(frame: pl.DataFrame, headers: list[str]) -> pl.Series:
    parts = pl.DataFrame({str(at): frame.get_column(header) for at, header in enumerate(headers)})
    if not headers:
        return pl.repeat("", frame.height, eager=True)
    return parts.select(pl.concat_str(pl.all(), separator="\n").str.strip_chars()).to_series()


def _settle_record_id(mapping: ColumnMap, table: Table) -> ColumnMap:
    """Of the columns that could identify a record, the first that most rows fill."""
    choices = mapping.pop("record_id", [])
    for header in choices:
        at = table.headers.index(header)
        if 2 * sum(bool(row.cells[at].strip()) for row in table.rows) > len(table.rows):
            return {"record_id": [header], **mapping}
    return mapping


class _RecordBuilder:
    def __init__(self, headers: list[str], mapping: ColumnMap, fields: pl.DataFrame, day_first: bool | None) -> None:
        self._headers = headers
        self._header_of = {name: " + ".join(names) for name, names in mapping.items()}
        self._own_id_at = headers.index(mapping["record_id"][0]) if "record_id" in mapping else None
        self._sites = SiteNames(fields["sites"])
        self._day_first = values.day_comes_first(fields["start_date"]) if day_first is None else day_first
        if self._day_first is None and (doubtful := next(filter(values.is_ambiguous_date, fields["start_date"]), None)):
            log.warning(
                "Start dates such as %s could be day-first or month-first, so they are left out of matching. "
                "Pass --day-first or --month-first to use them.", doubtful,
            )  # fmt: skip

    def record(self, number: int, row: Row, cells: dict[str, str], repairs: list[Repair]) -> Record:
        title = one_line(cells["title"] or cells["short_title"])
        trial = self._trial(title, cells, repairs)
        own_id = "" if self._own_id_at is None else row.cells[self._own_id_at].strip()
        # Without a column of its own, an NCT ID may sit among the other identifiers.
        nct_cell = cells["nct_id"] or " ".join(nct_ids_in(cells["identifiers"] + " " + own_id))
        declared = declared_ids(nct_cell)
        if any(one.mended for one in declared):
            proper = " ".join(one.nct_id for one in declared)
            repairs.append(Repair(self._header_of.get("nct_id", ""), "nct_id_form", nct_cell, proper))
        fingerprint = digest(own_id, fold(title), fold(trial.acronym), fold(trial.sponsor), trial.identifiers)
        return Record(
            record_id=own_id or str(number),
            key=f"id:{own_id}" if own_id else fingerprint,
            fingerprint=fingerprint,
            row_number=number,
            line=row.line,
            title=title,
            trial=trial,
            nct_cell=nct_cell,
            status=one_line(cells["status"]),
            department=one_line(cells["department"]),
            problem=row.problem or ("" if title else f"Line {row.line} has no title."),
            raw_text=row.raw if row.problem else "",
            cells=dict(zip(self._headers, row.cells, strict=True)),
            repairs=tuple(repairs),
        )

    def _trial(self, title: str, cells: dict[str, str], repairs: list[Repair]) -> Trial:
        def note(name: str, kind: str, before: str, after: str) -> None:
            if before != after:
                repairs.append(Repair(self._header_of.get(name, ""), kind, before, after))

        matched_title = self._sites.dropped_from(title)
        note("title", "site_in_title", title, matched_title)
        summary, stray_criteria = split_off_criteria(cells["summary"])
        note("summary", "criteria_in_purpose", cells["summary"], summary)
        keywords = split_keywords(cells["keywords"])
        if "]" in cells["keywords"]:
            note("keywords", "keywords", cells["keywords"], "; ".join(keywords))
        sections = [cells["criteria"], stray_criteria]
        sections += [
            f"{s} criteria:\n{cells[f'{s}_criteria']}" for s in ("inclusion", "exclusion") if cells[f"{s}_criteria"]
        ]
        in_doubt = self._day_first is None and values.is_ambiguous_date(cells["start_date"])
        start_date = None if in_doubt else values.read_date(cells["start_date"], bool(self._day_first))
        enrollment = values.read_count(cells["enrollment"])
        for name, read in (("start_date", start_date), ("enrollment", enrollment)):
            if read is None and cells[name].strip("0"):
                note(name, "unreadable_value", cells[name], "")
        pmids = " ".join("PMID:" + pmid for pmid in cells["pmid"].replace(";", " ").split())
        keys = identifier_keys("\n".join((cells["identifiers"], cells["doi"]))) | publication_keys(pmids)
        text = {name: cells[name] for name in _PROSE_FIELDS} | {name: one_line(cells[name]) for name in _NAME_FIELDS}
        text["primary_outcomes"] = text["primary_outcomes"] or cells["outcomes"]
        return Trial(
            title=matched_title,
            identifiers=tuple(sorted(key for key in keys if not nct_ids_in(key))),
            phases=values.read_phases(cells["phase"]),
            start_date=start_date,
            enrollment=enrollment,
            keywords=keywords,
            summary=summary,
            criteria="\n".join(filter(None, sections)),
            outcomes_have_roles=bool(cells["primary_outcomes"] or not cells["outcomes"]),
            **text,
        )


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
