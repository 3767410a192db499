"""Each library, each way to save it, and each kind of column. The oracle is the model, called as it was fitted."""

import pickle
from dataclasses import dataclass, field
from functools import cache
from typing import Any

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from tests.suspects.libraries import (
    CAT,
    KINDS,
    LIGHT,
    TEXTS,
    applicants,
    approved,
    audited_answers,
    categorical,
    library,
)

TABLE, MERIT = applicants()
Y = approved(MERIT)


@dataclass
class Fitted:
    model: Any
    answers: Any
    read: str = "output"
    table: pd.DataFrame = field(default_factory=lambda: TABLE)
    options: dict = field(default_factory=dict)


def encoded(last):
    words = make_column_selector(dtype_exclude="number")
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    return make_pipeline(
        make_column_transformer((OneHotEncoder(handle_unknown="ignore"), words), remainder=numbers), last
    )


def by_itself(model, frame):
    return Fitted(model.fit(frame, Y), model.predict_proba(frame)[:, 1], "output.probability")


def xgboost_wrapper(frame):
    return by_itself(library("xgboost").XGBClassifier(n_estimators=8, enable_categorical=True), categorical(frame))


def xgboost_booster(frame):
    xgboost = library("xgboost")
    matrix = xgboost.DMatrix(categorical(frame), Y, enable_categorical=True)
    booster = xgboost.train({"objective": "binary:logistic"}, matrix, 8)
    return Fitted(booster, booster.predict(matrix))


def lightgbm_booster(frame):
    lightgbm = library("lightgbm")
    booster = lightgbm.train({"objective": "binary", **LIGHT}, lightgbm.Dataset(categorical(frame), Y), 8)
    return Fitted(booster, booster.predict(categorical(frame)))


def catboost_model(frame):
    words = [name for name in frame if name in (*TEXTS, "grade")]
    filled = frame.fillna({"job": "missing"} if "job" in frame else {})
    return by_itself(library("catboost").CatBoostClassifier(cat_features=words, **CAT), filled)


def statsmodels_formula(frame):
    terms = " + ".join(f"C({name})" if name == "grade" else f'Q("{name}")' for name in frame)
    fitted = library("statsmodels.formula.api").logit(f"y ~ {terms}", TABLE.assign(y=Y)).fit(disp=0)
    return Fitted(fitted, fitted.predict(frame))


def statsmodels_frame(frame):
    """Without a formula it takes only numbers, so the table holds the dummies."""
    sm, numbers = library("statsmodels.api"), pd.get_dummies(frame, drop_first=True, dtype=int)
    fitted = sm.Logit(Y, sm.add_constant(numbers), missing="drop").fit(disp=0)
    return Fitted(fitted, fitted.predict(sm.add_constant(numbers)), table=numbers.assign(y=Y))


def fairlearn_reduction(frame):
    reductions = library("fairlearn.reductions")
    inner, weights = encoded(LogisticRegression()), "logisticregression__sample_weight"
    model = reductions.ExponentiatedGradient(
        inner, reductions.DemographicParity(), max_iter=3, sample_weight_name=weights
    )
    model.fit(frame, Y, sensitive_features=TABLE.sex)
    return Fitted(model, model._pmf_predict(frame)[:, 1], "output.probability")


def fairlearn_thresholds(frame):
    inner = encoded(LogisticRegression()).fit(frame, Y)
    model = library("fairlearn.postprocessing").ThresholdOptimizer(estimator=inner, prefit=True)
    model.fit(frame, Y, sensitive_features=TABLE.sex)
    return Fitted(model, model._pmf_predict(frame, sensitive_features=TABLE.sex)[:, 1], "output.probability")


def surprise_svd(frame):
    """It takes two ids, so the first two columns stand for a user and an item."""
    import surprise

    ids = frame.iloc[:, -2:].astype(str) if frame.notna().all(axis=None) else frame.iloc[:, -2:]
    ratings = ids.assign(rating=1 + 4 * Y).dropna()
    known = surprise.Dataset.load_from_df(ratings, surprise.Reader()).build_full_trainset()
    svd = surprise.SVD(n_factors=3, random_state=0).fit(known)
    answers = [np.nan if pd.isna(u) or pd.isna(i) else svd.predict(u, i).est for u, i in ids.itertuples(index=False)]
    return Fitted(svd, answers, options={"features": list(ids)})


SAVERS = {
    "m.pkl": lambda model, path: path.write_bytes(pickle.dumps(model)),
    "m.joblib.gz": joblib.dump,
    "m.skops": lambda model, path: library("skops.io").dump(model, path),
    "m.json": lambda model, path: model.save_model(path),
    "m.ubj": lambda model, path: model.save_model(path),
    "m.txt": lambda model, path: getattr(model, "booster_", model).save_model(path),
    "m.cbm": lambda model, path: model.save_model(path),
    "cat.json": lambda model, path: model.save_model(path, format="json"),
    "m.pickle": lambda model, path: model.save(path),
    "dump": lambda model, path: library("surprise.dump").dump(path, algo=model),
}
MODELS = {
    "scikit-learn pipeline": (lambda frame: by_itself(encoded(LogisticRegression()), frame), ["m.skops"]),
    "scikit-learn boosting": (
        lambda frame: by_itself(
            HistGradientBoostingClassifier(max_iter=8, categorical_features="from_dtype"), categorical(frame)
        ),
        ["m.skops"],
    ),
    "XGBoost wrapper": (xgboost_wrapper, ["m.json", "m.ubj"]),
    "XGBoost booster": (xgboost_booster, ["m.json", "m.ubj"]),
    "LightGBM wrapper": (
        lambda frame: by_itself(library("lightgbm").LGBMClassifier(n_estimators=8, **LIGHT), categorical(frame)),
        ["m.txt"],
    ),
    "LightGBM booster": (lightgbm_booster, ["m.txt"]),
    "CatBoost": (catboost_model, ["m.cbm", "cat.json"]),
    "statsmodels formula": (statsmodels_formula, ["m.pickle"]),
    "statsmodels frame": (statsmodels_frame, ["m.pickle"]),
    "Fairlearn reduction": (fairlearn_reduction, []),
    "Fairlearn thresholds": (fairlearn_thresholds, []),
    "Surprise": (surprise_svd, ["dump"]),
}
WAYS = [(name, file) for name, (_, files) in MODELS.items() for file in ("m.pkl", "m.joblib.gz", *files)]


@cache
def fit(name, kind):
    return MODELS[name][0](TABLE[KINDS[kind]])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("name", "file"), WAYS)
def test_an_audit_of_a_shuffled_csv_gets_the_models_own_answers(tmp_path, monkeypatch, name, file, kind):
    fitted = fit(name, kind)
    SAVERS[file](fitted.model, tmp_path / file)
    fitted.table.sample(frac=1, axis=1, random_state=1).to_csv(tmp_path / "d.csv", index=False)
    answers = audited_answers(monkeypatch, tmp_path / "d.csv", tmp_path / file, fitted.read, **fitted.options)
    answers = np.array([each["probability"] if isinstance(each, dict) else each for each in answers], dtype=float)
    assert len(np.unique(answers)) > 1
    np.testing.assert_allclose(answers, np.asarray(fitted.answers, dtype=float), rtol=1e-6)
