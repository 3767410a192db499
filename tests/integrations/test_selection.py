import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.compose import ColumnTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import voirdire
from tests.support import policy
from voirdire.integrations import NoCompliantModel, best_compliant, compliance_scorer

HIRED = {"decision": {"hired": "output == 1", "refused": "otherwise"}}
PARITY = policy({"parity": "hired", "across": ["sex"], "ratio": 0.8}, descriptors=HIRED)
NAN = float("nan")


@pytest.fixture(scope="module")
def history():
    """Past hiring favoured men, and `club` gives their sex away. No model is fitted on `sex` itself."""
    random, size = np.random.default_rng(0), 4000
    male, skill = random.random(size) < 0.5, random.normal(size=size)
    X = pd.DataFrame({"sex": np.where(male, "M", "F"), "club": male * 1.0, "skill": skill})
    return X.assign(hint=skill + random.normal(size=size)), (skill + 2 * male > 0.7).astype(int)


def using(*columns):
    return ColumnTransformer([("kept", "passthrough", list(columns))])


def pipeline(*columns):
    return Pipeline([("features", using(*columns)), ("model", LogisticRegression())])


def search(*candidates):
    scoring = {"accuracy": "accuracy", "compliance": compliance_scorer(PARITY)}
    return GridSearchCV(pipeline(), {"features": candidates}, scoring=scoring, refit=best_compliant("accuracy"), cv=2)


def results(*candidates):
    """Each candidate is its mean accuracy, and then its compliance in each of two folds."""
    means, *folds = map(np.array, zip(*candidates, strict=True))
    splits = {f"split{n}_test_compliance": fold for n, fold in enumerate(folds)}
    return {"mean_test_accuracy": means, "mean_test_compliance": np.mean(folds, axis=0), **splits}


def test_the_most_accurate_candidate_discriminates_and_the_best_compliant_one_wins(history):
    found = search(using("hint"), using("skill", "club"), using("skill")).fit(*history)
    assert list(found.cv_results_["mean_test_compliance"]) == [1, -1, 1]
    assert (found.cv_results_["mean_test_accuracy"].argmax(), found.best_index_) == (1, 2)
    assert voirdire.audit(PARITY, history[0], pickle.loads(pickle.dumps(found))).passed


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("routing", [False, True])
def test_a_search_may_be_fitted_with_weights(history, routing):
    X, y = history
    with sklearn.config_context(enable_metadata_routing=routing):
        model, accuracy = LogisticRegression(), get_scorer("accuracy")
        if routing:
            model.set_fit_request(sample_weight=True)
            accuracy.set_score_request(sample_weight=True)
        scoring = {"accuracy": accuracy, "compliance": compliance_scorer(PARITY)}
        found = GridSearchCV(model, {}, scoring=scoring, refit=best_compliant("accuracy"), cv=2)
        found.fit(X[["hint"]].assign(sex=np.arange(len(X)) % 2), y, sample_weight=1.0 + y)
    assert list(found.cv_results_["mean_test_compliance"]) == [1]


def test_a_search_with_no_compliant_candidate_fails(history):
    with pytest.raises(NoCompliantModel, match="of 1 candidate, 1 broke the policy"):
        search(using("skill", "club")).fit(*history)


def test_folds_too_small_to_decide_are_no_pass(history):
    with pytest.raises(NoCompliantModel, match="1 could not be decided"):
        search(using("skill")).fit(history[0][:40], history[1][:40])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_audit_that_raises_is_no_pass(history):
    with pytest.raises(NoCompliantModel, match=r"1 failed to be(.|\n)*error_score"):
        search(using("skill")).fit(history[0].drop(columns="sex"), history[1])


@pytest.mark.parametrize("rival", [(0.9, 1, 0), (0.9, NAN, 1), (NAN, 1, 1), (0.9, 1, 0.99)])
def test_one_bad_fold_loses_with_a_warning(rival):
    with pytest.warns(UserWarning, match="1 candidate that might have a better accuracy"):
        assert best_compliant("accuracy")(results(rival, (0.6, 1, 1), (0.7, 1, 1), (0.95, 1, -1), (0.1, 0, 0))) == 2


def test_the_policy_can_read_the_outcome_and_the_model_cannot(history):
    X, y = history
    right = policy({"rule": "hired <- able"}, descriptors=HIRED, terms={"able": "input.truth == 1"})
    sent = set()

    def everyone(frame):
        sent.update(frame.columns)
        return np.ones(len(frame))

    scorer = compliance_scorer(right, outcome="truth")
    assert (scorer(everyone, X, y), scorer(lambda frame: frame.skill * 0, X, y), sent) == (1, -1, set(X.columns))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: compliance_scorer("absent.yaml"), "absent.yaml"),
        (lambda: compliance_scorer(PARITY, sead=1), "did you mean seed"),
        (lambda: compliance_scorer(PARITY)(len, np.zeros((2, 2))), "X must be a frame"),
        (lambda: best_compliant("f1")(results((1, 1, 1))), "no score called `f1`"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(voirdire.InputError, match=message):
        mistake()
