import json

import numpy as np
import pandas as pd
import pytest

from voirdire import InputError, ModelError

V2, MLFLOW, TF = "/v2/models/m/infer", "/invocations", "/v1/models/m:predict"
TWO = pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5]})
AWKWARD = pd.DataFrame(
    {
        "age": pd.array([40, None], dtype="Int64"),
        "count": np.array([1, 2], dtype="int32"),
        "rate": [0.5, np.nan],
        "town": pd.Categorical(["Łódź", None]),
        "tags": [np.array(["a"]), []],
        "day": pd.to_datetime(["2020-01-02", None]),
    }
)
FIRST = {"age": 40, "count": 1, "rate": 0.5, "town": "Łódź", "tags": ["a"], "day": "2020-01-02T00:00:00"}


def outputs(**named):
    return {"outputs": [{"name": n, "shape": np.shape(x), "datatype": "FP32", "data": x} for n, x in named.items()]}


def sent(server):
    return server.requests[0]["raw"]


def compact(body):
    return json.dumps(body, separators=(",", ":"))


def test_mlflow_is_sent_each_cell_in_its_own_type(serve, connect):
    server = serve(lambda body: {"predictions": [1, 0]})
    connect(server.url + MLFLOW).answer(AWKWARD)
    data = [list(FIRST.values()), [None, 2, None, None, [], None]]
    assert sent(server) == compact({"dataframe_split": {"columns": list(FIRST), "data": data}})


def test_tf_serving_is_sent_named_instances(serve, connect):
    server = serve(lambda body: {"predictions": [1, 0]})
    connect(server.url + TF).answer(AWKWARD)
    second = {"age": None, "count": 2, "rate": np.nan, "town": None, "tags": [], "day": None}
    assert sent(server) == compact({"instances": [FIRST, second]})


def test_v2_is_sent_a_tensor_for_each_column(serve, connect):
    server = serve(lambda body: outputs(y=[1, 0]))
    connect(server.url + V2).answer(AWKWARD)
    heads = json.loads(sent(server))["inputs"]
    assert [head["datatype"] for head in heads] == ["FP64", "INT32", "FP64", "BYTES", "BYTES", "BYTES"]
    assert '"data":[40,null]' in sent(server)


def test_v2_follows_its_metadata(serve, connect):
    matrix = serve(lambda body: outputs(y=[1, 0]), {"inputs": [{"name": "x", "datatype": "FP32", "shape": [-1, 2]}]})
    connect(matrix.url + "/v2/models/m/versions/3/infer").answer(TWO)
    assert matrix.paths == ["/v2/models/m/versions/3"]
    head = {"name": "x", "shape": [2, 2], "datatype": "FP32", "data": [1, 0.5, 2, 1.5]}
    assert json.loads(sent(matrix)) == {"inputs": [head]}

    declared = [{"name": "b", "datatype": "FP64", "shape": [-1]}, {"name": "a", "datatype": "INT8", "shape": [-1, 1]}]
    named = serve(lambda body: outputs(y=[1, 0]), {"inputs": declared})
    suspect = connect(named.url + V2)
    suspect.answer(TWO)
    assert suspect.features == ("b", "a")
    heads = [(head["datatype"], head["shape"], head["data"]) for head in json.loads(sent(named))["inputs"]]
    assert heads == [("FP64", [2], [0.5, 1.5]), ("INT8", [2, 1], [1, 2])]


def test_tf_serving_follows_its_signature(serve, connect):
    inputs = {"dense": {"dtype": "DT_FLOAT", "tensor_shape": {"dim": [{"size": "-1"}, {"size": "2"}]}}}
    metadata = {"metadata": {"signature_def": {"signature_def": {"serving_default": {"inputs": inputs}}}}}
    server = serve(lambda body: {"predictions": [[sum(row)] for row in body["instances"]]}, metadata)
    assert connect(server.url + TF).answer(TWO).to_pylist() == [1.5, 3.5]
    assert server.paths == ["/v1/models/m/metadata"]


