"""Start a server or a worker, and stop it cleanly on SIGTERM or Ctrl-C."""

import ipaddress
import signal
import socket
import sys
import threading
from contextlib import closing
from types import FrameType

import uvicorn

from voirdire.errors import InputError, Place
from voirdire.service.backend import Service
from voirdire.service.logs import log, start_logging
from voirdire.service.settings import Settings

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_server(settings: Settings, host: str, port: int, *, working: bool) -> None:
    start_logging()
    with _listen(host, port) as listener, closing(Service(settings, working=working)) as service:
        from voirdire.service.application import create_app

        class Server(uvicorn.Server):
            def handle_exit(self, sig: int, frame: FrameType | None) -> None:
                service.stopping.set()
                self.should_exit = True

        server = Server(
            uvicorn.Config(
                create_app(service), log_config=None, access_log=False, server_header=False, timeout_graceful_shutdown=5
            )
        )
        for number in _SIGNALS:
            signal.signal(number, server.handle_exit)
        address, port = listener.getsockname()[:2]
        if (key := service.keys.create_first()) is not None:
            print(f"Your API key, which is shown only this once:\n{key}")
        if not ipaddress.ip_address(address).is_loopback:
            print("Other machines can reach this address. Keys travel in clear unless a proxy adds HTTPS.")
        print(f"voirdire is at http://{f'[{address}]' if ':' in address else address}:{port}", flush=True)
        log("server started", port=port, working=working)
        # A request gives up the interpreter at each system call, and by default may wait 5 ms to get it back.
        sys.setswitchinterval(0.0005)
        server.run([listener])
    log("server stopped")


def run_worker(settings: Settings) -> None:
    start_logging()
    stop = threading.Event()
    for number in _SIGNALS:
        signal.signal(number, lambda *_: stop.set())
    with closing(Service(settings, working=True)):
        print("voirdire is waiting for audits", flush=True)
        log("worker started")
        while not stop.wait(1):
            pass
    log("worker stopped")


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        message = f"the service cannot listen on {host}:{port}: {error.strerror}"
        raise InputError(Place("--port").error("no-port", message, "choose another with --port")) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms for its head to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
