"""What each library does otherwise than one would think. The oracle is the model, called as it was fitted."""

import gzip
import pickle
import subprocess
import sys

import joblib
import numpy as np
import pandas as pd
import pytest
import surprise
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, TunedThresholdClassifierCV
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import voirdire
from tests.support import policy
from tests.suspects.libraries import CAT, LIGHT, applicants, approved, audited_answers, categorical, library
from voirdire import InputError
from voirdire.suspects import load_suspect
from voirdire.suspects.libraries import ADAPTERS

TABLE, MERIT = applicants()
Y, THIRDS = approved(MERIT), pd.qcut(MERIT, 3, labels=False)
MIXED = ["yearly bonus", "sex", "grade", "income"]
NUMBERS = ["income", "debt"]
BLIND = {"invariant": "decision", "swap": {"sex": {"Male": "Female", "Female": "Male"}}}
ONE = {"decision": {"approved": "output == 1", "refused": "otherwise"}}
BOOSTERS = ["xgboost", "lightgbm", "catboost"]


def boosted(name, task="Classifier", words=("sex", "grade"), **options):
    if name == "xgboost":
        return getattr(library(name), f"XGB{task}")(n_estimators=12, enable_categorical=True, **options)
    if name == "lightgbm":
        return getattr(library(name), f"LGBM{task}")(n_estimators=12, **LIGHT, **options)
    return getattr(library(name), f"CatBoost{task}")(cat_features=tuple(words) or None, **CAT | options)


def own_file(model, folder):
    path = folder / {"X": "m.ubj", "L": "m.txt", "C": "m.cbm"}[type(model).__name__[0]]
    getattr(model, "booster_", model).save_model(path)
    return path


@pytest.fixture
def heard(tmp_path, monkeypatch):
    """Audit from a CSV with its columns reversed."""

    def audit(model, read="output", table=TABLE, **options):
        table.iloc[:, ::-1].to_csv(tmp_path / "d.csv", index=False)
        return audited_answers(monkeypatch, tmp_path / "d.csv", model, read, **options)

    return audit


def same(answers, expected):
    np.testing.assert_allclose(np.ravel(answers), np.ravel(expected), rtol=1e-6)


def scaled_then(model):
    kept = make_column_transformer(
        (StandardScaler(), ["income"]), remainder="passthrough", verbose_feature_names_out=False
    )
    return make_pipeline(kept.set_output(transform="pandas"), model)


def linear():
    return make_pipeline(
        make_column_transformer((OneHotEncoder(), ["sex"]), (StandardScaler(), ["yearly bonus"])), LogisticRegression()
    )


