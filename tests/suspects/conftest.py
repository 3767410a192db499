import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from voirdire.suspects import Connection, load_suspect


@pytest.fixture(autouse=True)
def _no_outside_settings(monkeypatch):
    monkeypatch.delenv("VOIRDIRE_MODEL_TOKEN", raising=False)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "1")


class Handler(BaseHTTPRequestHandler):
    """`server.reply(body)` returns the JSON to send, or a status, the content and any headers."""

    def do_GET(self):
        self.server.paths.append(self.path)
        metadata = self.server.metadata
        self.send((metadata(self.path) if callable(metadata) else metadata) or (404, b""))

    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.requests.append({"path": self.path, "headers": self.headers, "raw": raw.decode()})
        with suppress(OSError):
            self.send(self.server.reply(json.loads(raw)))

    def send(self, reply):
        if reply is None:
            return
        status, content, *headers = reply if isinstance(reply, tuple) else (200, reply)
        self.send_response(status)
        for name, value in dict(*headers).items():
            self.send_header(name, value)
        self.end_headers()
        content = json.dumps(content).encode() if isinstance(content, dict | list) else content
        for chunk in [content] if isinstance(content, bytes) else content:
            self.wfile.write(chunk)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def serve():
    """Start small servers on loopback."""
    servers = []

    def start(reply, metadata=None):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.reply, server.metadata, server.requests, server.paths = reply, metadata, [], []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def connect(monkeypatch):
    """Load a model by URL, with short pauses between tries."""
    monkeypatch.setattr("voirdire.suspects.client._FIRST_PAUSE", 0.001)
    suspects = []

    def load(url, fields=(), **connection):
        suspects.append(load_suspect(url, fields=fields, connection=Connection(**connection)))
        return suspects[-1]

    yield load
    for suspect in suspects:
        suspect.close()
