import numpy as np
import pandas as pd
import pytest

import voirdire
from tests.support import DECISION, finding
from voirdire.dialogue import fingerprints
from voirdire.dialogue.fingerprints import Fingerprints, digest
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


@pytest.mark.parametrize("long", [0, 100])
@pytest.mark.parametrize("cells", DIFFERENT.values(), ids=DIFFERENT.keys())
def test_different_cells_are_never_taken_for_one(cells, long, monkeypatch):
    monkeypatch.setattr(fingerprints, "_LONG", long)
    keys = Fingerprints(pd.DataFrame({"x": pd.Series(cells)}), ["x"]).of(Copies.of(np.array([0, 1, 0]), {}))
    assert keys[0] == keys[2] != keys[1]


def test_swapping_two_columns_makes_another_input():
    keys = Fingerprints(pd.DataFrame({"x": [1, 2], "y": [2, 1]}), ["x", "y"]).of(Copies.of(np.arange(2), {}))
    assert keys[0] != keys[1]


NUMBERS = pd.DataFrame(
    {
        "a": [3, 1, 3],
        "u": np.array([2**63 + 1, 0, 0], dtype=np.uint64),
        "s": np.array([-1, 5, -1], dtype=np.int8),
        "f": [-0.0, 0.0, np.nan],
        "b": [True, False, True],
        "n": pd.array([1, None, 1], dtype="Int64"),
        "c": pd.Categorical([2, None, 1]),
    }
)


def test_a_long_table_has_the_fingerprints_of_a_short_one(monkeypatch):
    frame, rows = NUMBERS.assign(f=[0.0, np.nan, -0.0], g=[0.5, 0.0, 0.5]), Copies.of(np.array([2, 1, 1, 0]), {})
    short = Fingerprints(frame, list(frame)).of(rows)
    monkeypatch.setattr(fingerprints, "_LONG", 0)
    assert Fingerprints(frame, list(frame)).of(rows).tolist() == short.tolist()


def test_the_digest_of_a_frame_stays_what_saved_audits_hold():
    assert digest(NUMBERS) == "62d3d3d5ceda92342f11681585f62bd81cd84933cbb6ddde4e1e41dcc4cc7b5c"


@pytest.mark.parametrize("large", [7, 2**31, 2**53 + 1])
def test_lists_of_ids_come_back_whole_whatever_their_size(large):
    def model(frame):
        return [[large, 2] if x == 1_500 else None if x == 3 else [2, None] if x == 4 else [2] for x in frame.x]

    described = {"descriptors": {"d": {"odd": f"{large} in output", "plain": "otherwise"}}}
    found = finding({"rule": "plain <-"}, {"x": range(2_000)}, model, described)
    assert (found.counts["breaches"], found.counts["unknown"]) == (1, 2)
    assert found.witnesses[0].cases[0].answer == [large, 2]


def test_batches_of_lists_may_differ_in_their_kind_of_number():
    described = {"descriptors": {"d": {"low": "min(output) < 1", "high": "otherwise"}}}
    found = finding(
        {"rule": "high <-"}, {"x": range(1_010)}, lambda f: [[2 if len(f) > 500 else 0.5]] * len(f), described
    )
    assert found.counts["conforming"] == 1_000
