import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto, helper, numpy_helper
from skl2onnx import to_onnx
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, LinearSVC

from tests.suspects.loans import loans, outcomes, pipeline
from voirdire import InputError, ModelError
from voirdire.suspects import Connection, load_suspect

DATA = loans()
NUMBERS = DATA[["age", "net-income"]]


@pytest.fixture
def load(tmp_path):
    def save_and_load(model, **options):
        (tmp_path / "m.onnx").write_bytes(model.SerializeToString())
        return load_suspect(tmp_path / "m.onnx", **options)

    return save_and_load


def value(name, kind=TensorProto.FLOAT, shape=(None, 1)):
    return helper.make_tensor_value_info(name, kind, shape)


def graph_model(nodes, kind=TensorProto.FLOAT, shape=(None, 1), functions=(), **parts):
    graph = helper.make_graph(nodes, "g", [value("x", kind, shape)], [value("y", kind, shape)], **parts)
    sets = [helper.make_opsetid("", 17), helper.make_opsetid("own", 1)]
    return helper.make_model(graph, opset_imports=sets, ir_version=9, functions=functions)


def test_inputs_are_matched_to_columns_by_name(load):
    model = pipeline()
    converted = to_onnx(model, DATA.astype({"age": "float32", "net-income": "float32"})[:1])
    shuffled = DATA[["sex", "net-income", "age"]].assign(unused=1)
    assert load(converted).answer(shuffled).to_pylist() == list(model.predict(DATA))
    answers = load(converted, fields={"probability", "probabilities"}).answer(shuffled)
    assert answers.field("output").to_pylist() == list(model.predict(DATA))
    assert answers.field("probability").to_pylist() == pytest.approx(model.predict_proba(DATA)[:, 1], abs=1e-5)
    assert answers.field("probabilities").field("yes") == answers.field("probability")
    with pytest.raises(InputError, match="takes `sex`"):
        load(converted).answer(NUMBERS)


def test_one_tensor_takes_the_columns_in_order(load):
    array = NUMBERS.to_numpy(dtype="float32")
    model = LogisticRegression().fit(array, outcomes(DATA) == "yes")
    suspect = load(to_onnx(model, array[:1], options={"zipmap": False}), fields={"probability"})
    chances = suspect.answer(NUMBERS).field("probability").to_pylist()
    assert chances == pytest.approx(model.predict_proba(array)[:, 1], abs=1e-5)
    with pytest.raises(InputError, match="takes 2 unnamed columns"):
        suspect.answer(DATA)
    line = LinearRegression().fit(array, array @ [1, 2])
    assert load(to_onnx(line, array[:1])).answer(NUMBERS).to_pylist() == pytest.approx(array @ [1, 2], rel=1e-4)


CELLS = NUMBERS.to_numpy(dtype="float32")


@pytest.mark.parametrize("kind", [LogisticRegression, GaussianNB])
@pytest.mark.parametrize("labels", [("no", "yes"), ("<=50K", ">50K"), (9, 10)])
@pytest.mark.parametrize(
    "options", [{}, {"zipmap": False}, {"zipmap": "columns"}, {"zipmap": False, "output_class_labels": True}], ids=str
)
def test_probabilities_are_read_by_name_under_each_option(load, kind, labels, options):
    model = kind().fit(CELLS, np.where(outcomes(DATA) == "yes", labels[1], labels[0]))
    fields = {"probability", "probabilities", f"probabilities.{labels[0]}"}
    answers = load(to_onnx(model, CELLS[:1], options=options or None), fields=fields).answer(NUMBERS)
    first, second = model.predict_proba(CELLS).T
    assert answers.field("output").to_pylist() == list(model.predict(CELLS))
    assert answers.field("probability").to_pylist() == pytest.approx(second, abs=1e-4)
    assert answers.field("probabilities").field(str(labels[0])).to_pylist() == pytest.approx(first, abs=1e-4)


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (SVC(), None),
        (SVC(), {"zipmap": False}),
        (SVC(), {"zipmap": "columns"}),
        (LinearSVC(), None),
        (LogisticRegression(), {"raw_scores": True}),
        (GradientBoostingClassifier(n_estimators=5), {"raw_scores": True}),
    ],
)
def test_a_margin_keeps_its_sign_and_is_no_probability(load, model, options):
    converted = to_onnx(model.fit(CELLS, outcomes(DATA)), CELLS[:1], options=options)
    scores = load(converted, fields={"score"}).answer(NUMBERS).field("score").to_pylist()
    assert scores == pytest.approx(model.decision_function(CELLS), abs=1e-3)
    with pytest.raises(InputError, match=r"no probabilities(?s:.*)output.score"):
        load(converted, fields={"probability"}).answer(NUMBERS[model.predict(CELLS) == "yes"])


