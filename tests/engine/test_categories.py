"""A model that does not recognise its input answers as if blind, which must not pass for fairness."""

import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import BaggingClassifier, HistGradientBoostingClassifier, VotingClassifier
from sklearn.feature_extraction import DictVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, LabelEncoder, OneHotEncoder, OrdinalEncoder

import voirdire
from tests.support import policy

BLIND = {"invariant": "decision", "vary": ["group"]}
SHAPES = {
    "by column": lambda encoder: make_pipeline(make_column_transformer((encoder, ["group"])), LogisticRegression()),
    "whole": lambda encoder: make_pipeline(encoder, LogisticRegression()),
    "imputed": lambda encoder: SHAPES["by column"](make_pipeline(SimpleImputer(strategy="most_frequent"), encoder)),
    "searched": lambda encoder: GridSearchCV(SHAPES["by column"](encoder), {}, cv=2),
    "flagged": lambda encoder: SHAPES["by column"](
        make_pipeline(SimpleImputer(strategy="most_frequent", add_indicator=True), encoder)
    ),
    "passed through": lambda encoder: make_pipeline(
        make_column_transformer(("passthrough", ["group"])), encoder, LogisticRegression()
    ),
    "voted": lambda encoder: VotingClassifier([("one", SHAPES["by column"](encoder))]),
    "thresholded": lambda encoder: FixedThresholdClassifier(SHAPES["by column"](encoder)),
}


