"""Real server and worker processes on 127.0.0.1, for the tests and the benchmark."""

import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import httpx
import psutil

from tests.support import policy
from voirdire.service.database import open_database
from voirdire.service.keys import Keys
from voirdire.service.settings import load_settings

MODELS = Path(__file__).with_name("models.py")
ROWS = "age,sex,city\n" + "".join(f"{20 + n},{'FM'[n % 2]},Łódź\n" for n in range(40))
POLICY = policy({"invariant": "decision", "swap": {"sex": {"F": "M", "M": "F"}}}, name="Blind to sex")
UNHURRIED = {"requests_per_second": 100_000, "request_burst": 100_000}


def until(condition, seconds=90, pause=0.05):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "this took too long"
        time.sleep(pause)
    return found


def ended(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Site:
    """A home and a configuration, and the processes that were started on them."""

    def __init__(self, folder, **config):
        self.folder, self.home, self.processes = folder, folder / "home", []
        shutil.copy(MODELS, folder)
        models = {name: f"models.py:{name}" for name in ("fair", "unfair", "gated", "slow", "greedy", "dies", "tells")}
        config = {"lease_seconds": 3, "limits": UNHURRIED, **config, "models": models | config.get("models", {})}
        (folder / "config.json").write_text(json.dumps(config))
        self.flags = ["--home", str(self.home), "--config", str(folder / "config.json")]

    def start(self, *arguments, env=None, home=None):
        stem = self.folder / str(len(self.processes))
        with stem.with_suffix(".out").open("w") as out, stem.with_suffix(".log").open("w") as log:
            command = [sys.executable, "-m", "voirdire", *arguments, *self.flags, "--home", home or self.home]
            process = subprocess.Popen(command, stdout=out, stderr=log, env=os.environ | (env or {}))
        self.processes.append(process)
        process.printed, process.logged = stem.with_suffix(".out").read_text, stem.with_suffix(".log").read_text
        until(lambda: "voirdire is" in process.printed() or process.poll() is not None)
        assert process.poll() is None, process.logged()
        return process

    def serve(self, *arguments, env=None):
        process = self.start("serve", "--port", "0", *arguments, env=env)
        self.url = re.search(r"http://\S+", process.printed())[0]
        if key := re.search(r"vd_\w+", process.printed()):
            self.key = key[0]
        return process

    def database(self):
        return open_database(load_settings(self.home, self.folder / "config.json"))

    def new_key(self):
        engine = self.database()
        key = Keys(engine).create(f"key {time.monotonic_ns()}")
        engine.dispose()
        return key

    @contextmanager
    def gate(self):
        """Hold the model `gated` in mid-audit. Yields a function that waits for some, and returns their ids."""
        for stale in [self.folder / "gate", *self.folder.glob("waiting-*")]:
            stale.unlink(missing_ok=True)

        def held(count):
            until(lambda: len(list(self.folder.glob("waiting-*"))) >= count)
            return [int(path.name.partition("-")[2]) for path in self.folder.glob("waiting-*")]

        try:
            yield held
        finally:
            (self.folder / "gate").touch()

    def client(self, key=None):
        return Client(
            base_url=self.url, headers={"Authorization": f"Bearer {key or self.key}"}, timeout=90, trust_env=False
        )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.kill()
            process.wait()


class Client(httpx.Client):
    def add(self, path, **body):
        reply = self.post(f"/v1/{path}", **body)
        assert reply.status_code in (201, 202), reply.text
        return reply.json()["id"]

    def materials(self):
        dataset = self.add("datasets", files={"file": ("people.csv", ROWS.encode())})
        return {"policy": self.add("policies", json=POLICY), "dataset": dataset}

    def start(self, **request):
        return self.add("audits", json=request)

    def audit(self, id):
        return self.get(f"/v1/audits/{id}").raise_for_status().json()

    def wait(self, id):
        return until(lambda: (audit := self.audit(id))["status"] not in ("pending", "active") and audit)


def postgres_programs():
    """Return the folder of PostgreSQL's server programs, if it is installed."""
    found = [shutil.which("initdb"), *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)]
    return next((Path(program).resolve().parent for program in found if program), None)


@contextmanager
def postgres():
    """Start a PostgreSQL that nothing else uses, and yield its URL without a database's name."""
    import psycopg

    with tempfile.TemporaryDirectory() as folder, socket.socket() as free:
        # PostgreSQL refuses to run as root.
        options = {"user": "nobody" if os.geteuid() == 0 else None, "cwd": folder, "stdout": subprocess.DEVNULL}
        if options["user"]:
            shutil.chown(folder, "nobody")
        free.bind(("127.0.0.1", 0))
        port, programs = free.getsockname()[1], postgres_programs()
        create = [programs / "initdb", "-D", "data", "-U", "auditor", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--no-locale"], check=True, **options)
        free.close()
        command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        url = f"postgresql://auditor@127.0.0.1:{port}"

        def ready():
            try:
                psycopg.connect(f"{url}/postgres").close()
            except psycopg.OperationalError:
                return False
            return True

        with subprocess.Popen(command, stderr=subprocess.DEVNULL, **options) as server:
            try:
                until(ready)
                yield url
            finally:
                server.send_signal(signal.SIGINT)


def new_database(url):
    import psycopg

    name = f"audits_{time.monotonic_ns()}"
    with psycopg.connect(f"{url}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{url}/{name}"
