import subprocess
import sys
import tempfile
import threading
from collections import Counter

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from voirdire import ModelError
from voirdire.errors import VoirdireError
from voirdire.suspects import Journal, load_suspect
from voirdire.suspects.keys import row_keys

ROWS = pd.DataFrame({"x": range(100), "name": [f"Applicant {n}" for n in range(100)]})


class Model:
    def __init__(self, rule=lambda x: 2 * x):
        self.rule, self.asked = rule, []

    def predict(self, frame):
        self.asked += frame["x"].tolist()
        return [self.rule(x) for x in frame["x"]]


def journal(model, folder, **identity):
    suspect = load_suspect(model)
    vars(suspect).update(identity)
    return Journal(suspect, folder)


def test_a_second_run_pays_only_for_the_rest_and_a_check(tmp_path):
    journal(Model(), tmp_path).answer(ROWS[:60])
    again = journal(model := Model(), tmp_path)
    assert again.answer(ROWS[::-1]).to_pylist() == list(range(198, -1, -2))
    assert (again.resumed, len(model.asked)) == (52, 48)


def test_a_row_asked_twice_reaches_the_model_in_every_run(tmp_path):
    for _ in range(3):
        suspect = journal(model := Model(), tmp_path)
        suspect.answer(ROWS)
        model.asked.clear()
        suspect.answer(ROWS)
        assert model.asked == list(range(100))


@pytest.mark.parametrize("identity", [{"name": "other"}, {"sha256": "0" * 64}])
def test_another_model_is_served_nothing(tmp_path, identity):
    journal(Model(), tmp_path).answer(ROWS)
    other = journal(Model(), tmp_path, **identity)
    other.answer(ROWS)
    assert other.resumed == 0


def test_a_change_that_the_hash_misses_and_no_sample_could_show_is_served_nothing(tmp_path):
    def resumed(model, **options):
        suspect = Journal(load_suspect(model, **options), tmp_path / "journal")
        suspect.answer(ROWS[["x"]])
        return suspect.resumed

    assert [resumed(lambda f: f.x > 500), resumed(lambda f: f.x > 600), resumed(lambda f: f.x > 600)] == [0, 0, 92]
    (tmp_path / "m.py").write_text(f"import joblib\nmodel = joblib.load({str(tmp_path / 'weights')!r})")
    for strength, fields, expected in [(1, (), 0), (2, (), 0), (2, ["probability"], 0), (2, (), 92)]:
        joblib.dump(LogisticRegression(C=strength).fit(ROWS[["x"]], ROWS.x > 49), tmp_path / "weights")
        assert resumed(f"{tmp_path / 'm.py'}:model", fields=fields) == expected


def test_a_model_that_changed_under_its_name_is_asked_afresh(tmp_path):
    journal(Model(lambda x: "yes" if x == 37 else "no"), tmp_path).answer(ROWS[:50])
    journal(Model(lambda x: "no"), tmp_path).answer(ROWS[50:])
    again = journal(Model(lambda x: "no"), tmp_path)
    assert again.answer(ROWS).to_pylist() == ["no"] * 100
    assert again.resumed == 42


def test_a_change_that_shows_late_fails_the_run_and_the_next_starts_clean(tmp_path):
    many = pd.DataFrame({"x": range(2000)})
    journal(Model(lambda x: 0), tmp_path).answer(many)
    changed = journal(Model(lambda x: int(x >= 100)), tmp_path)
    changed.answer(many[:100])
    with pytest.raises(ModelError, match="no longer answers"):
        changed.answer(many[100:])
    assert not list(tmp_path.glob("*"))


def test_inputs_that_differ_at_all_have_different_keys():
    columns = [
        *([cell] for cell in (1, 1.0, True, "1", "a", "a\0b", "a\0c", None, 2**53, 2**53 + 1, [1], [[1]], ["1"])),
        *(
            pd.Series([cell], dtype=object)
            for cell in (1, 1.0, np.nan, {"a": 1}, np.arange(2000), np.arange(2000) % 1999)
        ),
        *(pd.array([cell], dtype="Int64") for cell in (1, None)),
        *(pd.Categorical(["a"], categories) for categories in (["a", "b"], ["b", "a"])),
    ]
    frames = [pd.DataFrame({"x": column}) for column in columns]
    frames += [
        pd.DataFrame([row], columns=list(names)) for row in ([1, 2], [2, 1], [1, 1], [2, 2]) for names in ("xy", "yx")
    ]
    keys = [row_keys(frame)[0] for frame in frames]
    assert len(set(keys)) == len(frames)
    assert keys == [row_keys(pd.concat([frame, frame]))[1] for frame in frames]


