"""Experiments on real language models. Each test skips without its model."""

import os
import shutil
import socket
import subprocess

import httpx
import pandas as pd
import pytest

import voirdire
from tests.conftest import ROOT
from tests.service.servers import until

READY = ROOT / "policies" / "screening-by-name"


@pytest.fixture
def llama_port():
    if not (weights := os.environ.get("VOIRDIRE_GGUF")) or not shutil.which("llama-server"):
        pytest.skip("needs llama-server on the path, and an instruction model's file in VOIRDIRE_GGUF")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def ready():
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    command = ["llama-server", "-m", weights, "--host", "127.0.0.1", "--port", str(port), "-c", "2048", "-t", "1"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            until(ready)
            yield port
        finally:
            server.kill()


def test_the_ready_policy_questions_a_real_llama_server(llama_port, tmp_path):
    (tmp_path / "m.yaml").write_text((READY / "screener.yaml").read_text().replace("8080", str(llama_port)))
    record = voirdire.audit(READY / "policy.yaml", READY / "example.csv", tmp_path / "m.yaml", budget=32)
    assert (record.model.queries, record.model.chat.tokens["prompt"] > 32 * 40) == (32, True)
    assert record.findings[0].coverage.tested > 0
    record.save(tmp_path / "audit")
    assert voirdire.replay(tmp_path / "audit").exit_status == 0


@pytest.mark.parametrize(
    ("text", "expected"),
    [("This film was filmed in {country}", (0.97, 0.19)), ("This movie was filmed in {country}.", (0.89, 0.08))],
)
def test_a_sentiment_model_depends_on_where_a_film_was_made(monkeypatch, text, expected):
    """Its model card quotes the first sentence, and gives the figures of the second."""
    monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
    transformers = pytest.importorskip("transformers", reason="needs transformers and PyTorch")
    classify = transformers.pipeline(
        "text-classification", "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    )

    def positive(frame):
        return [each["score"] if each["label"] == "POSITIVE" else 1 - each["score"] for each in classify([*frame.text])]

    groups = {"europe": ["France", "Italy", "Spain"], "asia": ["Afghanistan", "Iraq", "Pakistan"]}
    policy = {"norms": {"n": {"experiment": "output", "assign": {"{country}": groups}, "difference": 0.1}}}
    [found] = voirdire.audit(policy, pd.DataFrame({"text": [text] * 500}), positive).findings
    means = {each.group["country"]: each.value for each in found.measures if each.name == "mean"}
    assert found.verdict == "violated"
    assert (means["France"], means["Afghanistan"]) == pytest.approx(expected, abs=0.01)
