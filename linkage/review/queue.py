"""What the review page works on: the queue in memory, and decisions that go to disk at once."""

import threading
from dataclasses import dataclass
from typing import Any

from linkage.candidates.lexical import LexicalSearch
from linkage.errors import InputError
from linkage.ranking.candidate import Candidate
from linkage.ranking.model import Thresholds
from linkage.records.record import Record
from linkage.registry.build import open_registry
from linkage.registry.study import Study
from linkage.results.deciding import ListRow, make_decision, show_decisions, study_named
from linkage.results.safekeeping import whole_store
from linkage.results.store import reading
from linkage.review.comparison import side_by_side, summary_of
from linkage.text.identifiers import declared_ids, identifier_keys
from linkage.verdicts.history import DecisionHistory, histories, row_finder
from linkage.verdicts.settling import settle
from linkage.verdicts.verdict import IdStatus, LinkDecision, Verdict, chances_of
from linkage.workspace.decisions import Action, Decision
from linkage.workspace.layout import Workspace

_CANDIDATES_SHOWN = 4
_SEARCH_HITS = 8
# Publishing rewrites results.duckdb, so decisions made in quick succession share one rewrite.
_SECONDS_BEFORE_PUBLISHING = 2.0


@dataclass
class _Row:
    list_name: str
    record: Record
    candidates: list[Candidate]
    thresholds: Thresholds
    history: DecisionHistory
    verdict: Verdict


class ReviewQueue:
    """Not thread-safe: the server handles one request at a time. Publishing shares nothing with it."""

    def __init__(self, workspace: Workspace, list_name: str | None) -> None:
        self._workspace, self._store = workspace, whole_store(workspace)
        self._registry = open_registry(workspace)
        self._made: list[tuple[int, Decision]] = []
        self._timer: threading.Timer | None = None
        with reading(workspace) as results:
            self._lists = [list_name] if list_name else results.list_names()
            self._records = {name: results.records(name) for name in self._lists}
            rows = []
            for name, records in self._records.items():
                candidates = results.candidates(name, [record.key for record in records])
                decided, thresholds = histories(records, self._store.in_force(name)), results.thresholds(name)
                known = self._registry.current_ids({n for history in decided.values() for n in history.nct_ids})
                for record in records:
                    facts = record, candidates[record.key], thresholds, decided.get(record.key, DecisionHistory())
                    rows.append(_Row(name, *facts, settle(*facts, known)))
        self._rows = sorted((row for row in rows if row.verdict.decision == LinkDecision.REVIEW), key=_urgency)
        self._studies = self._registry.studies({c.nct_id for row in self._rows for c in self._offered(row)})
        self._lexicon = self._registry.lexicon

    def entries(self) -> list[dict[str, Any]]:
        return [self._entry(number) for number in range(len(self._rows))]

    def show(self, number: int, typed_id: str = "") -> dict[str, Any]:
        """A row beside its candidates. `typed_id` puts a study that the reviewer found first."""
        row = self._row(number)
        offered, chances = self._offered(row), chances_of(row.candidates, row.history.rejections)
        if typed_id:
            nct_id = study_named(self._registry, typed_id)
            own = next((one for one in row.candidates if one.nct_id == nct_id), Candidate(nct_id, ["search"], {}))
            offered = [own, *(one for one in offered if one.nct_id != nct_id)]
        self._studies |= self._fetch([one.nct_id for one in offered if one.nct_id not in self._studies])
        compared = [
            side_by_side(row.record, one, self._studies[one.nct_id], self._lexicon)
            | {"probability": chances.get(one.nct_id)}
            for one in offered
            if one.nct_id in self._studies
        ]
        own_cells = [[header, cell] for header, cell in row.record.cells.items() if cell.strip()]
        return self._entry(number) | {"reason": row.verdict.reason, "candidates": compared, "cells": own_cells}

    def search(self, text: str) -> list[dict[str, Any]]:
        found = list(self._registry.current_ids([one.nct_id for one in declared_ids(text)]).values())
        by_key = "SELECT nct_id FROM identifiers SEMI JOIN wanted USING (key) ORDER BY shared_by, nct_id"
        found += self._registry.query(by_key, identifier_keys(text))[0].to_pylist()
        terms = self._lexicon.terms(text)
        found += LexicalSearch(self._registry, terms).search(dict.fromkeys(terms, 1.0), _SEARCH_HITS)
        found = list(dict.fromkeys(found))[:_SEARCH_HITS]
        studies = self._fetch(found)
        return [summary_of(studies[nct_id]) for nct_id in found]

    def decide(self, number: int, action: Action, typed_id: str, by: str, note: str) -> dict[str, Any]:
        row = self._row(number)
        subject = ListRow(row.list_name, row.record, row_finder(self._records[row.list_name]))
        decision = make_decision(self._registry, subject, action, typed_id, by=by, note=note)
        self._store.add([decision])
        self._made.append((number, decision))
        return self._settle_again(number)

    def undo(self) -> dict[str, Any]:
        if not self._made:
            raise InputError("There is nothing to undo since this page was started.")
        number, decision = self._made[-1]
        self._store.undo(decision)
        self._made.pop()
        return self._settle_again(number)

    def close(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
            self.publish()
        self._registry.close()

    def publish(self) -> None:
        show_decisions(self._workspace, self._lists)

    def _settle_again(self, number: int) -> dict[str, Any]:
        row = self._rows[number]
        decided = histories(self._records[row.list_name], self._store.in_force(row.list_name))
        row.history = decided.get(row.record.key, DecisionHistory())
        known = self._registry.current_ids(row.history.nct_ids)
        row.verdict = settle(row.record, row.candidates, row.thresholds, row.history, known)
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_SECONDS_BEFORE_PUBLISHING, self.publish)
        self._timer.start()
        return self._entry(number)

    def _fetch(self, nct_ids: list[str]) -> dict[str, Study]:
        return self._registry.studies(nct_ids) if nct_ids else {}

    def _row(self, number: int) -> _Row:
        if not 0 <= number < len(self._rows):
            raise InputError("That row is not in the queue. Reload the page.")
        return self._rows[number]

    def _entry(self, number: int) -> dict[str, Any]:
        row = self._rows[number]
        return {
            "number": number,
            "key": row.record.key,
            "list": row.list_name,
            "record_id": row.record.record_id,
            "title": row.record.title,
            "department": row.record.department,
            "id_status": row.verdict.id_status,
            "declared_nct_id": row.verdict.declared_nct_id,
            "decision": row.verdict.decision,
            "nct_id": row.verdict.nct_id,
        }

    @staticmethod
    def _offered(row: _Row) -> list[Candidate]:
        remaining = [one for one in row.candidates if one.nct_id not in row.history.rejections]
        return [one for at, one in enumerate(remaining) if at < _CANDIDATES_SHOWN or one.declared_as]


def _urgency(row: _Row) -> tuple[bool, float]:
    return row.verdict.id_status != IdStatus.CONFLICT, -(row.verdict.probability or 0)
