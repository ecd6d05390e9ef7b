"""One row as the page shows it, and the search for another study."""

import re
from typing import Any

from linkage.decisions.making import study_named
from linkage.decisions.store import ON_A_LINK, Decision
from linkage.documents.document import Document
from linkage.documents.record import WHOLE_TEXT
from linkage.judge.candidate import Candidate, chances_of
from linkage.links.verdict import LinkDecision
from linkage.profiles.reading import profiles_of
from linkage.registries.reader import Registry
from linkage.search.blend import search_documents
from linkage.text.identifiers import declared_ids, identifier_keys, nct_ids_in, squeeze
from linkage.text.normalise import digest
from linkage.ui.review.board import Board, Row
from linkage.ui.review.browsing import Filter, entry, fitting, is_waiting
from linkage.ui.review.comparison import as_typed, marked_fields, side_by_side, summary_of

_NUMBERED = re.compile(r"(?i)\bnct[\s#-]*\d+$")
_CANDIDATES_SHOWN = 4
_SEARCH_HITS = 8
_PROPOSALS_SHOWN = 50
_LIKELIER_THAN_NOT = 0.5


def version_of(row: Row) -> dict[str, str]:
    """What a reviewer saw of a row, in parts, so that a refusal can say which has changed."""
    model = row.by_model
    return {
        "record": digest(row.record.cells_digest),
        "decisions": digest([one.decided_at for one in row.history.decisions]),
        "result": digest(model.decision, model.id_status, model.best and model.best.nct_id),
    }


def show(board: Board, number: int, typed_id: str = "") -> dict[str, Any]:
    """`typed_id` puts first a study that the reviewer found. `preselected` may be accepted without being picked."""
    row, registry = board.row(number), board.registry
    offered, chances = _offered(row), chances_of(row.candidates, row.history.rejections)
    preselected = _preselected(row)
    if typed_id:
        preselected = study_named(registry, typed_id)
        own = next((one for one in row.candidates if one.nct_id == preselected), Candidate(preselected, ["search"], {}))
        offered = [own, *(one for one in offered if one.nct_id != preselected)]
    studies = registry.studies([one.nct_id for one in offered])
    compared = [
        side_by_side(row.record, one, studies[one.nct_id], registry.lexicon)
        | {"probability": chances.get(one.nct_id), "version": studies[one.nct_id].content_hash}
        | {"taken_by": board.others_linked_to(one.nct_id, row)}
        for one in offered
        if one.nct_id in studies
    ]
    return entry(row) | {
        "version": version_of(row),
        "reason": row.verdict.reason,
        "candidates": compared,
        "preselected": preselected,
        "proposed": row.verdict.proposed_nct_id,
        "typed_id": row.record.nct_cell if row.record.declared else "",
        "history": _history(board, row),
        "cells": [[header, cell] for header, cell in row.record.cells.items() if cell.strip() and header != WHOLE_TEXT],
    }


def likeliest(board: Board, chosen: Filter) -> dict[str, Any]:
    """The waiting rows that have a study preselected, the surest first."""
    rows = [row for row in fitting(list(board.rows.values()), chosen) if chosen.list in ("", row.list_name)]
    easy = [(row, nct_id) for row in rows if is_waiting(row) and not row.verdict.kind and (nct_id := _preselected(row))]
    easy.sort(key=lambda pair: -(pair[0].verdict.probability_with_id or 0))
    studies = board.registry.studies([nct_id for _, nct_id in easy[:_PROPOSALS_SHOWN]])
    shown = [_proposal(board, row, studies[nct_id]) for row, nct_id in easy[:_PROPOSALS_SHOWN] if nct_id in studies]
    return {"proposals": shown, "more": len(easy[_PROPOSALS_SHOWN:])}


def _proposal(board: Board, row: Row, study: Document) -> dict[str, Any]:
    _, mine, theirs = marked_fields(as_typed(row.record), study, board.registry.lexicon)[0]
    return entry(row) | {
        "version": version_of(row),
        "reason": row.verdict.reason,
        "probability": row.verdict.probability_with_id,
        "titles": [mine, theirs],
        "study": summary_of(study)
        | {"version": study.content_hash, "taken_by": board.others_linked_to(study.nct_id, row)},
    }


def search(registry: Registry, text: str) -> list[dict[str, Any]]:
    """Eight digits are more often a protocol number than an NCT ID without its letters."""
    if named := nct_ids_in(text) or _NUMBERED.findall(text):
        found = [study_named(registry, nct_id) for nct_id in named[:_SEARCH_HITS]]
        return list(map(summary_of, registry.studies(found).values()))
    by_key = "SELECT nct_id FROM identifiers SEMI JOIN wanted USING (key) ORDER BY shared_by, nct_id"
    found = registry.query(by_key, identifier_keys(text) | {squeeze(text)})[0].to_pylist()
    named = [one.nct_id for one in declared_ids(text)]
    found += registry.current_ids(named).values()
    asked = [Document(title=text)]
    found += [hit.nct_id for hit in next(search_documents(asked, profiles_of(asked), registry))]
    found = list(dict.fromkeys(found))[:_SEARCH_HITS]
    studies = registry.studies(found)
    return [summary_of(studies[nct_id]) for nct_id in found]


def _offered(row: Row) -> list[Candidate]:
    """The verdict's study comes first, and the list's own beside it."""
    best = row.verdict.best
    remaining = [one for one in row.candidates if one.nct_id not in row.history.rejections]
    ordered = [*filter(None, [best]), *(one for one in remaining if one.declared_as), *remaining[:_CANDIDATES_SHOWN]]
    return list({one.nct_id: one for one in ordered}.values())


def _preselected(row: Row) -> str | None:
    verdict = row.verdict
    if verdict.decision != LinkDecision.REVIEW or verdict.best is None:
        return verdict.nct_id
    is_likely = (verdict.probability_with_id or 0) >= _LIKELIER_THAN_NOT
    return verdict.best.nct_id if is_likely and not verdict.best.differs else None


def _history(board: Board, row: Row) -> list[dict[str, Any]]:
    def told(one: Decision, *, is_undone: bool) -> dict[str, Any]:
        said = {name: getattr(one, name) for name in ("action", "nct_id", "decided_by", "decided_at", "note")}
        return said | {"is_undone": is_undone}

    undone = [
        one
        for one in board.store.undone()
        if (one.list_name, one.record_key) == (row.list_name, row.record.key) and one.action in ON_A_LINK
    ]
    both = [told(one, is_undone=False) for one in row.history.decisions] + [told(one, is_undone=True) for one in undone]
    return sorted(both, key=lambda one: one["decided_at"], reverse=True)
