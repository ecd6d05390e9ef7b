"""From one row's cells, by field, to a record."""

import logging
import re
from dataclasses import replace
from datetime import date
from itertools import pairwise

import polars as pl

from linkage.documents.citation import Citation
from linkage.documents.document import Document, Kind, phase_named
from linkage.documents.numbers import numbers_in
from linkage.documents.outcome_lists import entries_in_cell
from linkage.documents.record import Record, Repair
from linkage.readers.records import values
from linkage.readers.records.cleaning import SiteNames, split_keywords, split_off_criteria
from linkage.readers.records.columns import ColumnMap
from linkage.readers.records.kinds import copied_registration, kind_of, review_sign
from linkage.readers.records.mentions import Mentions, mentions_in_paper, own_numbers, with_prefixes
from linkage.readers.records.titles import (
    local_numbers,
    split_off_ids,
    without_filler,
    without_notes,
    without_translation,
)
from linkage.readers.tables.rows import Row
from linkage.readers.tables.table import Table
from linkage.text.abstracts import LONGEST_ABSTRACT, YEAR, people_enrolled, recruitment_start
from linkage.text.boilerplate import items_listed
from linkage.text.identifiers import (
    declared_ids,
    identifier_keys,
    nct_ids_as_typed,
    nct_ids_in,
    publication_keys,
    registry_numbers,
    without_nct_ids,
)
from linkage.text.language import is_foreign
from linkage.text.normalise import digest, fold, one_line
from linkage.text.words import phases_named

log = logging.getLogger(__name__)

_REGISTRYS_OWN_HEADERS = {"NCT Number", "Study URL"}
_TITLE_REPAIRS = ("translation", "id_in_title", "filler_in_title", "note_in_title", "site_in_title")


def _first_with_ids(nct_cell: str, elsewhere: str) -> str:
    """A placeholder such as "pending" gives way to an ID that the row has elsewhere."""
    typed = " ".join(dict.fromkeys(nct_ids_as_typed(elsewhere)))
    return typed if declared_ids(typed) and not declared_ids(nct_cell) else nct_cell


def _citation(cells: dict[str, str]) -> Citation:
    year = re.search(YEAR, cells["published"])
    place = {name: one_line(cells[name]) for name in ("volume", "issue", "pages")}
    if cells["last_page"] and "-" not in place["pages"]:
        place["pages"] += f"-{one_line(cells['last_page'])}"
    return Citation(authors=cells["authors"], year=year and int(year[0]), journal=cells["journal"], **place)


def _registration(own_id: str, cells: dict[str, str], nct_cell: str) -> str:
    named = (
        number
        for text in (own_id, copied_registration(cells), nct_cell)
        for number in nct_ids_in(text) + numbers_in(text)
    )
    return next(named, "")


