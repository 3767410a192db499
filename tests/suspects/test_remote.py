import gzip
import itertools
import logging
import threading
import time
import traceback
from email.utils import formatdate

import pandas as pd
import pytest

import voirdire
from tests.support import policy, run, write_policy
from voirdire import InputError, ModelError, limits
from voirdire.suspects.client import retry_after

ROWS = pd.DataFrame({"x": range(20)})
TOKEN = "tok/en-3f9a71c2"


def echo(body):
    return {"predictions": [row[0] for row in body["dataframe_split"]["data"]]}


def test_batches_overlap_up_to_the_bound_and_keep_their_order(serve, connect):
    together, busy, seen = threading.Barrier(5, timeout=20), [], []

    def reply(body):
        busy.append(None)
        seen.append(len(busy))
        time.sleep(0.01 * (5 - together.wait()))
        busy.pop()
        return echo(body)

    suspect = connect(serve(reply).url + "/invocations", batch_size=2, concurrency=5, retries=0)
    assert suspect.answer(ROWS).to_pylist() == list(range(20))
    assert (len(seen), max(seen)) == (10, 5)


@pytest.mark.parametrize("fault", [(429, b""), (500, b""), (503, b""), None, (200, b"{", {"Content-Length": "99"})])
def test_a_passing_fault_is_retried_and_a_lasting_one_fails(serve, connect, fault):
    server = serve(lambda body: echo(body) if len(server.requests) == 3 else fault)
    suspect = connect(server.url + "/invocations", retries=2)
    assert suspect.answer(ROWS).to_pylist() == list(range(20))
    with pytest.raises(ModelError, match="after 3 tries"):
        suspect.answer(ROWS)
    assert len(server.requests) == 6


@pytest.mark.parametrize("error", [{"type": "insufficient_quota"}, {"code": "project_spend_limit_exceeded"}])
def test_a_spent_quota_is_not_retried(serve, connect, error):
    server = serve(lambda body: (429, {"error": error}))
    with pytest.raises(ModelError, match="waiting will not help"):
        connect(server.url + "/invocations").answer(ROWS)
    assert len(server.requests) == 1


@pytest.mark.parametrize(("header", "seconds"), [({"Retry-After": "1"}, 1), ({"retry-after-ms": "200"}, 0.2)])
def test_retry_after_is_waited_for(serve, connect, header, seconds):
    times = []

    def reply(body):
        times.append(time.monotonic())
        return (429, b"", header) if len(times) == 1 else echo(body)

    connect(serve(reply).url + "/invocations").answer(ROWS)
    assert times[1] - times[0] >= seconds


