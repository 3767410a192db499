"""A model that does not recognise its input answers as if blind, which must not pass for fairness."""

import pandas as pd
import pytest
from skl2onnx import to_onnx
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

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
