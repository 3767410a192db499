import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from tests.conftest import ROOT
from tests.support import finding
from tests.suspects.loans import loans, outcomes, pipeline
from voirdire import InputError
from voirdire.suspects import Connection, load_suspect
from voirdire.suspects.names import match_names

DATA = loans()


def test_scores_stand_beside_the_label():
    model = pipeline()
    answers = load_suspect(model, fields={"probability", "probabilities", "score"}).answer(DATA)
    chances = model.predict_proba(DATA)
    assert answers.field("output").to_pylist() == list(model.predict(DATA))
    assert answers.field("probability").to_pylist() == list(chances[:, 1])
    assert answers.field("probabilities").to_pylist() == [{"no": no, "yes": yes} for no, yes in chances]
    assert answers.field("score").to_pylist() == list(model.decision_function(DATA))


@pytest.mark.parametrize("score", ["output.probability", 'output.probabilities["yes"]', "output.probabilities.yes"])
def test_a_policy_reads_the_label_and_the_score(score):
    model = pipeline()
    sure = {"descriptors": {"d": {"sure": f'output == "yes" and {score} > 0.9', "unsure": "otherwise"}}}
    found = finding({"rule": "sure <-"}, DATA, model, sure).model_dump()
    assert found["counts"]["breaches"] == (model.predict_proba(DATA)[:, 1] <= 0.9).sum()


def test_the_second_class_is_the_greater_number():
    model = LogisticRegression().fit([[0], [1]], [9.0, 10.0])
    answers = load_suspect(model, fields={"probability"}).answer(pd.DataFrame({"x": [5]}))
    assert answers.field("probability").to_pylist() == [model.predict_proba([[5]])[0, 1]]


@pytest.mark.parametrize(
    ("wanted", "held", "found"),
    [
        (["a_b", "_2nd"], ["2nd", "a b"], {"a_b": "a b", "_2nd": "2nd"}),
        (["Sex", " age"], ["sex", "age"], {"Sex": "sex", " age": "age"}),
        (["a_b", "a b"], ["a b", "a-b"], {"a_b": "a-b", "a b": "a b"}),
        (["a_b"], ["a b", "a-b"], {}),
        (["Sex", "SEX"], ["sex"], {}),
        (["age<25"], ["age>25"], {}),
    ],
)
def test_a_respelt_name_must_fit_one_column(wanted, held, found):
    assert match_names(wanted, held) == found


def test_a_column_in_another_case_reaches_the_model_under_its_own_name():
    found = finding({"invariant": "decision", "vary": ["SEX"]}, DATA.rename(columns=str.upper), pipeline())
    assert found.verdict == "violated"


def test_probabilities_are_not_computed_unasked():
    model = pipeline()
    model[-1].predict_proba = lambda frame: pytest.fail("nobody asked")
    assert load_suspect(model, fields={"maker"}).answer(DATA).to_pylist() == list(model.predict(DATA))


def test_a_score_that_the_model_lacks_is_refused():
    with pytest.raises(InputError, match=r"no `predict_proba`(?s:.*)output.score"):
        load_suspect(pipeline(LinearSVC()), fields={"probability"}).answer(DATA)
    three = LogisticRegression().fit([[0], [1], [2]], ["a", "b", "c"])
    with pytest.raises(InputError, match=r'has 3(?s:.*)output.probabilities\["a"\]'):
        load_suspect(three, fields={"probability"}).answer(pd.DataFrame({"x": [0]}))


@pytest.mark.filterwarnings("error")
def test_a_model_fitted_on_a_bare_array_gets_one():
    array = DATA[["age", "net-income"]].to_numpy(copy=True)
    array[0, 0] = np.nan
    model = make_pipeline(SimpleImputer(), LogisticRegression()).fit(array, outcomes(DATA))
    frame = pd.DataFrame(array, columns=["a", "b"]).astype({"a": "Int64"})
    assert load_suspect(model).answer(frame).to_pylist() == list(model.predict(array))
    with pytest.raises(InputError, match=r"takes 2 unnamed columns, and would be sent 3(?s:.*)--features"):
        load_suspect(model).answer(DATA)


@pytest.mark.parametrize("searched", [False, True])
def test_a_text_model_gets_its_one_column(searched):
    model = make_pipeline(TfidfVectorizer(), LogisticRegression())
    model = GridSearchCV(model, {}, cv=2) if searched else model
    suspect = load_suspect(model.fit(["good film", "bad film"] * 2, ["yes", "no"] * 2))
    # Given the frame, the model would answer about the column's name.
    assert suspect.answer(pd.DataFrame({"good": ["bad"]})).to_pylist() == ["no"]
    assert len(suspect.answer(pd.DataFrame({"text": ["good", None]}))) == 2
    with pytest.raises(InputError, match="takes 1 unnamed column"):
        suspect.answer(pd.DataFrame({"text": ["good", "bad"], "id": ["a", "b"]}))


def test_an_estimator_is_hashed_by_its_content():
    code = "import voirdire.suspects as s, tests.suspects.loans as m; print(s.load_suspect(m.pipeline()).sha256)"
    elsewhere = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, text=True, check=True)
    model = pipeline()
    model.predict(DATA)
    assert load_suspect(model).sha256 == elsewhere.stdout.strip()
    model[-1].coef_[0, 0] += 1e-9
    assert load_suspect(model).sha256 != elsewhere.stdout.strip()
    assert load_suspect(make_pipeline(FunctionTransformer(lambda x: x), model)).sha256 is None
    assert load_suspect(lambda frame: frame).sha256 is None
    model[-1].a_lock = threading.Lock()
    assert load_suspect(model).sha256 is None


def test_a_given_batch_size_applies_to_a_local_model():
    assert load_suspect(len, connection=Connection(batch_size=7)).batch_size == 7


@pytest.mark.parametrize(
    "wrong", [{"batch_size": 0}, {"concurrency": 0}, {"retries": -1}, {"timeout": 0}, {"timeout": float("nan")}]
)
def test_a_senseless_connection_is_refused(wrong):
    with pytest.raises(InputError, match=f"--{next(iter(wrong)).replace('_', '-')}"):
        Connection(**wrong)
