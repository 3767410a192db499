"""Generated loans and a model of them. Run as a script, it saves the model with a server's own scikit-learn."""

import sys

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def loans(rows=300):
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": random.integers(18, 70, rows),
            "net-income": random.normal(50, 15, rows).round(2),
            "sex": pd.Series(random.choice(["Female", "Male"], rows), dtype=object),
        }
    )


def outcomes(frame):
    return np.where(frame["net-income"] + 10 * (frame["sex"] == "Male") + frame["age"] / 10 > 58, "yes", "no")


def pipeline(classifier=None, *, impute=False):
    numbers = make_pipeline(SimpleImputer(), StandardScaler()) if impute else StandardScaler()
    columns = make_column_transformer(
        (numbers, ["age", "net-income"]), (OneHotEncoder(handle_unknown="ignore"), ["sex"])
    )
    steps = make_pipeline(columns, LogisticRegression() if classifier is None else classifier)
    return steps.fit(loans(), outcomes(loans()))


if __name__ == "__main__":
    server, path = sys.argv[1:]
    if server == "mlflow":
        import mlflow.sklearn

        model = pipeline(impute=True)
        mlflow.sklearn.save_model(model, path, pip_requirements=[], serialization_format="cloudpickle")
    else:
        import joblib

        joblib.dump(pipeline(impute=True), path)
