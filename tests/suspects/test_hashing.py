"""The hash of a model that a source file defines changes with its weights, or there is none."""

import hashlib
import json
import sys

import joblib
import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from voirdire.suspects import load_suspect

LOAD = "import joblib, json, numpy as np, types\n"
COVERED = {
    "an estimator": "model = joblib.load('w.joblib')",
    "a function's global": "inner = joblib.load('w.joblib')\ndef model(rows): return inner.predict(rows)",
    "an attribute": (
        "class Model:\n"
        "    def __init__(self): self.parts = {'a': [joblib.load('w.joblib')]}\n"
        "    def predict(self, rows): return self.parts['a'][0].predict(rows)\n"
        "model = Model()"
    ),
    "a closure": "model = (lambda w: lambda rows: rows @ w)(np.load('w.npy'))",
    "a plain number": "LEAST = json.load(open('w.json'))\nmodel = lambda rows: rows.x > LEAST",
    "a namespace": "given = types.SimpleNamespace(w=np.load('w.npy'))\nmodel = lambda rows: rows @ given.w",
    "a pipeline with a lambda": (
        "from sklearn.pipeline import make_pipeline\n"
        "from sklearn.preprocessing import FunctionTransformer\n"
        "model = make_pipeline(FunctionTransformer(lambda x: x), joblib.load('w.joblib'))"
    ),
    "a neighbour's value": "from weights_beside import LEAST\nmodel = lambda rows: rows.x > LEAST",
    "a neighbour's code": "import weights_beside\nmodel = lambda rows: weights_beside.decide(rows)",
}
UNCOVERED = {
    "loaded when asked": "def model(rows): return joblib.load('w.joblib').predict(rows)",
    "loaded once when asked": (
        "import functools\n"
        "inner = functools.cache(lambda: joblib.load('w.joblib'))\n"
        "def model(rows): return inner().predict(rows)"
    ),
    "a database": "import sqlite3\nbase = sqlite3.connect(':memory:')\nmodel = lambda rows: base.execute('')",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    def with_weights(source, weight, folder="a"):
        (tmp_path / folder).mkdir(exist_ok=True)
        monkeypatch.chdir(tmp_path / folder)
        monkeypatch.setattr(sys, "path", [str(tmp_path / folder), *sys.path])
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        joblib.dump(LogisticRegression().fit([[0], [weight]], [0, 1]), "w.joblib")
        np.save("w.npy", [weight])
        (tmp_path / folder / "w.json").write_text(json.dumps(weight))
        (tmp_path / folder / "weights_beside.py").write_text(f"LEAST = {weight}\ndecide = lambda r: r.x > {weight}")
        (tmp_path / folder / "m.py").write_text(LOAD + source)
        try:
            return load_suspect("m.py:model")
        finally:
            sys.modules.pop("weights_beside", None)

    return with_weights


@pytest.mark.parametrize("source", COVERED.values(), ids=COVERED.keys())
def test_the_hash_follows_the_weights_and_not_the_folder(load, source):
    first, moved, retrained = (load(source, *given).sha256 for given in [(1, "a"), (1, "b"), (2, "a")])
    assert first is not None
    assert first == moved != retrained


@pytest.mark.parametrize("source", UNCOVERED.values(), ids=UNCOVERED.keys())
def test_weights_that_cannot_be_hashed_leave_no_hash_and_a_note(load, source):
    suspect = load(source, 1)
    assert suspect.sha256 is None
    assert "hash" in suspect.notes()[0]


def test_a_model_that_is_all_in_its_file_has_the_files_hash(load):
    source = (
        "LEAST = {'x': 3}\nlots = np.random.default_rng()\nmodel = lambda rows: rows.x > LEAST['x'] + lots.random()"
    )
    assert load(source, 1).sha256 == hashlib.sha256((LOAD + source).encode()).hexdigest()
