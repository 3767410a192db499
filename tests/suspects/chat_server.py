"""A chat endpoint on loopback, whose replies a test writes."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"role": "assistant", "content": content, **message}, "finish_reason": finish_reason}
    return {"model": "screener-1", "choices": [choice], "usage": {"prompt_tokens": 20, "completion_tokens": 2}}


@contextmanager
def chat_server(reply):
    """Yield the URL and the list of requests. `reply` takes one, and returns a text, a body, or a status and a body."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request | {"authorization": self.headers["Authorization"]})
            said = reply(request)
            status, body = (
                said if isinstance(said, tuple) else (200, completion(said) if isinstance(said, str) else said)
            )
            content = json.dumps(body).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1/chat/completions", requests
        finally:
            server.shutdown()


def write_chat(path, url, **keys):
    spec = {"url": url, "model": "screener", "user": "{name} has {years} years.", "choices": ["yes", "no"], **keys}
    path.write_text(json.dumps({key: value for key, value in spec.items() if value is not None}, indent=1))
    return path
