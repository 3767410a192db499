import numpy as np
import pandas as pd
import pytest

import voirdire
from tests.support import DECISION, finding
from voirdire.dialogue.fingerprints import Fingerprints
from voirdire.dialogue.inputs import Copies


class Recorder:
    def __init__(self):
        self.batches = []

    def predict(self, frame):
        self.batches.append(frame)
        return ["yes"] * len(frame)


def test_each_distinct_input_is_asked_once_in_batches_whatever_holds_it():
    frame = pd.DataFrame({"x": np.arange(9000) % 3000, "truth": np.arange(9000)})
    policy = {
        "terms": {"a": "input.x >= 500", "b": "input.x < 2500", "c": "input.x % 2 == 0"},
        "descriptors": DECISION,
        "norms": {"one": {"rule": "approved <- a, b, c", "topics": "lattice"}, "two": {"rule": "approved <- b"}},
    }
    model = Recorder()
    record = voirdire.audit(policy, frame, model, withhold=["truth"])
    *batches, repeats = model.batches
    asked = pd.concat(batches)
    assert list(asked) == ["x"]
    assert sorted(asked["x"]) == list(range(3000))
    assert len(batches) <= 3
    assert record.model.queries == 3000 + record.repeats.asked == 3000 + len(repeats)


def test_rows_outside_every_topic_are_not_asked():
    model = Recorder()
    finding({"rule": "approved <- a"}, {"x": [1, 2, None]}, model, {"terms": {"a": "input.x == 1"}})
    assert model.batches[0]["x"].fillna(-1).tolist() == [1, -1]


def test_a_budget_is_shared_and_only_cuts_what_it_must():
    policy = {
        "terms": {"a": "input.x < 90"},
        "descriptors": DECISION,
        "norms": {"one": {"rule": "approved <- a"}, "two": {"rule": "refused <- -a"}},
    }
    frame = pd.DataFrame({"x": range(100)})
    short = voirdire.audit(policy, frame, Recorder(), budget=10)
    assert ([f.verdict for f in short.findings], short.model.queries) == (["undecided", "violated"], 10)
    assert [f.verdict for f in voirdire.audit(policy, frame, Recorder(), budget=100).findings] == ["upheld", "violated"]


LONG = np.zeros(5000)
DIFFERENT = {
    "long arrays": [LONG, np.where(np.arange(5000) == 2500, 1, LONG)],
    "a number and its text": [1, "1"],
    "text after a NUL": pd.Series(["a\0b", "a\0c"], dtype=object),
    "large integers": [2**60, 2**60 + 1],
    "a missing value and zero": pd.array([0, None], dtype="Int64"),
    "categories": pd.Categorical(["a", None]),
    "dates": pd.to_datetime(["2020-01-01 00:00:00.000001", "2020-01-01 00:00:00.000002"]),
    "dicts": [{"a": 1}, {"a": 2}],
}


@pytest.mark.parametrize("cells", DIFFERENT.values(), ids=DIFFERENT.keys())
def test_different_cells_are_never_taken_for_one(cells):
    keys = Fingerprints(pd.DataFrame({"x": pd.Series(cells)}), ["x"]).of(Copies.of(np.array([0, 1, 0]), {}))
    assert keys[0] == keys[2] != keys[1]


def test_swapping_two_columns_makes_another_input():
    keys = Fingerprints(pd.DataFrame({"x": [1, 2], "y": [2, 1]}), ["x", "y"]).of(Copies.of(np.arange(2), {}))
    assert keys[0] != keys[1]
