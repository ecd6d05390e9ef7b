"""Choosing rows: by what became of them, by list and department, and by words."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from linkage.decisions.store import LANGUAGE_MODEL
from linkage.errors import InputError
from linkage.links.verdict import LinkDecision
from linkage.text.normalise import fold
from linkage.ui.review.board import Board, Row

_SPOT_CHECKS = ("spot_check", "spot_check_of_language_model")
_ROWS_SENT, _ROWS_BEFORE = 60, 5
_SAMPLE = 50


def is_waiting(row: Row) -> bool:
    return row.verdict.decision == LinkDecision.REVIEW


def is_automatic_link(row: Row) -> bool:
    return row.verdict.decision == LinkDecision.LINKED and not row.history.decisions


def is_by_language_model(row: Row) -> bool:
    return row.verdict.decided_by.startswith(LANGUAGE_MODEL)


def _spot_check(*, of_language_model: bool) -> tuple[Callable[[Row], bool], Callable[[Row], bool]]:
    """The judge's links and a language model's are sampled apart, since each has a precision of its own."""
    return (
        lambda row: is_automatic_link(row) and is_by_language_model(row) == of_language_model,
        lambda row: any(one.spot_check and bool(one.detail) == of_language_model for one in row.history.decisions),
    )


# The rows that a view lists, and those that it counts as done.
_VIEWS: dict[str, tuple[Callable[[Row], bool], Callable[[Row], bool] | None]] = {
    "review": (is_waiting, lambda row: row.by_model.decision == LinkDecision.REVIEW and not is_waiting(row)),
    "all": (lambda row: True, None),
    "linked": (is_automatic_link, None),
    "no_match": (lambda row: row.verdict.decision == LinkDecision.NO_MATCH, None),
    "decided": (lambda row: bool(row.history.decisions), None),
    "spot_check": _spot_check(of_language_model=False),
    "spot_check_of_language_model": _spot_check(of_language_model=True),
}


@dataclass(frozen=True, kw_only=True)
class Filter:
    """`kind` is the status of the row's own ID. An empty field lets every row through."""

    view: str = "review"
    list: str = ""
    department: str = ""
    kind: str = ""
    words: str = ""

    def __post_init__(self) -> None:
        if self.view not in _VIEWS:
            raise InputError(f"There is no view called '{self.view}'.")


def entry(row: Row) -> dict[str, Any]:
    last = row.history.decisions[-1] if row.history.decisions else None
    return {
        "number": row.number,
        "identity": row.identity,
        "decided": last and {"by": last.decided_by, "at": last.decided_at, "note": last.note},
        "list": row.list_name,
        "record_id": row.record.record_id,
        "title": row.record.title,
        "department": row.record.department,
        "id_status": row.id_status,
        "decision": row.verdict.decision,
        "nct_id": row.verdict.nct_id,
    }


def browse(board: Board, chosen: Filter, at: int | None) -> dict[str, Any]:
    """The rows around the one numbered `at`, and the number of the `next` after it.

    Whatever the rest of the filter, `named` is the row whose ID the words are, and `anywhere` counts those with them.
    """
    is_listed, is_done = _VIEWS[chosen.view]
    in_list = [row for row in board.rows.values() if chosen.list in ("", row.list_name)]
    rows = _in_order(in_list if chosen.view in _SPOT_CHECKS else fitting(in_list, chosen), chosen)
    listed, done = list(filter(is_listed, rows)), sum(map(is_done, rows)) if is_done else None
    if chosen.view in _SPOT_CHECKS:
        listed = listed[: _SAMPLE - (done or 0) % _SAMPLE]
    places = {row.number: place for place, row in enumerate(rows)}
    later = [row for row in listed if places[row.number] > places.get(-1 if at is None else at, -1)]
    first = max(0, len(listed) - len(later) - _ROWS_BEFORE - 1)
    departments = {row.record.department.casefold(): row.record.department for row in in_list if row.record.department}
    counts = Counter(row.record.department.casefold() for row in in_list if is_listed(row))
    worded = fitting(list(board.rows.values()), Filter(words=chosen.words)) if chosen.words.strip() else []
    named = [row for row in worded if row.record.record_id.casefold() == chosen.words.strip().casefold()]
    named = [row for row in named if row.list_name == chosen.list] or named
    return {
        "named": named[0].number if len(named) == 1 else None,
        "anywhere": len(worded),
        "is_last": not later,
        "rows": list(map(entry, listed[first : first + _ROWS_SENT])),
        "next": next((row.number for row in later + listed), None),
        "listed": len(listed),
        "done": done,
        "in_any_view": len(rows),
        "lists": list(board.lists),
        "departments": [(name, counts[key]) for key, name in sorted(departments.items())],
    }


def fitting(rows: list[Row], chosen: Filter) -> list[Row]:
    """A word must begin one of the row's, so that "urology" does not find Neurology."""
    patterns = [re.compile(rf"(?<![^\W_]){re.escape(word)}") for word in fold(chosen.words).split()]

    def has_words(row: Row) -> bool:
        named = (row.verdict.best and row.verdict.best.nct_id, row.verdict.declared_nct_id)
        ids = " ".join(f"{nct_id} {nct_id[3:]}" for nct_id in named if nct_id).lower()
        said = fold(" ".join(f"{one.decided_by} {one.decided_at[:10]} {one.note}" for one in row.history.decisions))
        return all(any(map(pattern.search, (row.text, ids, said))) for pattern in patterns)

    return [
        row
        for row in rows
        if chosen.department.casefold() in ("", row.record.department.casefold())
        and chosen.kind in ("", row.id_status)
        and (not patterns or has_words(row))
    ]


def _in_order(rows: list[Row], chosen: Filter) -> list[Row]:
    """The board has them in order of urgency. A row that the words name outright comes first."""
    if chosen.view in _SPOT_CHECKS:
        return sorted(rows, key=lambda row: row.draw)
    if chosen.view == "decided":
        rows = sorted(rows, key=lambda row: [one.decided_at for one in row.history.decisions[-1:]], reverse=True)
    elif chosen.view != "review":
        rows = sorted(rows, key=lambda row: (row.list_name, row.record.row_number))
    named = chosen.words.strip().casefold()
    return sorted(rows, key=lambda row: row.record.record_id.casefold() != named)
