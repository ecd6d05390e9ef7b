"""Taking reviewers' decisions. Each is about what its reviewer saw, and is refused if that has changed."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from linkage.decisions.history import owners, row_finder
from linkage.decisions.making import ListRow, make_decision
from linkage.decisions.store import Action, Decision, now
from linkage.errors import InputError
from linkage.jobs.deciding import show_decisions
from linkage.storage.workspace import Workspace
from linkage.ui.review.board import Board, Row
from linkage.ui.review.browsing import entry, is_automatic_link, is_by_language_model
from linkage.ui.review.showing import version_of

# Publishing rewrites results.duckdb, so decisions made in quick succession share one rewrite.
_SECONDS_BEFORE_PUBLISHING = 2.0
_TICKED = "ticked "


class StaleError(InputError):
    """What the reviewer saw is no longer so."""


@dataclass(frozen=True, kw_only=True)
class Answer:
    """`version` is the row's as it was shown, and `study_version` the study's."""

    action: Action
    nct_id: str
    by: str
    note: str
    version: object
    study_version: str
    is_spot_check: bool


class Desk:
    """Not thread-safe: the server handles one request at a time. Publishing shares nothing with it."""

    def __init__(self, workspace: Workspace, list_name: str | None) -> None:
        self.workspace, self.list_name, self.board = workspace, list_name, Board(workspace, list_name)
        self._timer: threading.Timer | None = None

    def decide(self, number: int, answer: Answer) -> dict[str, Any]:
        row = self.board.row(number)
        self.board.store.add([self._decision(row, answer)])
        return self._changed(row)

    def decide_together(self, answers: Mapping[int, Answer]) -> None:
        """All or none, by row number."""
        decisions, sheet = [], f"{_TICKED}{now()}"
        for row, answer in ((self.board.row(number), answer) for number, answer in answers.items()):
            try:
                decisions.append(replace(self._decision(row, answer), sheet=sheet))
            except InputError as error:
                raise type(error)(f"{row.record.record_id}: {error}") from error
        self.board.store.add(decisions)
        self.publish_soon()

    def _decision(self, row: Row, answer: Answer) -> Decision:
        board = self.board
        _refuse_stale_row(row, answer.version)
        records = board.records(row.list_name)
        subject = ListRow(row.list_name, row.record, row_finder(records))
        decision = make_decision(board.registry, subject, answer.action, answer.nct_id, by=answer.by, note=answer.note)
        for study in board.registry.studies([decision.nct_id], ("nct_id", "content_hash")).values():
            if answer.study_version not in ("", study.content_hash):
                raise StaleError(f"{study.nct_id} has changed in the registry since it was shown.")
        if owners(records, [decision])[decision] is not row.record:
            raise InputError("This row cannot be told from another on the list. Give each its own ID, and match again.")
        if not (answer.is_spot_check and is_automatic_link(row)):
            return decision
        checked = row.verdict.decided_by * is_by_language_model(row)
        return replace(decision, spot_check=row.verdict.nct_id or "", detail=checked)

    def latest(self, by: str) -> list[tuple[Row, Decision]]:
        """The reviewer's latest decision and any ticked with it, of those that nobody has decided over."""
        last = ((row, row.history.decisions[-1]) for row in self.board.rows.values() if row.history.decisions)
        own = [(row, one) for row, one in last if one.decided_by.casefold() == by.strip().casefold()]
        own.sort(key=lambda found: found[1].decided_at, reverse=True)
        sheet = own[0][1].sheet if own else ""
        return [found for found in own if found[1].sheet == sheet] if sheet.startswith(_TICKED) else own[:1]

    def undo(self, by: str, decided_at: str) -> dict[str, Any]:
        """`decided_at` names the decision that the reviewer means."""
        found = self.latest(by)
        if not found or found[0][1].decided_at != decided_at:
            raise StaleError("Your last decision was not undone, since it has been undone or decided over elsewhere.")
        self.board.store.add([], undoing=[decision for _, decision in found])
        row, decision = found[0]
        return self._changed(row) | {"note": decision.note}

    def close(self) -> None:
        if self._timer:
            self.publish_now()
        self.board.registry.close()

    def publish(self) -> None:
        """A pair may have a row in a list that is not on the board."""
        paired = {one.list_name for one in self.board.store.history() if one.pair}
        show_decisions(self.workspace, paired.union(self.board.lists))

    def publish_soon(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = threading.Timer(_SECONDS_BEFORE_PUBLISHING, self.publish)
        self._timer.start()

    def publish_now(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        self.publish()

    def _changed(self, row: Row) -> dict[str, Any]:
        self.publish_soon()
        self.board.refresh()
        return entry(self.board.rows.get(row.number, row))


def _refuse_stale_row(row: Row, seen: object) -> None:
    current, seen = version_of(row), seen if isinstance(seen, dict) else {}
    if seen.get("record") != current["record"]:
        raise StaleError("This row has changed on the list since it was shown.")
    if seen.get("decisions") != current["decisions"]:
        who = row.history.decisions[-1].decided_by if row.history.decisions else "Someone"
        raise StaleError(f"{who} has made or undone a decision on this row since it was shown.")
    if seen.get("result") != current["result"]:
        raise StaleError("A new run has changed this row's result since it was shown.")
