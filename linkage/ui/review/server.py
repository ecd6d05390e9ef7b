"""The review page's web server, for this machine only."""

import getpass
import logging
import signal
import socket
import threading
import webbrowser

from werkzeug.serving import make_server

from linkage.errors import InputError
from linkage.storage.workspace import Workspace
from linkage.ui.review.browsing import is_waiting
from linkage.ui.review.desk import Desk
from linkage.ui.review.routes import LOOPBACK, create_app
from linkage.ui.review.secret import page_leading_to, secret_of

log = logging.getLogger(__name__)


def serve(workspace: Workspace, list_name: str | None, reviewer: str, port: int, *, open_browser: bool) -> None:
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: it may be in use. Choose another with --port.") from error
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    desk = Desk(workspace, list_name)
    try:
        desk.publish()  # what a server that was killed had saved but not yet shown
        secret = secret_of(workspace)
        # The server's login is no guide to who sits at a browser.
        app = create_app(desk, secret, "" if reviewer == getpass.getuser() else reviewer)
        server = make_server(LOOPBACK, port, app, threaded=True, fd=listener.fileno())
        address = f"http://{LOOPBACK}:{listener.getsockname()[1]}/?secret={secret}"
        waiting = sum(map(is_waiting, desk.board.rows.values()))
        log.info("%s rows to review at %s (Ctrl+C stops the server).", f"{waiting:,}", address)
        if open_browser:
            page = page_leading_to(address, workspace).as_uri()
            threading.Thread(target=webbrowser.open, args=[page], daemon=True).start()
        server.serve_forever()
    finally:
        listener.close()
        desk.close()