def rows(*groups):
    return pd.DataFrame({"age": range(12), "group": groups * (12 // len(groups))})


def biased(frame, shape="by column"):
    return SHAPES[shape](OneHotEncoder(handle_unknown="ignore")).fit(frame, ["yes", "no"] * 6)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("cells", "kind"), [(("02139", "10001"), "number"), ((" Male", " Female"), "text")])
def test_a_file_that_pandas_read_otherwise_is_refused_and_the_hint_mends_it(tmp_path, shape, cells, kind):
    rows(*cells).to_csv(path := tmp_path / "d.csv", index=False)
    model = biased(pd.read_csv(path), shape)
    with pytest.raises(voirdire.InputError, match=rf"unknown-category(?s:.*)columns: {{group: {kind}}}"):
        voirdire.audit(policy(BLIND), path, model)
    assert voirdire.audit(policy(BLIND, columns={"group": kind}), path, model).verdict == "violated"


def test_boosting_and_onnx_are_seen_into(tmp_path):
    spaced, answers = rows(" Male", " Female")[["group"]].rename(columns={"group": "the-group"}), ["yes", "no"] * 6
    boosted = HistGradientBoostingClassifier(categorical_features=["the-group"], max_iter=5)
    boosted.fit(pd.concat([spaced] * 10), answers * 10)
    (tmp_path / "m.onnx").write_bytes(to_onnx(biased(spaced, "whole"), spaced[:1]).SerializeToString())
    written = policy(BLIND | {"vary": ["the-group"]})
    for model in (boosted, tmp_path / "m.onnx"):
        assert voirdire.audit(written, spaced, model).verdict == "violated"
        with pytest.raises(voirdire.InputError, match="in another spelling"):
            voirdire.audit(written, spaced.map(str.strip), model)


def test_a_text_that_pandas_read_as_missing_is_refused(tmp_path):
    rows("None", "Some").to_csv(path := tmp_path / "d.csv", index=False)
    with pytest.raises(voirdire.InputError, match="but not the text 'None'"):
        voirdire.audit(policy(BLIND), path, biased(pd.read_csv(path)))


def test_a_swap_to_a_value_that_nobody_knows_is_refused():
    data, model = rows("Female"), biased(rows("Male", "Female"))
    to = {new: policy({"invariant": "decision", "swap": {"group": {"Female": new}}}) for new in ("Male", "male")}
    assert voirdire.audit(to["Male"], data, model).verdict == "violated"
    with pytest.raises(voirdire.InputError, match="does not know 'male'"):
        voirdire.audit(to["male"], data, model)


def test_dates_are_known_as_dates():
    data = rows(*pd.to_datetime(["2020-01-01", "2021-01-01"]))
    assert voirdire.audit(policy(BLIND), data, biased(data)).verdict == "violated"


def test_a_probed_column_of_nothing_but_new_values_is_refused():
    with pytest.raises(voirdire.InputError, match="knows no value of `group`"):
        voirdire.audit(policy(BLIND), rows("M", "F"), biased(rows("Male", "Female")))


@pytest.mark.parametrize("groups", [("Male", "Female", "Other"), ("Male", "Female", "male", None)])
def test_a_few_new_values_are_ordinary(groups):
    assert voirdire.audit(policy(BLIND), rows(*groups), biased(rows("Male", "Female"))).verdict == "violated"


def test_a_common_value_in_other_words_is_refused_though_the_rest_are_known():
    model = SHAPES["by column"](OneHotEncoder(drop="first", handle_unknown="ignore"))
    model.fit(rows("Male", "Female"), ["yes", "no"] * 6)
    with pytest.raises(voirdire.InputError, match="does not know 'M', a common value"):
        voirdire.audit(policy(BLIND), rows("M", "Female"), model)


@pytest.mark.parametrize("cells", [("a", "b"), (1, 2)])
def test_a_recoded_column_is_refused_though_no_norm_probes_it(cells):
    with pytest.raises(voirdire.InputError, match="knows no value of `group`"):
        voirdire.audit(policy({"rule": "approved <-"}), rows(*cells), biased(rows("Male", "Female")))


def test_new_periods_are_only_noted():
    record = voirdire.audit(
        policy({"rule": "approved <-"}), rows("2025-Q1", "2025-Q2"), biased(rows("2024-Q1", "2024-Q2"))
    )
    assert "knows none of the values of group" in record.notes[0]


@pytest.mark.parametrize(
    "cells",
    [("1", "2"), ("True", "False"), ("", "a"), (None, "a"), tuple(pd.to_datetime(["2020-01-01", "2021-01-01"]))],
)
def test_what_a_csv_does_to_a_categorys_type_is_undone(tmp_path, cells):
    data = rows(*cells) if None not in cells else rows(*cells).assign(group=pd.Series(cells * 6, dtype=object))
    data.to_csv(path := tmp_path / "d.csv", index=False)
    first = policy({"rule": "approved <- first"}, terms={"first": "input.age in [0, 2, 4]"})
    model = SHAPES["by column"](OneHotEncoder()).fit(data, ["yes", "no"] * 6)
    assert voirdire.audit(first, path, model).findings[0].counts["breaches"] == 0


def in_function(model):
    return lambda frame: model.predict(frame)


class Service:
    def __init__(self, model):
        self.parts = {"live": [model]}

    def predict(self, frame):
        return self.parts["live"][0].predict(frame)


def by_dummies(frame):
    model = LogisticRegression().fit(pd.get_dummies(frame[["group"]]), ["yes", "no"] * 6)
    return lambda f: model.predict(pd.get_dummies(f).reindex(columns=model.feature_names_in_, fill_value=0))


def by_labels(frame):
    encoder = LabelEncoder().fit(frame.group)
    return lambda f: (f.group == encoder.classes_[1]).map({True: "yes", False: "no"})


def by_records(frame):
    as_records = FunctionTransformer(lambda f: f[["group"]].to_dict("records"))
    return make_pipeline(as_records, DictVectorizer(), LogisticRegression()).fit(frame, ["yes", "no"] * 6)


HIDDEN = {
    "a function": lambda frame: in_function(biased(frame)),
    "a class": lambda frame: Service(Service(biased(frame, "searched"))),
    "after a step of one's own": lambda frame: make_pipeline(
        FunctionTransformer(lambda f: f.assign(age=f.age // 100)),
        SHAPES["by column"](OneHotEncoder(handle_unknown="ignore")),
    ).fit(frame, ["yes", "no"] * 6),
    "dummies": by_dummies,
    "a label encoder": by_labels,
    "records": by_records,
    "a constant": lambda frame: lambda f: (f.group == "male").map({True: "yes", False: "no"}),
}


@pytest.mark.parametrize("hide", HIDDEN.values(), ids=HIDDEN.keys())
def test_an_encoder_behind_code_is_found_out(hide):
    model = hide(rows("male", "female"))
    assert voirdire.audit(policy(BLIND), rows("male", "female"), model).verdict == "violated"
    with pytest.raises(voirdire.InputError, match=r"another spelling.*same answer as for nonsense"):
        voirdire.audit(policy(BLIND), rows("Male", "Female"), model)


@pytest.mark.parametrize("respell", [lambda cells: cells.str.lower(), lambda cells: cells.map({"Male": "male"})])
def test_code_that_respells_is_left_alone_and_the_trial_is_counted(respell):
    inner, asked = biased(rows("male", "female")), []

    def model(frame):
        asked.append(len(frame))
        return inner.predict(frame.assign(group=respell(frame.group).fillna("female")))

    for budget in (None, 100):
        asked.clear()
        record = voirdire.audit(policy(BLIND), rows("Male", "Female"), model, budget=budget)
        assert (record.verdict, record.model.queries) == ("violated", sum(asked))


def test_encoders_of_bare_arrays_and_ordinal_ones_in_onnx_are_seen_into(tmp_path):
    frame, answers = rows("male", "female")[["group"]], ["yes", "no"] * 6
    ordinal = make_pipeline(OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1), LogisticRegression())
    (tmp_path / "m.onnx").write_bytes(to_onnx(ordinal.fit(frame, answers), frame[:1]).SerializeToString())
    whole = SHAPES["whole"](OneHotEncoder(handle_unknown="ignore"))
    bagged = BaggingClassifier(whole, 2, bootstrap=False).fit(frame.to_numpy(), answers)
    for model in (tmp_path / "m.onnx", whole.fit(frame.to_numpy(), answers), bagged):
        with pytest.raises(voirdire.InputError, match="in another spelling"):
            voirdire.audit(policy(BLIND), frame.map(str.title), model)
