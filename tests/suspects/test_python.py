import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest

from tests.support import finding
from voirdire import InputError, ModelError
from voirdire.suspects import load_suspect

FRAME = pd.DataFrame({"x": [1, 2]})
SHAPES = {
    "a list": (["a", None], ["a", None]),
    "a generator": (iter([1, 2]), [1, 2]),
    "a Series, in its order": (pd.Series([1.0, np.nan], index=[9, 0]), [1, None]),
    "a polars Series": (pl.Series(["a", "b"]), ["a", "b"]),
    "categories": (pd.Categorical(["a", "b"]), ["a", "b"]),
    "a column vector": (np.array([[1], [2]]), [1, 2]),
    "a matrix": (np.array([[1, 2], [3, 4]]), [[1, 2], [3, 4]]),
    "a frame": (pd.DataFrame({"p": [1, 2]}), [{"p": 1}, {"p": 2}]),
    "a dict of columns": ({"p": [1, 2]}, [{"p": 1}, {"p": 2}]),
}


@pytest.mark.parametrize(("returned", "answers"), SHAPES.values(), ids=SHAPES.keys())
def test_answers_of_any_shape_are_one_a_row(returned, answers):
    assert load_suspect(lambda frame: returned).answer(FRAME).to_pylist() == answers


FAILURES = {
    "raises": (lambda frame: 1 / 0, "ZeroDivisionError"),
    "exits": (lambda frame: sys.exit(0), "SystemExit"),
    "too few": (lambda frame: ["yes"], "1 answer for 2 rows"),
    "too many": (lambda frame: ["yes"] * 3, "3 answers for 2 rows"),
    "nothing": (lambda frame: None, "returned None"),
    "one text as long as the batch": (lambda frame: "no", "a single str"),
    "mixed kinds": (lambda frame: [1, "yes"], "cannot be read"),
}


@pytest.mark.parametrize(("model", "message"), FAILURES.values(), ids=FAILURES.keys())
def test_a_failing_model_fails_the_run(model, message):
    with pytest.raises(ModelError, match=message):
        finding({"rule": "approved <-"}, FRAME, model)


def test_a_model_that_reuses_its_buffer_keeps_its_earlier_answers():
    buffer = np.zeros(2)
    answers = load_suspect(lambda frame: buffer).answer(FRAME)
    buffer[:] = 1
    assert answers.to_pylist() == [0, 0]


def test_a_file_may_import_its_neighbours(tmp_path):
    (tmp_path / "neighbour_of_model.py").write_text("ANSWER = 7")
    (tmp_path / "json.py").write_text("from neighbour_of_model import ANSWER\nmodel = lambda f: [ANSWER] * len(f)")
    assert load_suspect(f"{tmp_path / 'json.py'}:model").answer(FRAME).to_pylist() == [7, 7]
    with pytest.raises(InputError, match="did you mean model"):
        load_suspect(f"{tmp_path / 'json.py'}:modle")


PEOPLE = pd.DataFrame({"x": [30, 10, 20, 40], "id": [2, 0, 3, 1], "team": ["b", "a", "b", "a"]})


def sorts_in_place(rows):
    rows.sort_values("x", inplace=True)
    return rows.x.to_numpy()


REORDERED = {
    "sorted": lambda rows: rows.sort_values("x").x,
    "a sorted frame": lambda rows: rows.sort_values("x")[["x"]],
    "a dict": lambda rows: {"x": rows.x[::-1]},
    "grouped": lambda rows: rows.groupby("team").x.apply(lambda part: part),
    "indexed by an id that looks like a row's number": lambda rows: rows.set_index("id").x,
    "and then sorted": lambda rows: rows.set_index("id").sort_index().x,
    "sorted in place": sorts_in_place,
}


@pytest.mark.parametrize("model", REORDERED.values(), ids=REORDERED.keys())
def test_an_answer_belongs_to_the_row_that_indexes_it(model):
    answers = load_suspect(model).answer(PEOPLE).to_pylist()
    assert [each["x"] if isinstance(each, dict) else each for each in answers] == PEOPLE.x.tolist()


def test_a_model_that_needs_dates_gets_them_and_any_other_gets_text():
    frame = pd.DataFrame({"day": ["2024-03-01", None], "sex": "F"})
    dated = load_suspect(lambda rows: rows.day.dt.month)
    assert [dated.answer(frame).to_pylist() for _ in range(2)] == [[3, None]] * 2
    assert dated.notes() == ["The model failed on day as text, and was sent dates."]
    assert load_suspect(lambda rows: rows.day.str[:4]).answer(frame).to_pylist() == ["2024", None]
    with pytest.raises(ModelError, match="sent `day` and `sex` as text"):
        load_suspect(lambda rows: rows.sex.cat.codes).answer(frame)