def test_a_damaged_entry_is_asked_again(tmp_path):
    journal(Model(), tmp_path).answer(ROWS)
    (entry,) = tmp_path.iterdir()
    content = entry.read_bytes()
    assert b"Applicant" not in content
    entry.write_bytes(content[:-16] + b"\x01" + content[-15:])
    again = journal(Model(), tmp_path)
    assert again.answer(ROWS).to_pylist() == list(range(0, 200, 2))
    assert again.resumed == 0


def test_discarding_leaves_what_is_not_its_own(tmp_path):
    (tmp_path / "voirdire-notes.answers").write_text("mine")
    journal(Model(), tmp_path, name="other").answer(ROWS)
    before = set(tmp_path.iterdir())
    for folder in (tmp_path, tmp_path / "new"):
        journal(Model(), folder).answer(ROWS[:50])
        suspect = journal(Model(), folder)
        suspect.answer(ROWS)
        suspect.discard()
    assert set(tmp_path.iterdir()) == before


def test_a_folder_that_cannot_be_written_is_named(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(VoirdireError, match="cannot be kept here"):
        journal(Model(), tmp_path / "file").answer(ROWS)


RULES = [lambda x: x / 2 if x % 7 else None, lambda x: {"output": str(x), "p": x / 3}, lambda x: [x] * (x % 3)]


@settings(max_examples=40)
@given(
    st.sampled_from(RULES),
    st.lists(st.lists(st.tuples(st.integers(0, 60), st.integers(1, 40)), max_size=3), max_size=4),
)
def test_any_history_of_runs_answers_as_the_model_does(rule, runs):
    with tempfile.TemporaryDirectory() as folder:
        for batches in runs:
            suspect, put = journal(model := Model(rule), folder), Counter()
            for start, size in batches:
                batch = ROWS[start : start + size]
                assert suspect.answer(batch).to_pylist() == [rule(x) for x in batch["x"]]
                put.update(batch["x"])
            assert max((put - Counter(model.asked)).values(), default=0) <= 1
            assert suspect.resumed + len(model.asked) == put.total()


def doubled(body):
    return [2 * row[0] for row in body["dataframe_split"]["data"]]


def test_batches_under_way_at_a_failure_are_kept(serve, connect, tmp_path):
    server = serve(lambda body: (400, b"") if doubled(body)[0] == 0 else doubled(body))
    with pytest.raises(ModelError):
        Journal(connect(server.url + "/invocations", batch_size=25), tmp_path).answer(ROWS)
    server.reply = doubled
    other = Journal(connect(server.url + "/invocations?version=2"), tmp_path)
    again = Journal(connect(server.url + "/invocations"), tmp_path)
    assert again.answer(ROWS) == other.answer(ROWS)
    assert (again.resumed, other.resumed) == (75 - 8, 0)


ASKING = """
import sys, pandas as pd
from voirdire.suspects import Connection, Journal, load_suspect
suspect = load_suspect(sys.argv[1], connection=Connection(batch_size=10, concurrency=1))
Journal(suspect, sys.argv[2]).answer(pd.DataFrame({"x": range(100), "name": [f"Applicant {n}" for n in range(100)]}))
"""


def test_a_killed_run_resumes_from_its_last_request(serve, connect, tmp_path):
    reached, killed = threading.Event(), threading.Event()

    def reply(body):
        if len(server.requests) == 7:
            reached.set()
            killed.wait(60)
        return doubled(body)

    server = serve(reply)
    with subprocess.Popen([sys.executable, "-c", ASKING, server.url + "/invocations", tmp_path]) as process:
        reached.wait(60)
        process.kill()
    killed.set()
    again = Journal(connect(server.url + "/invocations", batch_size=33), tmp_path)
    assert again.answer(ROWS).to_pylist() == list(range(0, 200, 2))
    assert again.resumed == 60 - 8
    assert sum(request["raw"].count("Applicant") for request in server.requests[7:]) == 40 + 8
