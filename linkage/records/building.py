"""From one row's cells, by field, to a record."""

import logging
from dataclasses import replace
from itertools import pairwise
from typing import Any

import polars as pl

from linkage.records import papers, values
from linkage.records.cleaning import SiteNames, split_keywords, split_off_criteria
from linkage.records.columns import ColumnMap
from linkage.records.id_columns import own_numbers
from linkage.records.numbers import numbers_in
from linkage.records.record import Record, Repair, Trial
from linkage.records.rows import Row
from linkage.records.titles import is_foreign, split_off_ids, without_filler, without_translation
from linkage.text.identifiers import (
    declared_ids,
    identifier_keys,
    nct_ids_as_typed,
    nct_ids_in,
    publication_keys,
    registry_numbers,
    without_nct_ids,
)
from linkage.text.normalise import digest, fold, one_line

log = logging.getLogger(__name__)

_PROSE_FIELDS = ("conditions", "interventions", "primary_outcomes", "secondary_outcomes")
_TITLE_REPAIRS = ("translation", "id_in_title", "filler_in_title", "site_in_title")
_NAME_FIELDS = ("acronym", "sponsor", "investigator")


def _first_with_ids(nct_cell: str, elsewhere: str) -> str:
    """A placeholder such as "pending" gives way to an ID that the row has elsewhere."""
    typed = " ".join(dict.fromkeys(nct_ids_as_typed(elsewhere)))
    return typed if declared_ids(typed) and not declared_ids(nct_cell) else nct_cell


class RecordBuilder:
    def __init__(self, headers: list[str], mapping: ColumnMap, fields: pl.DataFrame, day_first: bool | None) -> None:
        self._headers = headers
        self._header_of = {name: " + ".join(names) for name, names in mapping.items()}
        self._own_id_at = headers.index(mapping["record_id"][0]) if "record_id" in mapping else None
        self._are_papers = papers.are_papers(mapping, headers)
        self._sites = SiteNames(fields["sites"])
        self._day_first = values.day_comes_first(fields["start_date"]) if day_first is None else day_first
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
        if self._are_papers and (registration := papers.copied_registration(cells)):
            cells = cells | {"identifiers": f"{cells['identifiers']}\n{registration}"}
        is_paper = self._are_papers and not registration
        # Without a column of its own, an NCT ID may sit among the other identifiers, or label the title.
        nct_cell = _first_with_ids(cells["nct_id"], cells["identifiers"] + "\n" + own_id)
        review_sign = papers.about_other_trials(title, cells["summary"], cells["paper_type"]) * is_paper
        mentions = "" if review_sign else cells["mentions"]
        likely = plain = own_numbers(papers.without_citations(mentions) if is_paper else mentions)
        if is_paper:
            # An NCT ID is checked against its study. Nothing checks another registry's number, so that must be plainer.
            plain = own_numbers(papers.without_citations(mentions, is_strict=True))
        cells = cells | {"mentions": likely}
        trial, labels = self._with_titles(self._trial(cells, repairs), long, short, nct_cell, repairs)
        nct_cell = _first_with_ids(_first_with_ids(nct_cell, labels), cells["mentions"])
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
            trial=papers.as_paper(trial, cells) if is_paper else trial,
            review_sign=review_sign,
            numbers=tuple(numbers_in(f"{own_numbers(cells['identifiers'])};{cells['nct_id']};{plain};{labels}")),
            nct_cell=nct_cell,
            status=one_line(cells["status"]),
            department=one_line(cells["department"]),
            problem=row.problem or ("" if title else f"Line {row.line} has no title."),
            raw_text=row.raw if row.problem else "",
            cells=dict(zip(self._headers, row.cells, strict=True)),
            repairs=tuple(repairs),
        )

    def _with_titles(
        self, trial: Trial, long: list[str], short: list[str], nct_cell: str, repairs: list[Repair]
    ) -> tuple[Trial, str]:
        """The trial with its titles as they are matched, and the registry numbers that were taken out of them."""
        own_ids, labels = {one.nct_id for one in declared_ids(nct_cell)}, []

        def matched(name: str, cell: str) -> str:
            english = one_line(without_translation(cell))
            unlabelled, found = split_off_ids(english, own_ids)
            labels.extend(found)
            plain = without_filler(unlabelled)
            steps = [one_line(cell), english, unlabelled, plain, self._sites.dropped_from(plain)]
            for kind, (before, after) in zip(_TITLE_REPAIRS, pairwise(steps), strict=True):
                if before != after:
                    repairs.append(Repair(self._header_of[name], kind, before, after))
            return steps[-1]

        long, short = [matched("title", cell) for cell in long], [matched("short_title", cell) for cell in short]
        if len(long) > 1:  # the registry is in English, so a translation would only count against the right study
            long = [title for title in long if not is_foreign(title)] or long
        typed = "; ".join(labels)
        trial = replace(
            trial,
            title=[*long, *short, ""][0],
            short_title=[*short, ""][0],
            other_titles=(*long[1:], *short[1:]),
            identifiers=tuple(sorted({*trial.identifiers, *registry_numbers(typed)})),
        )
        return trial, typed

    def _trial(self, cells: dict[str, str], repairs: list[Repair]) -> Trial:
        def note(name: str, kind: str, before: str, after: str) -> None:
            if before != after:
                repairs.append(Repair(self._header_of.get(name, ""), kind, before, after))

        summary, stray_criteria = (cells["summary"], "") if self._are_papers else split_off_criteria(cells["summary"])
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
        keys = identifier_keys(without_nct_ids(cells["identifiers"]) + "\n" + cells["doi"])
        keys |= publication_keys(pmids) | registry_numbers(cells["nct_id"] + "\n" + cells["mentions"])
        text: dict[str, Any] = {name: cells[name] for name in _PROSE_FIELDS}
        text |= {name: one_line(cells[name]) for name in _NAME_FIELDS}
        text["primary_outcomes"] = text["primary_outcomes"] or cells["outcomes"]
        return Trial(
            identifiers=tuple(sorted(key for key in keys if not nct_ids_in(key))),
            phases=values.read_phases(cells["phase"]),
            start_date=start_date,
            enrollment=enrollment,
            keywords=keywords,
            summary=summary,
            criteria="\n".join(filter(None, sections)),
            is_completed=values.says_completed(cells["status"]),
            outcomes_have_roles=bool(cells["primary_outcomes"] or not cells["outcomes"]),
            **text,
        )
