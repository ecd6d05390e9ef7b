"""What the review page may ask of its server."""

import secrets
import threading
from dataclasses import fields
from functools import partial
from typing import Any

import msgspec
from flask import Flask, Response, abort, jsonify, request

from linkage.decisions.store import ON_A_LINK, Action
from linkage.errors import InputError, TrialLinkError
from linkage.outcomes.audit import Pairing
from linkage.outcomes.verdict import Switching
from linkage.ui.review import showing
from linkage.ui.review.browsing import Filter, browse
from linkage.ui.review.desk import Answer, Desk, StaleError
from linkage.ui.review.opinions import opinion_on
from linkage.ui.review.outcomes import OutcomeDesk
from linkage.ui.review.pairs import PairDesk
from linkage.ui.review.secret import require_secret

LOOPBACK = "127.0.0.1"
_LONGEST_QUERY = 500
_PAGES = {"/": "review.html", **{f"/{name}": f"{name}.html" for name in ("pairs", "proposals", "outcomes")}}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class _Api:
    def __init__(self, desk: Desk, suggested_name: str) -> None:
        self._desk, self._board, self._suggested_name = desk, desk.board, suggested_name
        # Rows are numbered afresh at each start, so a page left open from an earlier one must not decide.
        self.sitting = secrets.token_hex(8)
        self._pairs = PairDesk(desk)

    def start(self) -> dict[str, Any]:
        return {"sitting": self.sitting, "suggested_name": self._suggested_name}

    def rows(self) -> dict[str, Any]:
        return browse(self._board, _filter(), request.args.get("at", type=int)) | self._latest()

    def proposals(self) -> dict[str, Any]:
        return showing.likeliest(self._board, _filter()) | self._latest()

    def _latest(self) -> dict[str, Any]:
        """What Undo would take back."""
        if not (own := self._desk.latest(request.args.get("by", ""))):
            return {"latest": None}
        name = own[0][0].record.record_id if len(own) == 1 else f"{len(own)} rows"
        return {"latest": {"name": name, "decided_at": own[0][1].decided_at}}

    def row(self, number: int) -> dict[str, Any]:
        row = self._board.row(number)
        group = self._pairs.companions(row.list_name, row.record.key)
        opinion = opinion_on(self._desk.workspace, "study", [(row.list_name, row.record.key)])
        return showing.show(self._board, number, request.args.get("study", "")) | {"group": group, "opinion": opinion}

    def search(self) -> list[dict[str, Any]]:
        return showing.search(self._board.registry, request.args.get("q", "")[:_LONGEST_QUERY])

    def decide(self, number: int) -> dict[str, Any]:
        return self._desk.decide(number, _answer(_sent()))

    def decide_together(self) -> dict[str, Any]:
        sent = _sent().get("answers")
        if not (
            isinstance(sent, list) and all(isinstance(one, dict) and type(one.get("number")) is int for one in sent)
        ):
            abort(400)
        self._desk.decide_together({one["number"]: _answer(one) for one in sent})
        return {}

    def undo(self) -> dict[str, Any]:
        return self._desk.undo(*(str(_sent().get(name) or "") for name in ("by", "decided_at")))

    def pairs(self) -> dict[str, Any]:
        return self._pairs.show(*(request.args.get(name, "") for name in ("after", "by", "name")))

    def settled_pairs(self) -> list[dict[str, Any]]:
        return self._pairs.settled(request.args.get("words", "")[:_LONGEST_QUERY])

    def decide_pair(self) -> dict[str, Any]:
        pair, answer, by, note = (str(_sent().get(name) or "") for name in ("pair", "answer", "by", "note"))
        if answer not in ("same", "different"):
            abort(400)
        return {"said": self._pairs.decide(pair, by, note, is_same=answer == "same")}

    def undo_pair(self) -> dict[str, Any]:
        return self._pairs.undo(*(str(_sent().get(name) or "") for name in ("pair", "by")))


