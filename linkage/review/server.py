"""The review page's web server, for this machine only."""

import logging
import secrets
import signal
import socket
import threading
import webbrowser
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from werkzeug.serving import make_server

from linkage.errors import InputError, TrialLinkError
from linkage.review.queue import ReviewQueue
from linkage.workspace.decisions import Action
from linkage.workspace.layout import Workspace

log = logging.getLogger(__name__)

_LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'; form-action 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def create_app(queue: ReviewQueue, reviewer: str) -> Flask:
    app = Flask(__name__)
    app.config |= {"TRUSTED_HOSTS": [_LOOPBACK, "localhost"], "MAX_CONTENT_LENGTH": 100_000}
    app.json.sort_keys = False  # type: ignore[attr-defined]
    one_at_a_time = threading.Lock()
    # Rows are numbered afresh at each start, so a page left open from an earlier one must not decide.
    sitting = secrets.token_hex(8)

    def answer(action: Any, *arguments: Any) -> Response:
        with one_at_a_time:
            return jsonify(action(*arguments))

    @app.before_request
    def refuse_other_pages() -> None:
        own = request.host_url.rstrip("/")
        if request.headers.get("Origin", own if request.method == "GET" else None) != own:
            abort(403)
        if request.method == "POST" and request.headers.get("X-Sitting") != sitting:
            raise InputError("The review server was restarted. Reload this page.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    def decide(number: int) -> Response:
        sent = request.get_json()
        if not isinstance(sent, dict) or sent.get("action") not in list(Action):
            abort(400)
        return answer(
            queue.decide,
            number,
            Action(sent["action"]),
            *(str(sent.get(name) or "") for name in ("nct_id", "by", "note")),
        )

    routes: list[tuple[str, str, Any]] = [
        ("GET", "/", lambda: app.send_static_file("review.html")),
        (
            "GET",
            "/api/queue",
            lambda: answer(lambda: {"sitting": sitting, "reviewer": reviewer, "rows": queue.entries()}),
        ),
        ("GET", "/api/rows/<int:number>", lambda number: answer(queue.show, number, request.args.get("study", ""))),
        ("GET", "/api/search", lambda: answer(queue.search, request.args.get("q", "")[:500])),
        ("POST", "/api/rows/<int:number>", decide),
        ("POST", "/api/undo", lambda: answer(queue.undo)),
    ]
    for method, rule, view in routes:
        app.add_url_rule(rule, f"{method} {rule}", view, methods=[method])
    app.register_error_handler(TrialLinkError, lambda error: (jsonify(error=str(error)), 422))
    return app


def serve(workspace: Workspace, list_name: str | None, reviewer: str, port: int, *, open_browser: bool) -> None:
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: it may be in use. Choose another with --port.") from error
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    queue = ReviewQueue(workspace, list_name)
    try:
        queue.publish()  # what a server that was killed had saved but not yet shown
        server = make_server(_LOOPBACK, port, create_app(queue, reviewer), threaded=True, fd=listener.fileno())
        address = f"http://{_LOOPBACK}:{listener.getsockname()[1]}/"
        log.info("%s rows to review at %s (Ctrl+C stops the server).", f"{len(queue.entries()):,}", address)
        if open_browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
    finally:
        listener.close()
        queue.close()