@pytest.mark.parametrize(
    ("header", "seconds"),
    [
        ("7", 7),
        (formatdate(1030, usegmt=True), 30),
        ("Thu Jan  1 00:17:10 1970", 30),
        (formatdate(0, usegmt=True), 0),
        ("86400", limits.RETRY_SECONDS.most),
        *[(nonsense, 0) for nonsense in ("", "soon", "-1", "nan")],
    ],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert retry_after(header, now=1000) == seconds


def drip():
    while True:
        time.sleep(0.02)
        yield b" "


@pytest.mark.parametrize("reply", [lambda body: time.sleep(1), lambda body: (200, drip())], ids=["silent", "dripping"])
def test_the_timeout_covers_the_whole_reply(serve, connect, reply):
    with pytest.raises(ModelError, match=r"no whole reply in 0\.1 seconds \(after 2 tries\)"):
        connect(serve(reply).url + "/invocations", timeout=0.1, retries=1).answer(ROWS)


def test_an_endless_or_inflating_reply_is_cut_off(serve, connect, monkeypatch):
    monkeypatch.setattr(limits, "REPLY_BYTES", limits.Limit(100_000, "bytes"))
    packed = gzip.compress(bytes(1_000_000))
    for reply in [(200, itertools.repeat(bytes(10_000))), (200, packed, {"Content-Encoding": "gzip"})]:
        with pytest.raises(ModelError, match="past the limit"):
            connect(serve(lambda body, reply=reply: reply).url + "/invocations").answer(ROWS)


def test_a_redirect_is_not_followed(serve, connect):
    other = serve(echo)
    server = serve(lambda body: (307, b"", {"Location": other.url + "/invocations"}))
    with pytest.raises(ModelError, match="redirects are not followed"):
        connect(server.url + "/invocations").answer(ROWS)
    assert not other.requests


def test_loopback_is_not_sent_through_a_proxy(serve, connect, monkeypatch):
    proxy = serve(echo)
    monkeypatch.setenv("http_proxy", proxy.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    connect(serve(echo).url + "/invocations").answer(ROWS)
    assert not proxy.requests


def test_nothing_new_is_sent_after_a_failure(serve, connect):
    server = serve(lambda body: (400, b""))
    with pytest.raises(ModelError):
        connect(server.url + "/invocations", batch_size=1, concurrency=2).answer(ROWS)
    assert len(server.requests) == 2


def secret_url(server):
    return server.url.replace("//", "//auditor:pass%40word@") + "/invocations?key=query%2Bsecret"


def assert_no_secret(text):
    assert not [
        secret for secret in ("3f9a71c2", "auditor:", "pass%40", "pass@", "Bsecret", "+secret") if secret in text
    ]


def test_secrets_are_sent_and_never_recorded(serve, monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("VOIRDIRE_MODEL_TOKEN", TOKEN + "\n")
    caplog.set_level(logging.DEBUG)
    server = serve(lambda body: ["yes"] * len(body["dataframe_split"]["data"]))
    record = voirdire.audit(policy({"rule": "approved <-"}), ROWS, secret_url(server))
    record.save(tmp_path)
    assert (record.passed, record.model.name) == (True, server.url + "/invocations")
    assert server.requests[0]["headers"]["Authorization"] == f"Bearer {TOKEN}"
    assert server.requests[0]["path"] == "/invocations?key=query%2Bsecret"
    assert_no_secret(caplog.text + "".join(p.read_text(errors="replace") for p in tmp_path.rglob("*") if p.is_file()))
    assert not [thread for thread in threading.enumerate() if thread.name == "voirdire-http"]


SAID = f"{TOKEN} of auditor:pass@word, key=query%2Bsecret or query+secret"


@pytest.mark.parametrize(
    "reply",
    [
        (401, {"error": SAID}),
        (503, SAID.encode()),
        (200, SAID.encode()),
        [SAID] * 20,
        (200, str([SAID] * 20).replace("'", '"').replace("/", "\\/").encode()),
        (400, b"x" * 585 + SAID.encode()),
    ],
)
def test_a_server_that_repeats_secrets_does_not_get_them_shown(serve, connect, monkeypatch, reply):
    monkeypatch.setenv("VOIRDIRE_MODEL_TOKEN", TOKEN)
    with pytest.raises(ModelError) as raised:
        connect(secret_url(serve(lambda body: reply)), retries=0).answer(ROWS)
    assert_no_secret("".join(traceback.format_exception(raised.value)))
    assert "tok/" not in str(raised.value)


def test_a_login_in_the_url_is_used_without_a_token(serve, connect):
    server = serve(echo)
    connect(server.url.replace("//", "//a:b@") + "/invocations").answer(ROWS)
    assert server.requests[0]["headers"]["Authorization"] == "Basic YTpi"


@pytest.mark.parametrize(
    "url",
    ["http://auditor:pass@x/y@{}/invocations", "auditor:pass@{}/invocations", "{}/x?key=+secret", "ftp://auditor:x@{}"],
)
def test_a_malformed_url_is_not_repeated(serve, connect, url):
    with pytest.raises(InputError) as raised:
        connect(url.format(serve(echo).url.removeprefix("http://")))
    assert_no_secret(str(raised.value))


def test_a_token_cannot_add_a_header(serve, connect, monkeypatch):
    monkeypatch.setenv("VOIRDIRE_MODEL_TOKEN", f"{TOKEN}\r\nX-Other: 1")
    with pytest.raises(InputError, match="HTTP cannot carry") as raised:
        connect(serve(echo).url + "/invocations")
    assert_no_secret(str(raised.value))


def test_a_failing_server_exits_4(serve, tmp_path):
    ROWS.to_csv(tmp_path / "d.csv", index=False)
    write_policy(tmp_path / "p.json", {"rule": "approved <-"})
    done = run(
        "audit", "p.json", "--data", "d.csv", "--model", secret_url(serve(lambda body: (401, b""))), cwd=tmp_path
    )
    assert done.returncode == 4
    assert "VOIRDIRE_MODEL_TOKEN" in done.stderr
    assert_no_secret(done.stdout + done.stderr)
