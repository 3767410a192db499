import hashlib
import pickle
import sys
import types
from functools import partial

import joblib
import pandas as pd
import pytest
import sklearn
import skops.io
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import (
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    VotingClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from tests.support import run, write_policy
from tests.suspects.loans import loans, pipeline
from voirdire import InputError, ModelError
from voirdire.suspects import load_suspect
from voirdire.suspects.trust import is_trusted

DATA = loans()
PICKLERS = {
    "m.joblib": joblib.dump,
    "zlib.joblib": lambda model, path: joblib.dump(model, path, compress=3),
    "gzip.joblib": lambda model, path: joblib.dump(model, path, compress="gzip"),
    "xz.joblib": lambda model, path: joblib.dump(model, path, compress="xz"),
    "m.pkl": lambda model, path: path.write_bytes(pickle.dumps(model)),
    "m.sav": joblib.dump,
    "m.joblib.bz2": joblib.dump,
    "model_v1.2": joblib.dump,
    "m.pkl.zip": pd.to_pickle,
    "OLD.PKL": lambda model, path: path.write_bytes(pickle.dumps(model, protocol=2)),
}
SAVERS = {**PICKLERS, "m.skops": skops.io.dump}
BOTH_VERSIONS = rf"scikit-learn 1\.2\.2, and {sklearn.__version__} is installed(?s:.*)URL"


@pytest.mark.parametrize("name", SAVERS)
def test_a_saved_model_answers_as_it_did(tmp_path, name):
    SAVERS[name](model := pipeline(), path := tmp_path / name)
    suspect = load_suspect(path)
    assert suspect.answer(DATA).to_pylist() == list(model.predict(DATA))
    assert suspect.features == tuple(DATA)
    assert suspect.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


@pytest.mark.parametrize("name", SAVERS)
def test_another_scikit_learn_is_named(tmp_path, monkeypatch, name):
    with monkeypatch.context() as patch:
        patch.setattr("sklearn.base.__version__", "1.2.2")
        SAVERS[name](pipeline(), tmp_path / name)
    with pytest.raises(ModelError, match=BOTH_VERSIONS):
        load_suspect(tmp_path / name)


@pytest.mark.parametrize("name", SAVERS)
def test_another_scikit_learn_is_named_when_a_class_has_moved(tmp_path, monkeypatch, name):
    gone = types.ModuleType("sklearn.gone")
    gone.Old = type("Old", (sklearn.base.BaseEstimator,), {"__module__": gone.__name__})
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, gone.__name__, gone)
        patch.setattr("sklearn.base.__version__", "1.2.2")
        SAVERS[name](gone.Old(), tmp_path / name)
    with pytest.raises(ModelError, match=BOTH_VERSIONS):
        load_suspect(tmp_path / name)


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(5),
        GradientBoostingClassifier(n_estimators=5),
        HistGradientBoostingClassifier(max_iter=5, categorical_features=["age"]),
        CalibratedClassifierCV(LogisticRegression(), cv=2),
        GridSearchCV(LogisticRegression(), {}, scoring="roc_auc", cv=StratifiedKFold(2)),
        make_pipeline(SelectKBest(k=1), VotingClassifier([("near", KNeighborsClassifier())])),
    ],
    ids=lambda model: type(model).__name__,
)
def test_an_ordinary_model_saved_by_skops_answers_as_it_did(tmp_path, model):
    numbers = DATA.select_dtypes("number")
    model.fit(numbers, pipeline().predict(DATA))
    skops.io.dump(model, tmp_path / "m.skops")
    assert load_suspect(tmp_path / "m.skops").answer(numbers).to_pylist() == list(model.predict(numbers))


def test_what_a_trusted_module_only_imports_is_not_trusted():
    assert is_trusted("sklearn.calibration._SigmoidCalibration")
    assert not any(map(is_trusted, ["sklearn.calibration.Parallel", "sklearn.calibration.np", "sklearn.calibration.x"]))


@pytest.mark.parametrize("function", [loans, partial(loans)])
def test_skops_loads_no_untrusted_type(tmp_path, function):
    skops.io.dump(make_pipeline(FunctionTransformer(function), pipeline()), tmp_path / "m.skops")
    with pytest.raises(InputError, match=r"does not trust: tests\.suspects\.loans\.loans"):
        load_suspect(tmp_path / "m.skops")


@pytest.mark.parametrize("suffix", ["joblib", "pkl", "skops", "onnx"])
@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "no such file"),
        (b"", "empty"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"age,sex\n40,Male\n", "no saved model|not a whole"),
        (pickle.dumps(list(range(99)))[:50], "cut short|not a whole"),
    ],
)
def test_a_file_that_is_no_model_says_so(tmp_path, suffix, content, message):
    if content is not None:
        (tmp_path / f"m.{suffix}").write_bytes(content)
    with pytest.raises((InputError, ModelError), match=message):
        load_suspect(tmp_path / f"m.{suffix}")


@pytest.mark.parametrize(("extra", "module"), [("skops", "skops.io"), ("onnx", "onnxruntime"), ("onnx", "onnx")])
def test_a_missing_extra_names_its_command(tmp_path, monkeypatch, extra, module):
    import onnxruntime  # noqa: F401

    monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / f"m.{extra}").write_bytes(b"model")
    with pytest.raises(InputError, match=rf'pip install "\.\[{extra}\]"'):
        load_suspect(tmp_path / f"m.{extra}")


def test_the_command_line_audits_a_saved_pipeline(tmp_path):
    joblib.dump(pipeline(), tmp_path / "m.joblib")
    DATA.assign(unused=1).to_csv(tmp_path / "d.csv", index=False)
    write_policy(tmp_path / "p.json", {"rule": "approved <- rich"}, terms={"rich": 'input["net-income"] > 75'})
    assert run("audit", "p.json", "--data", "d.csv", "--model", "m.joblib", cwd=tmp_path).returncode == 0