WRAPPERS = {
    "pipeline": make_pipeline,
    "scaled": scaled_then,
    "search": lambda model: GridSearchCV(scaled_then(model), {}, cv=2),
    "calibrated": lambda model: CalibratedClassifierCV(model, cv=2),
    "tuned": lambda model: TunedThresholdClassifierCV(model, cv=2),
    "one against the rest": OneVsRestClassifier,
    "voting": lambda model: VotingClassifier([("boosted", model), ("linear", linear())], voting="soft"),
    "stacked": lambda model: StackingClassifier([("linear", linear()), ("boosted", model)], cv=2),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("name", BOOSTERS)
def test_a_booster_inside_a_wrapper_gets_its_categories_and_is_seen_into(heard, name, wrapper):
    frame = categorical(TABLE[MIXED])
    model = WRAPPERS[wrapper](boosted(name)).fit(frame, Y)
    same([each["probability"] for each in heard(model, "output.probability")], model.predict_proba(frame)[:, 1])
    for respelt in (TABLE.sex.str.lower(), TABLE.sex.str[0]):
        with pytest.raises(InputError, match=r"unknown-category.*`sex`"):
            voirdire.audit(
                policy({"invariant": "decision", "vary": ["sex"]}, descriptors=ONE), TABLE.assign(sex=respelt), model
            )


@pytest.mark.parametrize("name", BOOSTERS)
def test_regressors_and_rankers_answer_with_their_numbers(heard, tmp_path, name):
    frame, groups = categorical(TABLE[MIXED]), np.arange(len(TABLE)) // 20
    counting = {"xgboost": "count:poisson", "lightgbm": "poisson", "catboost": "Poisson"}[name]
    grouped = {"xgboost": {"qid": groups}, "lightgbm": {"group": np.bincount(groups)}, "catboost": {"group_id": groups}}
    models = [
        boosted(name, "Regressor").fit(frame, MERIT),
        boosted(name, "Regressor", objective=counting).fit(frame, THIRDS),
        boosted(name, "Ranker").fit(frame, THIRDS, **grouped[name]),
    ]
    for model in models:
        for given in (model, own_file(model, tmp_path)):
            same(heard(given), model.predict(frame))
        with pytest.raises(InputError, match="probability"):
            heard(model, "output.probability")
    logged = TransformedTargetRegressor(boosted(name, "Regressor"), transformer=StandardScaler()).fit(frame, MERIT)
    same(heard(logged), logged.predict(frame))


@pytest.mark.parametrize("name", BOOSTERS)
def test_each_of_several_classes_is_read_by_its_name(heard, tmp_path, name):
    frame = categorical(TABLE[MIXED])
    model = boosted(name).fit(frame, THIRDS)
    for given in (model, own_file(model, tmp_path)):
        answers = heard(given, 'output.probabilities["2"]')
        same([each["probabilities"]["2"] for each in answers], model.predict_proba(frame)[:, 2])
        with pytest.raises(InputError, match="has 3"):
            heard(given, "output.probability")


@pytest.mark.parametrize("name", BOOSTERS)
def test_a_model_that_stopped_early_answers_from_its_best_round(heard, tmp_path, name):
    frame = categorical(TABLE[MIXED])
    model = boosted(name, learning_rate=0.9, early_stopping_rounds=3)
    model.fit(
        frame[:100], Y[:100], eval_set=[(frame[100:], Y[100:])], **{"verbose": False} if name == "xgboost" else {}
    )
    answers = heard(own_file(model, tmp_path), "output.probability")
    same([each["probability"] for each in answers], model.predict_proba(frame)[:, 1])


@pytest.mark.parametrize("name", BOOSTERS)
def test_a_bare_array_is_filled_in_the_order_of_features_and_never_by_chance(heard, tmp_path, name):
    cells = TABLE[NUMBERS].to_numpy()
    model = boosted(name, "Regressor", words=()).fit(cells, MERIT)
    same(heard(own_file(model, tmp_path), features=NUMBERS), model.predict(cells))
    with pytest.raises(InputError, match="takes 2 unnamed columns"):
        heard(model)
    named = boosted(name, "Regressor", words=()).fit(TABLE[NUMBERS], MERIT)
    same(heard(named, features=NUMBERS[::-1]), named.predict(TABLE[NUMBERS]))
    with pytest.raises(InputError, match="takes `debt`"):
        heard(named, features=["income", "age"])
    with pytest.raises(InputError, match="`debt` holds 'none'"):
        heard(named, table=TABLE.assign(debt="none"))


@pytest.mark.parametrize("name", BOOSTERS)
def test_a_librarys_own_file_is_known_by_its_content_and_a_cut_one_is_refused(heard, tmp_path, name):
    model = boosted(name, "Regressor", words=()).fit(TABLE[NUMBERS], MERIT)
    content = own_file(model, tmp_path).read_bytes()
    on_windows = content.replace(b"\n", b"\r\n") if name == "lightgbm" else content
    for file, written in {"m.model": on_windows, "m.bin.gz": gzip.compress(content)}.items():
        (tmp_path / file).write_bytes(written)
        same(heard(tmp_path / file), model.predict(TABLE[NUMBERS]))
    for share in (0.1, 0.5, 0.998):
        (tmp_path / "m.bst").write_bytes(content[: int(share * len(content))])
        with pytest.raises(voirdire.VoirdireError, match=r"not a whole|cut short"):
            load_suspect(tmp_path / "m.bst")


def squared(truth, margins):
    return margins - truth, np.ones(len(truth))


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("name", "objective"), [("xgboost", "binary:logitraw"), ("lightgbm", squared)])
def test_a_margin_is_never_a_probability(heard, tmp_path, name, objective):
    model = boosted(name, objective=objective).fit(TABLE[NUMBERS], Y)
    for given in (model, make_pipeline(model), own_file(model, tmp_path)):
        with pytest.raises(InputError, match="probability"):
            heard(given, "output.probability")


