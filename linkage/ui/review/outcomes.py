"""Papers' outcomes on the review page. A rater sees nobody else's verdict on a paper before giving their own."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

from linkage.decisions.history import owners, row_finder
from linkage.decisions.making import ListRow
from linkage.decisions.ratings import Rating, can_see_others, make_rating
from linkage.decisions.store import Action, Decision
from linkage.errors import InputError
from linkage.outcomes.audit import Alignment, Pairing, findings_on
from linkage.outcomes.verdict import Switching, in_sum
from linkage.results.store import reading
from linkage.text.normalise import digest, fold
from linkage.ui.review.board import Row
from linkage.ui.review.desk import Desk, StaleError
from linkage.ui.review.opinions import opinion_on

_LISTED = 200


class Paper(NamedTuple):
    """`audit` is its row of store.audits."""

    row: Row
    audit: dict[str, Any]
    ratings: list[Decision]

    @property
    def version(self) -> str:
        return digest(self.row.identity, self.audit["registration"], self.audit["alignment"], self.audit["verdict"])

    def own(self, by: str) -> list[Decision]:
        return [one for one in self.ratings if one.decided_by.casefold() == by.strip().casefold()]

    def must_be_reconciled(self, by: str) -> bool:
        latest = {one.decided_by.casefold(): Rating.of(one) for one in self.ratings}.values()
        is_settled = any(one.reconciles for one in latest) or len({one.verdict for one in latest}) == 1
        return can_see_others(by, self.ratings) and not is_settled


_VIEWS: dict[str, Callable[[Paper, str], bool]] = {
    "to_rate": lambda paper, by: not paper.own(by),
    "to_reconcile": Paper.must_be_reconciled,
    "rated": lambda paper, by: bool(paper.own(by)),
}


class OutcomeDesk:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def browse(self, view: str, words: str, by: str) -> dict[str, Any]:
        """The likeliest changes come first."""
        if view not in _VIEWS:
            raise InputError(f"There is no view called '{view}'.")
        papers = self._papers()
        listed = [
            {"number": number, "record_id": paper.row.record.record_id, "title": paper.row.record.title}
            | {name: paper.audit[name] for name in ("verdict", "chance")}
            for number, paper in papers.items()
            if _VIEWS[view](paper, by) and all(word in paper.row.text for word in fold(words).split())
        ]
        latest = self._latest(papers, by)
        return {
            "papers": listed[:_LISTED],
            "counts": {name: sum(is_in(paper, by) for paper in papers.values()) for name, is_in in _VIEWS.items()},
            "latest": latest and {"name": latest[1].record_id, "decided_at": latest[1].decided_at},
        }

    def show(self, number: int, by: str) -> dict[str, Any]:
        paper = self._paper(number)
        record, audit = paper.row.record, paper.audit
        alignment = Alignment.from_json(audit["alignment"]) if audit["alignment"] else Alignment([], [], [])
        seen = paper.ratings if can_see_others(by, paper.ratings) else paper.own(by)
        corrected = [
            pairs for one in paper.own(by) if (pairs := Rating.of(one).pairs) is not None and _fit(pairs, alignment)
        ]
        sides = {
            name: [{"role": one.role, "text": one.outcome.text, "time": one.outcome.time_frame} for one in side]
            for name, side in (("reported", alignment.mine), ("registered", alignment.registered))
        }
        return {
            "number": number,
            "version": paper.version,
            "identity": paper.row.identity,
            "record_id": record.record_id,
            "title": record.title,
            "byline": " ".join(
                map(str, filter(None, (record.citation.authors.replace("\n", "; "), record.citation.year)))
            ),
            "text": record.text,
            "opinion": opinion_on(self._desk.workspace, "outcomes", [(paper.row.list_name, record.key)]),
            "quotes": (audit["primary_quote"] or "").split(" || "),
            "pairs": [alignment.pairs, *corrected][-1],
            "ratings": [
                {"by": one.decided_by, "at": one.decided_at, "note": one.note} | vars(Rating.of(one)) for one in seen
            ],
            **sides,
            **{name: audit[name] for name in ("registration", "verdict", "chance", "reason", "registration_change")},
            **{name: audit[name] and str(audit[name]) for name in ("registered_on", "started_on")},
        }

    def follows_from(self, number: int, pairs: Pairing) -> dict[str, Any]:
        """The verdict that a corrected pairing would give."""
        alignment = self._alignment(self._paper(number), pairs)
        verdict, _, reason = in_sum(findings_on(alignment.mine, alignment.registered, pairs))
        return {"verdict": verdict, "reason": reason}

    def rate(self, number: int, verdict: Switching, pairs: Pairing | None, *, version: str, by: str, note: str) -> None:
        paper, board, corrected = self._paper(number), self._desk.board, None
        if version != paper.version:
            raise StaleError("This paper has been audited again since it was shown.")
        if pairs is not None:
            alignment = self._alignment(paper, pairs)
            corrected = pairs, findings_on(alignment.mine, alignment.registered, pairs)
        row = ListRow(paper.row.list_name, paper.row.record, row_finder(board.records(paper.row.list_name)))
        registration = paper.audit["registration"]
        board.store.add([make_rating(row, registration, verdict, paper.ratings, by=by, note=note, corrected=corrected)])
        self._desk.publish_soon()

    def undo(self, by: str, decided_at: str) -> dict[str, Any]:
        latest = self._latest(self._papers(), by)
        if not latest or latest[1].decided_at != decided_at:
            raise StaleError("That is no longer your last verdict.")
        self._desk.board.store.undo(latest[1])
        self._desk.publish_soon()
        return {"number": latest[0]}

    def _latest(self, papers: dict[int, Paper], by: str) -> tuple[int, Decision] | None:
        own = ((number, one) for number, paper in papers.items() for one in paper.own(by))
        return max(own, key=lambda found: found[1].decided_at, default=None)

    def _alignment(self, paper: Paper, pairs: Pairing) -> Alignment:
        alignment = paper.audit["alignment"] and Alignment.from_json(paper.audit["alignment"])
        if not (isinstance(alignment, Alignment) and _fit(pairs, alignment)):
            raise StaleError("This paper has been audited again since it was shown.")
        return alignment

    def _paper(self, number: int) -> Paper:
        if not (paper := self._papers().get(number)):
            raise StaleError("That paper is no longer audited against that registration.")
        return paper

    def _papers(self) -> dict[int, Paper]:
        board = self._desk.board
        with reading(self._desk.workspace) as results:
            audits = results.rows("FROM store.audits ORDER BY chance DESC NULLS LAST, list_name, record_key")
        ratings = defaultdict(list)
        for name, decisions in board.decisions.items():
            for one, record in owners(board.records(name), [d for d in decisions if d.action == Action.RATE]).items():
                ratings[name, record and record.key, one.nct_id].append(one)
        rows = {(row.list_name, row.record.key): row for row in board.rows.values()}
        return {
            row.number: Paper(row, audit, ratings[row.list_name, row.record.key, audit["registration"]])
            for audit in audits
            if (row := rows.get((audit["list_name"], audit["record_key"])))
        }


def _fit(pairs: Pairing, alignment: Alignment) -> bool:
    return all(0 <= a < len(alignment.mine) and 0 <= b < len(alignment.registered) for a, b in pairs)