SCORED = [{"output": "no", "probability": 0.25}, {"output": "yes", "probability": 0.75}]
REPLIES = {
    "labels": (MLFLOW, {"predictions": ["a", None]}, ["a", None]),
    "a bare list": (MLFLOW, [1, 0], [1, 0]),
    "a frame of one column": (MLFLOW, {"predictions": [{"0": 1}, {"0": 0}]}, [1, 0]),
    "short recommendations": (MLFLOW, {"predictions": [[7], [8]]}, [[7], [8]]),
    "a bare NaN": (TF, {"predictions": [[0.5], [np.nan]]}, [0.5, None]),
    "nested data": (V2, outputs(y=[[1], [0]]), [1, 0]),
    "flat data": (V2, {"outputs": [{"name": "y", "shape": [2, 2], "data": [1, 2, 3, 4]}]}, [[1, 2], [3, 4]]),
    "a label after its scores": (V2, outputs(probabilities=[[1, 0], [0, 1]], y=["a", "b"]), ["a", "b"]),
    "outputs with no label": (V2, outputs(p=[1, 2], q=[3, 4]), [{"p": 1, "q": 3}, {"p": 2, "q": 4}]),
}


@pytest.mark.parametrize(("path", "reply", "answers"), REPLIES.values(), ids=REPLIES.keys())
def test_replies_are_one_answer_a_row(serve, connect, path, reply, answers):
    assert connect(serve(lambda body: reply).url + path).answer(TWO).to_pylist() == answers


SCORES = {
    "V2": (V2, outputs(label=["no", "yes"], probabilities=[[0.75, 0.25], [0.25, 0.75]])),
    "one number": (
        MLFLOW,
        {"predictions": [{"decision": x["output"], "probability": x["probability"]} for x in SCORED]},
    ),
    "by class, in any order": (
        TF,
        {
            "predictions": [
                {"classes": [x["output"]], "probabilities": {"yes": x["probability"], "no": 1 - x["probability"]}}
                for x in SCORED
            ]
        },
    ),
}


@pytest.mark.parametrize(("path", "reply"), SCORES.values(), ids=SCORES.keys())
def test_a_server_with_several_outputs_gives_scores(serve, connect, path, reply):
    answers = connect(serve(lambda body: reply).url + path, {"probability"}).answer(TWO).to_pylist()
    assert [{name: answer[name] for name in SCORED[0]} for answer in answers] == SCORED


BROKEN = {
    "too few": (MLFLOW, {"predictions": [1]}, "1 answer for 2 rows"),
    "null": (MLFLOW, {"predictions": None}, "returned None"),
    "another key": (TF, {"outputs": [1, 2]}, "no `predictions`"),
    "an error with status 200": (TF, {"error": "no such signature", "predictions": [1, 2]}, "no such signature"),
    "a login page": (MLFLOW, (200, b"<html>Sign in"), "not JSON: <html>Sign in"),
    "deep nesting": (MLFLOW, (200, b"[" * 100_000), "not JSON"),
    "a refusal": (MLFLOW, (400, {"error_code": "BAD_REQUEST", "message": "no column x"}), "400 Bad.*no column x"),
    "no outputs": (V2, {"outputs": []}, "no `outputs`"),
    "a list for V2": (V2, [1, 2], "no `outputs`"),
    "a false shape": (V2, {"outputs": [{"name": "y", "shape": [2], "data": [1]}]}, "does not fill"),
    "one row of two values": (V2, outputs(y=[[1, 2]]), r"shape \[1, 2\] for 2 rows"),
}


@pytest.mark.parametrize(("path", "reply", "message"), BROKEN.values(), ids=BROKEN.keys())
def test_a_broken_reply_fails_the_run(serve, connect, path, reply, message):
    server = serve(lambda body: reply)
    with pytest.raises(ModelError, match=message):
        connect(server.url + path).answer(TWO)
    assert len(server.requests) == 1


@pytest.mark.parametrize(("path", "message"), [("/m.pkl", "never fetched"), ("/predict", "/invocations")])
def test_an_unknown_url_is_never_called(serve, connect, path, message):
    server = serve(lambda body: [])
    with pytest.raises(InputError, match=message):
        connect(server.url + path)
    assert not server.paths + server.requests


