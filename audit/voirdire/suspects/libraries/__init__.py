"""One adapter for each library. None imports its library, unless a model or a file of that library is at hand."""

from voirdire.errors import Place
from voirdire.suspects.libraries.adapter import Adapter, library_of
from voirdire.suspects.libraries.catboost import CatBoost
from voirdire.suspects.libraries.fairlearn import Fairlearn
from voirdire.suspects.libraries.lightgbm import LightGBM
from voirdire.suspects.libraries.mlflow import MLflow
from voirdire.suspects.libraries.scikit import Scikit
from voirdire.suspects.libraries.statsmodels import Statsmodels
from voirdire.suspects.libraries.surprise import Surprise
from voirdire.suspects.libraries.xgboost import XGBoost

__all__ = ["ADAPTERS", "Adapter", "adapt", "library_of"]

ADAPTERS: dict[str, type[Adapter]] = {
    "catboost": CatBoost,
    "fairlearn": Fairlearn,
    "imblearn": Scikit,
    "lightgbm": LightGBM,
    "mlflow": MLflow,
    "sklearn": Scikit,
    "statsmodels": Statsmodels,
    "surprise": Surprise,
    "xgboost": XGBoost,
}
"""By the name under which the library is imported."""


def adapt(model: object, place: Place) -> Adapter:
    return ADAPTERS.get(library_of(model), Adapter)(model, place, adapt)
