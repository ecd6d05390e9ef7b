import re
import threading

import pytest
import requests
from playwright.sync_api import expect
from werkzeug.serving import make_server

from linkage.storage.workspace import Workspace
from linkage.ui.review.desk import Desk
from linkage.ui.review.routes import LOOPBACK, create_app
from linkage.ui.review.secret import secret_of

expect.set_options(timeout=20_000)


class Site:
    """The review server in a thread, which starts far sooner than a process."""

    def __init__(self, office):
        self.office, self._port = office, 0
        self.restart()

    def restart(self):
        if self._port:
            self.stop()
        self._desk = Desk(Workspace(self.office.workspace), None)
        secret = secret_of(self._desk.workspace)
        self._server = make_server(LOOPBACK, self._port, create_app(self._desk, secret, ""), threaded=True)
        self._port = self._server.port
        self.origin = f"http://{LOOPBACK}:{self._port}"
        self.address = f"{self.origin}/?secret={secret}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def stop(self):
        if server := vars(self).pop("_server", None):
            server.shutdown()
            self._desk.close()

    def session(self):
        """As a browser that has opened the printed address."""
        session = requests.Session()
        session.get(self.address).raise_for_status()
        sitting = session.get(f"{self.origin}/api/start").json()["sitting"]
        session.headers.update({"Origin": self.origin, "X-Sitting": sitting})
        return session

    def links(self):
        self._desk.publish()
        return self.office.links()

    def decisions(self):
        return [vars(one) for one in self._desk.board.store.in_force()]


@pytest.fixture
def site(office):
    site = Site(office)
    yield site
    site.stop()


@pytest.fixture
def spawn_server(office):
    servers = []

    def start():
        servers.append(office.spawn("review", "--port", "0", "--no-browser"))
        return servers[-1], re.search(r"http://\S+", servers[-1].stderr.readline()).group()

    yield start
    for server in servers:
        server.kill()
        server.communicate()


@pytest.fixture
def visit(site, browse):
    return lambda name: browse(site.address, name)