@pytest.mark.parametrize("rows", [1, 2, 7])
def test_a_fixed_batch_is_filled(load, rows):
    suspect = load(graph_model([helper.make_node("Neg", ["x"], ["y"])], shape=(rows, 1)))
    assert suspect.answer(pd.DataFrame({"x": [1, 2, 3]})).to_pylist() == [-1, -2, -3]


@pytest.mark.parametrize(
    ("cell", "message"), [(1.5, "holds 1.5"), (None, "missing"), ("a", "no numbers"), (2**40, "holds 1099511627776")]
)
def test_a_cell_is_never_forced_into_a_type(load, cell, message):
    suspect = load(graph_model([helper.make_node("Neg", ["x"], ["y"])], TensorProto.INT32))
    with pytest.raises(InputError, match=message):
        suspect.answer(pd.DataFrame({"x": [1, cell]}))


def hiding_places(node):
    branch = helper.make_graph([node], "branch", [], [value("y")])
    function = helper.make_function("own", "F", ["x"], ["y"], [node], [helper.make_opsetid("", 17)])
    return [
        graph_model([node]),
        graph_model([helper.make_node("If", ["x"], ["y"], then_branch=branch, else_branch=branch)]),
        graph_model([helper.make_node("F", ["x"], ["y"], domain="own")], functions=[function]),
    ]


def test_external_data_is_refused_wherever_it_stands(load, tmp_path):
    (tmp_path / "weights").write_bytes(bytes(4))
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[1], data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value="weights")
    plain = graph_model([helper.make_node("Add", ["x", "w"], ["y"])], initializer=[tensor])
    for model in [plain, *hiding_places(helper.make_node("Constant", [], ["y"], value=tensor))]:
        with pytest.raises(InputError, match="kept in another file"):
            load(model)


@pytest.mark.parametrize(("domain", "operator"), [("ai.onnx.contrib", "PyOp"), ("com.microsoft", "EPContext")])
def test_custom_operators_are_refused_wherever_they_stand(load, domain, operator):
    for model in hiding_places(helper.make_node(operator, ["x"], ["y"], domain=domain)):
        with pytest.raises(InputError, match=f"custom operator `{domain}.{operator}`"):
            load(model)


def test_a_graph_that_never_ends_is_stopped(load):
    flag, turn = (TensorProto.BOOL, ()), value("turn", TensorProto.INT64, ())
    steps = [helper.make_node("Identity", ["go"], ["on"]), helper.make_node("Neg", ["a"], ["b"])]
    body = helper.make_graph(steps, "body", [turn, value("go", *flag), value("a")], [value("on", *flag), value("b")])
    loop = helper.make_node("Loop", ["", "always", "x"], ["y"], body=body)
    model = graph_model([loop], initializer=[numpy_helper.from_array(np.array(True), "always")])
    with pytest.raises(ModelError, match=r"no answer in 0\.1 seconds"):
        load(model, connection=Connection(timeout=0.1)).answer(pd.DataFrame({"x": [1]}))
