import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class ChatServer(ThreadingHTTPServer):
    """`answer` gets what a request shows, and gives a reply. Each of `faults` is sent in the place of one."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.answer, self.name, self.faults, self.seen = None, "test-model", [], []


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.seen.append((self.path, self.headers, body))
        status, text = (server.faults.pop(0) if server.faults else None) or (200, None)
        self.send_response(status)
        self.send_header("Retry-After-Ms", "1")
        self.send_header("Location", f"{server.address}/elsewhere")
        self.end_headers()
        self.wfile.write((text or json.dumps(completion(server.answer, body, server.name))).encode())

    def log_message(self, *_):
        pass


def completion(answer, body, name):
    reply = answer(json.loads(body["messages"][1]["content"]))
    return {"model": name, "choices": [{"message": {"role": "assistant", "content": json.dumps(reply)}}]}


@pytest.fixture
def server():
    with ChatServer() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
