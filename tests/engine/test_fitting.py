"""A model that does not recognise its input answers as if blind, which must not pass for fairness."""

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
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


def test_a_probed_column_of_nothing_but_new_values_is_refused():
    with pytest.raises(voirdire.InputError, match="knows no value of `group`"):
        voirdire.audit(policy(BLIND), rows("M", "F"), biased(rows("Male", "Female")))


@pytest.mark.parametrize("groups", [("Male", "Female", "Other"), ("Male", "Female", "male", None)])
def test_a_few_new_values_are_ordinary(groups):
    assert voirdire.audit(policy(BLIND), rows(*groups), biased(rows("Male", "Female"))).verdict == "violated"
