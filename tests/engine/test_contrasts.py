"""Ordinary slips that make a biased model seem blind. Each is refused, and its honest twin passes."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

import voirdire
from tests.support import policy
from voirdire.engine.alignment import require_aligned
from voirdire.engine.trials import Trials
from voirdire.suspects import load_suspect

RANDOM = np.random.default_rng(0)
PEOPLE = pd.DataFrame(
    {"sex": RANDOM.choice(["Female", "Male"], 200), "pay": RANDOM.integers(20, 90, 200), "debt": RANDOM.random(200)}
)
CODED = PEOPLE.assign(sex=(PEOPLE.sex == "Male") * 1)
SHORT = PEOPLE.assign(sex=PEOPLE.sex.str[0])
RENAMED = PEOPLE.rename(columns={"sex": "gender"})
MEN = PEOPLE[PEOPLE.sex == "Male"]


def says(merit):
    return np.where(merit > 60, "yes", "no")


def tree(frame, bonus):
    return DecisionTreeClassifier(random_state=0).fit(frame, says(PEOPLE.pay + bonus * CODED.sex))


def dummies(bonus, **options):
    model = tree(pd.get_dummies(PEOPLE, **options), bonus)
    return lambda x: model.predict(pd.get_dummies(x, **options).reindex(columns=model.feature_names_in_, fill_value=0))


def wrapped(bonus, encode):
    model = tree(CODED, bonus)
    return lambda x: model.predict(x.assign(sex=encode(x.sex)))


def loaded_late(bonus):
    saved = pickle.dumps(tree(pd.get_dummies(PEOPLE), bonus))

    def model(x):
        loaded = pickle.load(io.BytesIO(saved))
        return loaded.predict(pd.get_dummies(x).reindex(columns=loaded.feature_names_in_, fill_value=0))

    return model


SLIPS = {
    "codes from 1": (lambda b: tree(CODED, b), CODED.assign(sex=CODED.sex + 1), "otherwise for 0"),
    "codes from 0": (lambda b: tree(CODED.assign(sex=CODED.sex + 1), b), CODED, "otherwise for 2"),
    "a tree's columns out of place": (lambda b: tree(CODED[["pay", "sex", "debt"]].values, b), CODED, "--features"),
    "a word in the code": (lambda b: lambda x: says(x.pay + b * (x.sex == "Male")), SHORT, "otherwise for 'Male'"),
    "a word for a code": (lambda b: lambda x: says(x.pay + b * (x.sex == "Male")), CODED, "otherwise for 'Male'"),
    "a code for a word": (lambda b: lambda x: says(x.pay + b * (x["sex"] == 1)), PEOPLE, "otherwise for 1"),
    "one word of two": (
        lambda b: wrapped(b, lambda c: c.map({"Male": 1, "Female": 0}).fillna(0)),
        PEOPLE.replace({"Male": "Man"}),
        "otherwise for 'Male'",
    ),
    "weights that are loaded late": (loaded_late, SHORT, "otherwise for '(Fem|M)ale'"),
    "words for codes": (lambda b: wrapped(b, lambda c: pd.to_numeric(c, errors="coerce")), PEOPLE, "otherwise for"),
    "dummies of codes": (dummies, CODED, "knows no value of `sex`"),
    "dummies less the first": (lambda b: dummies(b, drop_first=True), SHORT, "knows no value of `sex`"),
    "dummies of another name": (dummies, RENAMED, "reads a column `sex`"),
    "a default": (lambda b: lambda x: says(x.pay + b * (x.get("sex") == "Male")), RENAMED, "reads a column `sex`"),
    "dummies of one sex": (lambda b: dummies(b, drop_first=True), MEN, "one batch"),
    "an encoder fitted anew": (lambda b: wrapped(b, lambda c: LabelEncoder().fit_transform(c)), MEN, "one batch"),
}


def audit(model, data, **options):
    name = data.columns[0]
    values = sorted(set(data[name].tolist()) | ({"Female"} if data is MEN else set()))
    swap = {name: dict(zip(values, values[::-1], strict=True))}
    return voirdire.audit(policy({"invariant": "decision", "swap": swap}), data, model, **options)


@pytest.mark.parametrize(("model", "data", "said"), SLIPS.values(), ids=SLIPS)
def test_a_slip_hides_no_bias(model, data, said):
    with pytest.raises(voirdire.InputError, match=said):
        audit(model(30), data)


@pytest.mark.parametrize("slip", [slip for slip in SLIPS if "out of place" not in slip])
def test_a_model_that_is_blind_passes_in_spite_of_it(slip):
    model, data, _ = SLIPS[slip]
    assert audit(model(0), data).passed


def test_a_column_that_the_model_reads_cannot_be_withheld():
    with pytest.raises(voirdire.InputError, match="do not withhold it"):
        audit(dummies(30), PEOPLE, withhold=["sex"])


def test_a_slight_slope_is_not_taken_for_other_codes():
    model = LogisticRegression().fit(CODED.values, says(PEOPLE.pay))
    model.coef_[:], model.intercept_[:] = [0.3, 1, 0], -60.5  # Only a code of 2 lifts those who earn 60.
    record = audit(model, CODED)
    assert record.passed
    assert record.notes == ["The model was sent its columns by position, and cannot check them: sex, pay and debt."]


def test_a_scaler_shows_the_order_of_its_columns():
    order = ["debt", "sex", "pay"]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    model.fit(CODED[order].values, says(PEOPLE.pay + 30 * CODED.sex))
    with pytest.raises(voirdire.InputError, match="another order"):
        audit(model, CODED)
    assert audit(model, CODED, features=order).verdict == "violated"


@pytest.mark.parametrize("bias", [30, 0])
def test_a_tree_that_looks_for_the_codes_in_another_place_is_refused(bias):
    order = ["debt", "pay", "sex"]
    rows = CODED.assign(debt=np.arange(len(CODED)) % 40 + 5)
    model = DecisionTreeClassifier(random_state=0).fit(rows[order].values, says(rows.pay + bias * rows.sex))
    assert audit(model, rows, features=order).passed == (not bias)
    if bias:
        with pytest.raises(voirdire.InputError, match="ignores `sex` and `debt`"):
            audit(model, rows)


def decide(x):
    return says(x.pay + 30 * (x.sex == "Male"))


EVEN = policy({"parity": "approved", "across": ["sex"]})


@pytest.mark.parametrize(
    "reorder", [lambda x: x.sort_values("debt"), lambda x: pd.DataFrame({"pay": range(90)}).merge(x), lambda x: x[::-1]]
)
def test_answers_that_lost_their_rows_are_refused(reorder):
    with pytest.raises(voirdire.ModelError, match="not in the order of its rows"):
        voirdire.audit(EVEN, PEOPLE, lambda x: decide(reorder(x)))


@pytest.mark.parametrize(
    "model",
    [
        lambda x: says(100 * np.random.default_rng(0).random(len(x))),
        lambda x: says(x.pay + 40 * np.random.default_rng(0).random(len(x))),
        lambda x: says(120 * (x.pay // 45).rank(method="first", pct=True)),
    ],
    ids=["lots from one seed", "noise from one seed", "a quota with ties"],
)
def test_a_model_may_waver_for_other_reasons(model):
    assert (model(PEOPLE) != model(PEOPLE[::-1])[::-1]).any()
    trials = Trials(load_suspect(model), PEOPLE, None)
    require_aligned(trials)
    assert trials.queries >= 300
