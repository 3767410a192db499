"""Against the real MLflow and MLServer, each in an environment of its own: `make servers` installs them."""

import json
import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import numpy as np
import pytest

from tests.conftest import ROOT
from tests.support import finding
from tests.suspects import loans as script
from tests.suspects.loans import loans, pipeline
from voirdire import ModelError

DATA = loans()
MODEL = pipeline(impute=True)


def environment(server, folder):
    variable = f"VOIRDIRE_{server.upper()}_VENV"
    programs = Path(os.environ.get(variable) or ROOT / f".venv-{server}").absolute() / "bin"
    if not (programs / server).exists():
        # Where the environment is named, as in CI, its absence must not pass as a skip.
        (pytest.fail if os.environ.get(variable) else pytest.skip)(f"needs {server}: run `make servers`")
    quiet = {"MLFLOW_DISABLE_TELEMETRY": "true", "DO_NOT_TRACK": "true", "MLFLOW_TRACKING_URI": folder.as_uri()}
    own = {name: value for name, value in os.environ.items() if not name.startswith(("MLSERVER_", "OTEL_"))}
    return {**own, **quiet, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}


def free_ports(number):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(number)]


@contextmanager
def running(command, ready, folder, env):
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output, start_new_session=True)
    try:
        deadline = time.monotonic() + 120
        while True:
            with suppress(httpx.TransportError):
                if httpx.get(ready, trust_env=False).status_code == 200:
                    break
            if process.poll() is not None or time.monotonic() > deadline:
                pytest.fail(f"{command[0]} did not start:\n{log.read_text()}")
            time.sleep(0.2)
        yield process.pid
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@pytest.fixture(scope="module")
def mlflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlflow")
    env, (port,) = environment("mlflow", folder), free_ports(1)
    subprocess.run(["python", script.__file__, "mlflow", "model"], cwd=folder, env=env, check=True)
    command = f"mlflow models serve -m model --env-manager local --host 127.0.0.1 --port {port}".split()
    with running(command, f"http://127.0.0.1:{port}/ping", folder, env) as group:
        yield {"url": f"http://127.0.0.1:{port}/invocations", "group": group}


@pytest.fixture(scope="module")
def mlserver(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mlserver")
    env, ports = environment("mlserver", folder), free_ports(3)
    subprocess.run(["python", script.__file__, "mlserver", "model.joblib"], cwd=folder, env=env, check=True)
    settings = dict(zip(("http_port", "grpc_port", "metrics_port"), ports, strict=True))
    (folder / "settings.json").write_text(json.dumps({"host": "127.0.0.1", "parallel_workers": 0, **settings}))
    model = {"name": "loans", "implementation": "mlserver_sklearn.SKLearnModel", "parameters": {"uri": "model.joblib"}}
    (folder / "model-settings.json").write_text(json.dumps(model))
    url = f"http://127.0.0.1:{ports[0]}/v2/models/loans"
    with running(["mlserver", "start", "."], f"{url}/ready", folder, env) as group:
        yield {"url": f"{url}/infer", "group": group}


@pytest.fixture(params=["mlflow", "mlserver"])
def server(request):
    return request.getfixturevalue(request.param)


def test_the_server_listens_on_loopback_alone(server):
    if not Path("/proc/net/tcp").exists():
        pytest.skip("needs Linux's /proc")
    held = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if os.getpgid(int(process.name)) == server["group"]:
                held |= {str(descriptor.readlink()) for descriptor in (process / "fd").iterdir()}
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
    addresses = {row[1].split(":")[0] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in held}
    assert addresses
    assert addresses <= {"0100007F", "0000000000000000FFFF00000100007F"}


def test_a_served_model_answers_as_it_does_in_memory(server, connect):
    gaps = DATA.astype({"age": "Int64", "sex": "category"})
    gaps.loc[::7, "age"], gaps.loc[::11, "sex"], gaps.loc[::13, "net-income"] = None, np.nan, np.nan
    suspect = connect(server["url"], batch_size=64)
    for frame in (DATA, DATA[:1], gaps, DATA.assign(tags=[["a", "b"]] * len(DATA))):
        assert suspect.answer(frame).to_pylist() == list(MODEL.predict(frame))


def test_an_audit_finds_the_same_breaches(server):
    terms = {"terms": {"earner": 'input["net-income"] > 50'}}
    served, local = (finding({"rule": "approved <- earner"}, DATA, model, terms) for model in (server["url"], MODEL))
    assert served == local
    assert served.verdict == "violated"


def test_a_refusal_fails_the_run(server, connect):
    with pytest.raises(ModelError, match=r"answered [45]00"):
        connect(server["url"], retries=0).answer(DATA[["age"]])


def test_mlserver_gives_probabilities(mlserver, connect):
    answers = connect(mlserver["url"], {"probability"}, batch_size=32).answer(DATA)
    assert answers.field("output").to_pylist() == list(MODEL.predict(DATA))
    assert answers.field("probability").to_pylist() == pytest.approx(MODEL.predict_proba(DATA)[:, 1], abs=1e-3)