def test_lightgbm_finds_the_columns_of_its_categories(heard):
    """Ordered categories count as numbers there, and plain whole numbers may be declared categorical."""
    frame = categorical(TABLE[["debt", "grade", "age", "sex"]]).assign(debt=TABLE.debt % 3, age=TABLE.age % 2)
    frame = frame.assign(grade=frame.grade.cat.as_ordered())
    model = boosted("lightgbm", "Regressor").fit(frame, MERIT, categorical_feature=["debt", "sex"])
    same(heard(model, table=frame), model.predict(frame))


@pytest.mark.parametrize("name", BOOSTERS)
def test_a_table_that_lacks_a_category_keeps_the_others_codes(heard, name):
    frame = categorical(TABLE[["town", "grade", "income"]])
    model = boosted(name, "Regressor", words=["town", "grade"]).fit(frame, MERIT)
    for town in TABLE.town.unique():
        some = frame[(frame.town != town) & (frame.grade != 30)]
        same(heard(model, table=some), model.predict(some))


def test_catboost_passes_where_it_is_blind_and_is_caught_where_the_data_has_one_sex():
    frame = TABLE[["sex", "debt"]]
    blind = boosted("catboost", words=["sex"], depth=1).fit(frame, (TABLE.debt < 15).astype(int))
    assert voirdire.audit(policy(BLIND, descriptors=ONE), frame, blind).passed
    biased = boosted("catboost", words=["sex"]).fit(frame, (TABLE.debt < 10 + 10 * (TABLE.sex == "Male")).astype(int))
    for sex in ("Female", "Male"):
        assert voirdire.audit(policy(BLIND, descriptors=ONE), frame[frame.sex == sex], biased).verdict == "violated"


def test_statsmodels_gets_its_constant_where_it_was(heard):
    sm = library("statsmodels.api")
    last = sm.add_constant(TABLE[NUMBERS], prepend=False)
    counted = sm.NegativeBinomial(THIRDS, last).fit(disp=0, skip_hessian=True, maxiter=5, warn_convergence=False)
    same(heard(counted), counted.predict(last))
    bare = sm.Probit(Y.to_numpy(), last.to_numpy()).fit(disp=0)
    expected = bare.predict(last.to_numpy())
    bare.remove_data()
    same(heard(bare, features=NUMBERS), expected)
    same(heard(bare, table=last, features=list(last)), expected)
    with pytest.raises(InputError, match="takes 2 unnamed columns"):
        heard(bare, features=[*NUMBERS, "age"])


def test_statsmodels_names_its_classes(heard):
    formulas, sm = library("statsmodels.formula.api"), library("statsmodels.api")
    words = TABLE.assign(y=np.where(Y, "yes", "no"))
    fitted = formulas.glm("y ~ income", words, family=sm.families.Binomial()).fit()
    same([each["probability"] for each in heard(fitted, "output.probability")], 1 - fitted.predict(TABLE))
    several = sm.MNLogit(THIRDS.map({0: "low", 1: "mid", 2: "top"}), TABLE[NUMBERS]).fit(disp=0)
    answers = heard(several, 'output.probabilities["mid"]')
    same([each["probabilities"]["mid"] for each in answers], several.predict(TABLE[NUMBERS])[1])


def test_a_saved_formula_may_use_numpy(heard, tmp_path):
    fitted = library("statsmodels.formula.api").ols("y ~ np.log(age) + I(sex == 'Male')", TABLE.assign(y=MERIT)).fit()
    fitted.save(tmp_path / "m.pickle")
    same(heard(tmp_path / "m.pickle"), fitted.predict(TABLE))
    assert load_suspect(fitted).features == ("age", "sex")
    with pytest.raises(InputError, match="another spelling"):
        heard(fitted, table=TABLE.assign(sex=TABLE.sex.str.lower()))


def test_fairlearn_is_told_the_groups_or_says_that_it_cannot_be(heard):
    optimizer, male = library("fairlearn.postprocessing").ThresholdOptimizer, (TABLE.sex == "Male").astype(int)
    model = optimizer(estimator=LogisticRegression()).fit(TABLE[NUMBERS], Y, sensitive_features=male)
    coded = TABLE.assign(male=male, repaid=Y)
    answers = heard(model, "output.probability", coded, features=[*NUMBERS, "male"])
    same([each["probability"] for each in answers], model._pmf_predict(TABLE[NUMBERS], sensitive_features=male)[:, 1])
    assert heard(model, table=coded, features=[*NUMBERS, "male"]) == [each["output"] for each in answers]
    for table in (coded, coded.drop(columns="male")):
        with pytest.raises(InputError, match="sensitive_features"):
            heard(model, table=table)