def triton(serve, shape, most=0, config=True):
    """As Triton does: it refuses null, a batch past its limit, and any other shape than its own."""

    def reply(body):
        (head,) = body["inputs"]
        if None in head["data"]:
            return 400, {"error": "attempt to access JSON non-number as double"}
        if most and head["shape"][0] > most:
            return 400, {"error": f"inference request batch-size must be <= {most} for 'm'"}
        if any(size not in (-1, given) for size, given in zip(shape, head["shape"], strict=True)):
            return 400, {"error": "unexpected shape for input 'x'"}
        return outputs(y=np.nansum(np.reshape(head["data"], (-1, 2)), axis=1).tolist())

    metadata = {"platform": "onnxruntime_onnx", "inputs": [{"name": "x", "datatype": "FP32", "shape": shape}]}
    pages = {"/v2/models/m": metadata} | ({"/v2/models/m/config": {"max_batch_size": most}} if config else {})
    return serve(reply, pages.get)


SEVEN = pd.DataFrame({"a": range(7), "b": [0.5] * 6 + [np.nan]})
SUMS = [0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6]


@pytest.mark.parametrize(("shape", "most", "requests"), [([-1, 2], 3, 3), ([4, 2], 0, 2), ([1, 2], 0, 7), ([2], 0, 7)])
def test_triton_gets_the_batches_that_it_takes_and_nan_for_a_gap(serve, connect, shape, most, requests):
    server = triton(serve, shape, most)
    assert connect(server.url + V2).answer(SEVEN).to_pylist() == SUMS
    assert len(server.requests) == requests


def test_tritons_limit_is_learnt_from_its_refusal(serve, connect):
    server = triton(serve, [-1, 2], 2, config=False)
    assert connect(server.url + V2).answer(SEVEN.fillna(0)).to_pylist() == SUMS
    assert len(server.requests) == 1 + 4


def kserve(serve, model):
    """As KServe's first protocol does: objects become a frame, which takes no bare values, and lists one array."""

    def reply(body):
        rows = body["instances"]
        try:
            given = pd.concat(map(pd.DataFrame, rows)) if isinstance(rows[0], dict) else np.array(rows)
            return {"predictions": np.asarray(model(given)).tolist()}
        except (ValueError, AttributeError, TypeError, pd.errors.InvalidIndexError) as error:
            return 500, {"error": str(error)}

    return serve(reply, {"/v1/models/m": {"name": "m", "ready": True}}.get)


KSERVED = {
    "numbers go as lists": (TWO, lambda x: x[:, 0] + x[:, 1], [1.5, 3.5], 1),
    "unless the model needs their names": (TWO, lambda x: x.a + x.b, [1.5, 3.5], 2),
    "text beside numbers goes by name": (TWO.assign(b=["u", "v"]), lambda x: x.a + (x.b == "v"), [1, 3], 1),
    "one text goes alone": (pd.DataFrame({"t": ["u", "vv"]}), np.char.str_len, [1, 2], 1),
}


@pytest.mark.parametrize(("frame", "model", "answers", "requests"), KSERVED.values(), ids=KSERVED.keys())
def test_kserve_v1_gets_a_form_that_it_reads(serve, connect, frame, model, answers, requests):
    server = kserve(serve, model)
    suspect = connect(server.url + TF)
    assert [suspect.answer(frame).to_pylist() for _ in range(2)] == [answers, answers]
    assert len(server.requests) == requests + 1


def test_classes_that_a_server_lists_name_its_probabilities(serve, connect):
    reply = {"predictions": [{"class_ids": [0], "all_classes": ["yes", "no"], "probabilities": [0.75, 0.25]}] * 2}
    url = serve(lambda body: reply).url + TF
    answer = connect(url, {"probability", "probabilities", "probabilities.yes"}).answer(TWO)[0].as_py()
    assert (answer["probability"], answer["probabilities"]) == (0.75, {"yes": 0.75, "no": 0.25})
    assert connect(url, {"probabilities"}).answer(TWO)[0].as_py()["probabilities"] == [0.75, 0.25]