class _OutcomeApi:
    def __init__(self, desk: Desk) -> None:
        self._papers = OutcomeDesk(desk)

    def papers(self) -> dict[str, Any]:
        return self._papers.browse(*(request.args.get(name, "")[:_LONGEST_QUERY] for name in ("view", "words", "by")))

    def paper(self, number: int) -> dict[str, Any]:
        return self._papers.show(number, request.args.get("by", ""))

    def follows_from(self, number: int) -> dict[str, Any]:
        return self._papers.follows_from(number, _sent_as("pairs", Pairing))

    def rate(self, number: int) -> dict[str, Any]:
        texts = {name: _sent_as(name, str) for name in ("version", "by", "note")}
        self._papers.rate(number, _sent_as("verdict", Switching), _sent_as("pairs", Pairing | None), **texts)
        return {}

    def undo_rating(self) -> dict[str, Any]:
        return self._papers.undo(_sent_as("by", str), _sent_as("decided_at", str))


def _sent_as(name: str, kind: Any) -> Any:
    try:
        return msgspec.convert(_sent().get(name), kind)
    except msgspec.ValidationError:
        abort(400)


def _filter() -> Filter:
    names = [one.name for one in fields(Filter) if one.name in request.args]
    return Filter(**{name: request.args[name][:_LONGEST_QUERY] for name in names})


def _answer(sent: dict[str, Any]) -> Answer:
    if sent.get("action") not in ON_A_LINK:
        abort(400)
    texts = {name: str(sent.get(name) or "") for name in ("nct_id", "by", "note", "study_version")}
    version, is_spot_check = sent.get("version"), bool(sent.get("spot_check"))
    return Answer(action=Action(sent["action"]), version=version, is_spot_check=is_spot_check, **texts)


def _sent() -> dict[str, Any]:
    sent = request.get_json() if request.data else {}
    return sent if isinstance(sent, dict) else abort(400)


def create_app(desk: Desk, secret: str, suggested_name: str) -> Flask:
    app, api, one_at_a_time = Flask(__name__), _Api(desk, suggested_name), threading.Lock()
    app.config |= {"TRUSTED_HOSTS": [LOOPBACK, "localhost"], "MAX_CONTENT_LENGTH": 100_000}
    app.json.sort_keys = False  # type: ignore[attr-defined]
    require_secret(app, secret)

    @app.before_request
    def refuse_other_pages() -> None:
        own = request.host_url.rstrip("/")
        if request.headers.get("Origin", own if request.method == "GET" else None) != own:
            abort(403)
        if request.headers.get("X-Sitting", api.sitting if request.method == "GET" else None) != api.sitting:
            raise InputError("The review server was restarted. Reload this page.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    def add_route(method: str, path: str, action: Any) -> None:
        def answer(**arguments: int) -> Response:
            with one_at_a_time:
                desk.board.refresh()
                return jsonify(action(**arguments))

        app.add_url_rule(f"/api/{path}", action.__name__, answer, methods=[method])

    for path, page in _PAGES.items():
        app.add_url_rule(path, page, partial(app.send_static_file, page))
    for action in (api.start, api.rows, api.search, api.pairs, api.settled_pairs, api.proposals):
        add_route("GET", action.__name__, action)
    add_route("GET", "rows/<int:number>", api.row)
    add_route("POST", "rows/<int:number>", api.decide)
    add_route("POST", "proposals", api.decide_together)
    add_route("POST", "undo", api.undo)
    add_route("POST", "pairs", api.decide_pair)
    add_route("POST", "pairs/undo", api.undo_pair)
    outcomes = _OutcomeApi(desk)
    add_route("GET", "papers", outcomes.papers)
    add_route("GET", "papers/<int:number>", outcomes.paper)
    add_route("POST", "papers/<int:number>", outcomes.rate)
    add_route("POST", "papers/<int:number>/pairing", outcomes.follows_from)
    add_route("POST", "papers/undo", outcomes.undo_rating)
    app.register_error_handler(
        TrialLinkError, lambda error: (jsonify(error=str(error), is_stale=isinstance(error, StaleError)), 422)
    )
    return app