def test_an_encoder_inside_fairlearn_is_seen(heard):
    reductions = library("fairlearn.reductions")
    weights = "logisticregression__sample_weight"
    model = reductions.GridSearch(linear(), reductions.DemographicParity(), grid_size=3, sample_weight_name=weights)
    model.fit(TABLE[MIXED], Y, sensitive_features=TABLE.sex)
    same(heard(model), model.predict(TABLE[MIXED]))
    with pytest.raises(InputError, match="another spelling"):
        heard(model, table=TABLE.assign(sex=TABLE.sex.str.upper()))


def test_mlflow_gets_the_types_of_its_signature(heard, tmp_path, monkeypatch):
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.chdir(tmp_path)  # Older releases make a folder of runs where they stand.
    mlflow = library("mlflow")
    frame = TABLE[["debt", "branch", "age"]].astype({"debt": "int32", "age": "float32"})

    def decide(model_input):
        return model_input.debt + model_input.age * (model_input.branch == "2")

    signature = mlflow.models.infer_signature(frame)
    mlflow.pyfunc.save_model(tmp_path / "saved", python_model=decide, signature=signature, pip_requirements=[])
    same(heard(mlflow.pyfunc.load_model(tmp_path / "saved")), decide(frame))


def recommender(algorithm):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"user": random.integers(1, 30, 300), "item": random.integers(20, 60, 300)}).drop_duplicates()
    ratings = table.astype(str).assign(rating=random.integers(1, 6, len(table)))
    return table, algorithm.fit(surprise.Dataset.load_from_df(ratings, surprise.Reader()).build_full_trainset())


@pytest.mark.parametrize(
    "algorithm",
    [surprise.SVD(random_state=0), surprise.SVD(biased=False, random_state=0), surprise.KNNBasic(verbose=False)],
)
def test_surprise_lists_the_best_unrated_items(heard, algorithm):
    table, model = recommender(algorithm)
    unrated = pd.DataFrame(model.test(model.trainset.build_anti_testset()))
    best = unrated.sort_values("est", ascending=False, kind="stable").groupby("uid").iid.agg(lambda ids: list(ids)[:10])
    assert heard(model, table=table[["user"]]) == best[table.user.astype(str)].tolist()


def test_surprise_is_not_asked_about_the_wrong_columns(heard):
    table, model = recommender(surprise.SVD())
    wrong = {
        "--features USER,ITEM": None,
        "holds the model's items": ["item", "user"],
        "knows no value": ["user", "sex"],
    }
    for message, features in wrong.items():
        with pytest.raises(InputError, match=message):
            heard(model, table=table.assign(sex="Male"), features=features)


def test_the_librarys_own_object_stays_in_reach(tmp_path):
    joblib.dump(linear().fit(TABLE, Y), tmp_path / "m.joblib")
    assert isinstance(load_suspect(tmp_path / "m.joblib").adapter.native[-1], LogisticRegression)


def test_no_library_is_imported_until_it_is_needed():
    code = "import sys, voirdire.suspects; print(*sys.modules)"
    imported = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not set(ADAPTERS).intersection(imported)


@pytest.mark.parametrize(
    ("extra", "file", "content"),
    [
        ("xgboost", "m.json", b'{"learner": {}}'),
        ("lightgbm", "m.txt", b"tree\nversion=v4\nend of parameters\n"),
        ("catboost", "m.cbm", b"CBM1"),
        *[(name, "m.pkl", f"c{name}.api\nModel\n.".encode()) for name in (*BOOSTERS, "statsmodels", "fairlearn")],
    ],
)
def test_a_missing_library_names_its_extra(tmp_path, monkeypatch, extra, file, content):
    for module in (extra, f"{extra}.api"):
        monkeypatch.setitem(sys.modules, module, None)
    (tmp_path / file).write_bytes(content)
    with pytest.raises(InputError, match=rf'pip install "\.\[{extra}\]"'):
        load_suspect(tmp_path / file)


@pytest.mark.parametrize("file", ["m.json", "m.txt.gz", "m.cbm", "m.onnx.gz", "m.safetensors"])
def test_a_pickle_under_the_name_of_a_safe_format_is_not_run(tmp_path, file):
    (tmp_path / file).write_bytes(pickle.dumps(linear().fit(TABLE, Y)))
    with pytest.raises(InputError, match="no-model"):
        load_suspect(tmp_path / file)
