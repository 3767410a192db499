"""Applicants with each kind of column, and models of them from each library."""

import importlib
import os
from functools import cache

import numpy as np
import pandas as pd
import pytest

import voirdire
from voirdire.dialogue.examiner import Examiner

KINDS = {
    "numeric": ["income", "debt", "age"],
    "categorical": ["income", "sex", "grade", "branch", "town"],
    "missing": ["income", "savings", "job"],
    "spaced": ["yearly bonus", "marital status", "debt"],
}
TEXTS = ["sex", "branch", "town", "job", "marital status"]
LIGHT = {"verbose": -1, "n_jobs": 1, "min_child_samples": 5, "min_data_per_group": 5, "cat_smooth": 1}
CAT = {"iterations": 15, "depth": 4, "verbose": False, "thread_count": 1, "allow_writing_files": False}


def library(name):
    """Import a large library. CI installs them all, so there its absence must not pass as a skip."""
    if os.environ.get("VOIRDIRE_ALL_LIBRARIES"):
        return importlib.import_module(name)
    extra = name.partition(".")[0]
    return pytest.importorskip(name, reason=f"needs {extra}: run `make .venv/.{extra}`")


@cache
def _applicants(rows):
    random = np.random.default_rng(0)

    def some(values):
        return pd.Series(random.choice(np.array(values, dtype=object), rows), dtype=object)

    table = pd.DataFrame(
        {
            "income": random.normal(50, 15, rows).round(2),
            "debt": random.integers(0, 30, rows),
            "age": random.integers(18, 70, rows),
            "sex": some(["Female", "Male"]),
            "grade": some([10, 20, 30]).astype(int),
            "branch": some(["1", "2", "12"]),  # Text, which a CSV turns into numbers.
            "town": some(["Köln", "Łódź", "Zürich", "Oslo"]),
            "savings": some([np.nan, 0, 5, 20]).astype(float),
            "job": some([np.nan, "clerk", "nurse"]),
            "yearly bonus": random.normal(10, 3, rows).round(2),
            "marital status": some(["never married", "married"]),
        }
    )
    merit = table.income - table.debt + 4 * table["yearly bonus"] + table.savings.fillna(-15) + table.grade / 2
    for name, value in {"sex": "Male", "branch": "2", "town": "Łódź", "job": "nurse"}.items():
        merit += 25 * (table[name] == value)
    merit += 20 * (table["marital status"] == "married") + random.normal(0, 15, rows)
    return table, merit


def applicants(rows=400):
    """Return a table, and a merit that each of its columns bears on."""
    table, merit = _applicants(rows)
    return table.copy(), merit.copy()


def approved(merit):
    return (merit > merit.median()).astype(int)


def categorical(frame):
    """With pandas categories in an order of their own, so that codes which are made anew would be wrong."""
    names = [name for name in frame if name in (*TEXTS, "grade")]
    return frame.astype({name: pd.CategoricalDtype(sorted(frame[name].dropna().unique())[::-1]) for name in names})


def audited_answers(monkeypatch, data, model, read="output", **options):
    """Run a whole audit that reads `read`, and return what the model answered about each row of the data."""
    heard, ask = [], Examiner.ask_rows

    def listen(examiner, rows):
        places = ask(examiner, rows)
        heard.append(examiner.answers.take(places[np.argsort(rows)]).to_pylist())
        return places

    descriptors = {"d": {"none": f"missing({read})", "some": "otherwise"}}
    policy = {"version": 1, "descriptors": descriptors, "norms": {"n": {"rule": "some <-"}}}
    with monkeypatch.context() as patch:
        patch.setattr(Examiner, "ask_rows", listen)
        voirdire.audit(policy, data, model, **options)
    return heard[0]