class RecordBuilder:
    def __init__(self, table: Table, mapping: ColumnMap, fields: pl.DataFrame, day_first: bool | None) -> None:
        self._headers = headers = table.headers
        self._header_of = {name: " + ".join(names) for name, names in mapping.items()}
        self._own_id_at = headers.index(mapping["record_id"][0]) if "record_id" in mapping else None
        self._is_from_library = table.is_export and "authors" in mapping
        self._is_from_registry = set(headers) >= _REGISTRYS_OWN_HEADERS or (
            table.is_export and "authors" not in mapping
        )
        self._sites = SiteNames(fields["sites"])
        dates = (cell for name in ("start_date", "close_date", "registered_on") for cell in fields[name])
        self._day_first = values.day_comes_first(dates) if day_first is None else day_first
        if self._day_first is None and (doubtful := next(filter(values.is_ambiguous_date, fields["start_date"]), None)):
            log.warning(
                "Start dates such as %s could be day-first or month-first, so they are left out of matching. "
                "Pass --day-first or --month-first to use them.",
                doubtful,
            )

    def record(
        self, number: int, row: Row, cells: dict[str, str], long: list[str], short: list[str], repairs: list[Repair]
    ) -> Record:
        title = one_line([*long, *short, ""][0])
        own_id = "" if self._own_id_at is None else row.cells[self._own_id_at].strip()
        kind = kind_of(cells, is_from_library=self._is_from_library)
        identifiers = f"{cells['identifiers']}\n{copied_registration(cells)}"
        mentioned = with_prefixes(cells["mentions"])
        sign, mentions = "", Mentions(own_numbers(mentioned))
        if kind == Kind.PAPER:
            sign = review_sign(title, cells["summary"], cells["paper_type"])
            mentions = mentions_in_paper("" if sign else mentioned)
        document = self._document(cells | {"identifiers": identifiers}, kind, mentions.claimed, repairs)
        # Without a column of its own, an NCT ID may sit among the other identifiers, or label the title.
        nct_cell = _first_with_ids(cells["nct_id"], f"{identifiers}\n{own_id}")
        document, labels = self._with_titles(document, long, short, nct_cell, repairs)
        claimed = _first_with_ids(_first_with_ids(nct_cell, labels), mentions.claimed)
        nct_cell = _first_with_ids(claimed, mentions.in_passing)
        declared = declared_ids(nct_cell)
        if any(one.mended for one in declared):
            proper = " ".join(one.nct_id for one in declared)
            repairs.append(Repair(self._header_of.get("nct_id", ""), "nct_id_form", nct_cell, proper))
        keys = tuple(sorted(document.identifiers + document.publications))
        fingerprint = digest(own_id, fold(title), fold(document.acronym), fold(document.sponsor), keys)
        return Record(
            record_id=own_id or str(number),
            key=f"id:{own_id}" if own_id else fingerprint,
            fingerprint=fingerprint,
            row_number=number,
            line=row.line,
            title=title,
            document=document,
            review_sign=sign,
            # The judge checks an NCT ID. Nothing checks another registry's number, so one in passing is left out.
            numbers=tuple(numbers_in(f"{own_numbers(identifiers)};{cells['nct_id']};{mentions.claimed};{labels}")),
            registration=_registration(own_id, cells, nct_cell * self._is_from_registry) * (kind == Kind.TRIAL),
            citation=_citation(cells),
            nct_cell=nct_cell,
            is_id_in_passing=nct_cell != claimed,
            status=one_line(cells["status"]) if "status" in self._header_of else self._status_by_dates(cells),
            department=one_line(cells["department"]),
            problem=row.problem or ("" if title else f"Line {row.line} has no title."),
            raw_text=row.raw if row.problem else "",
            cells=dict(zip(self._headers, row.cells, strict=True)),
            repairs=tuple(repairs),
        )

    def _registered_on(self, cell: str) -> date | None:
        is_in_doubt = self._day_first is None and values.is_ambiguous_date(cell)
        return None if is_in_doubt or not cell else values.read_date(cell, bool(self._day_first))

    def _status_by_dates(self, cells: dict[str, str]) -> str:
        """NCI's Data Table 4 has no status, only the days on which a trial opened and closed here."""
        if "close_date" not in self._header_of:
            return ""
        opened, closed = (values.read_date(cells[name], bool(self._day_first)) for name in ("start_date", "close_date"))
        if closed and closed <= date.today():
            return f"Closed on {one_line(cells['close_date'])}"
        if not opened or (cells["close_date"] and not closed):
            return ""
        return "Open" if opened <= date.today() else "Not yet open"

    def _with_titles(
        self, document: Document, long: list[str], short: list[str], nct_cell: str, repairs: list[Repair]
    ) -> tuple[Document, str]:
        """The document with its titles as they are matched, and the registry numbers that were taken out of them."""
        own_ids, labels = {one.nct_id for one in declared_ids(nct_cell)}, []
        numbers: list[str] = []

        def matched(name: str, cell: str) -> str:
            english = one_line(without_translation(cell))
            unlabelled, found = split_off_ids(english, own_ids)
            labels.extend(found)
            plain = without_filler(unlabelled)
            numbers.extend(local_numbers(plain))
            unnoted = without_notes(plain)
            steps = [one_line(cell), english, unlabelled, plain, unnoted, self._sites.dropped_from(unnoted)]
            for kind, (before, after) in zip(_TITLE_REPAIRS, pairwise(steps), strict=True):
                if before != after:
                    repairs.append(Repair(self._header_of[name], kind, before, after))
            return steps[-1]

        long, short = [matched("title", cell) for cell in long], [matched("short_title", cell) for cell in short]
        if len(long) > 1:  # the registry is in English, so a translation would only count against the right study
            long = [title for title in long if not is_foreign(title)] or long
        typed = "; ".join(labels)
        document = replace(
            document,
            title=[*long, *short, ""][0],
            short_title=[*short, ""][0],
            other_titles=(*long[1:], *short[1:]),
            identifiers=tuple(
                sorted({*document.identifiers, *registry_numbers(typed), *identifier_keys(";".join(numbers))})
            ),
        )
        return document, typed

    def _document(self, cells: dict[str, str], kind: Kind, claimed: str, repairs: list[Repair]) -> Document:
        def note(name: str, repair: str, before: str, after: str) -> None:
            if before != after:
                repairs.append(Repair(self._header_of.get(name, ""), repair, before, after))

        abstract = cells["summary"] if kind == Kind.PAPER else ""
        summary, stray_criteria = split_off_criteria("" if abstract else cells["summary"])
        note("summary", "criteria_in_purpose", cells["summary"], abstract or summary)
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
        pmids += "".join(f" {line}" for line in cells["mentions"].split("\n") if line.startswith("PMID:"))
        keys = identifier_keys(without_nct_ids(cells["identifiers"]) + "\n" + cells["doi"])
        keys |= publication_keys(pmids) | registry_numbers(cells["nct_id"] + "\n" + claimed)
        publications = {key for key in keys if ":" in key}
        first = ("primary", cells["primary_outcomes"]) if cells["primary_outcomes"] else ("", cells["outcomes"])
        people = one_line(cells["investigator"] or cells["authors"].replace("\n", "; ") * (kind == Kind.PAPER))
        year = re.search(YEAR, cells["published"]) if kind == Kind.PAPER else None
        # A column counts before what the abstract says.
        return Document(
            kind=kind,
            acronym=one_line(cells["acronym"]),
            identifiers=tuple(sorted(key for key in keys - publications if not nct_ids_in(key))),
            publications=tuple(sorted(key for key in publications if not nct_ids_in(key))),
            sponsor=one_line(cells["sponsor"]),
            investigators=(people,) if people else (),
            status="COMPLETED" if values.says_completed(cells["status"]) else "",
            phase=phase_named(values.read_phases(cells["phase"]) or phases_named(abstract[:LONGEST_ABSTRACT])),
            start_date=start_date or recruitment_start(abstract),
            registered_on=self._registered_on(cells["registered_on"]),
            published=int(year.group()) if year else None,
            enrollment=enrollment or people_enrolled(abstract),
            conditions=items_listed(cells["conditions"]) + keywords,  # a list's keywords are mostly diseases
            interventions=items_listed(cells["interventions"]),
            summary=summary,
            abstract=abstract,
            criteria="\n".join(filter(None, sections)),
            outcomes=(*entries_in_cell(*first), *entries_in_cell("secondary", cells["secondary_outcomes"])),
        )
