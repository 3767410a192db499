"""What scikit-learn's conventions tell about a model: the input that it wants, its scores, and its content."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voirdire.errors import InputError, Place
from voirdire.suspects.answers import read_answers
from voirdire.suspects.scores import positive
from voirdire.suspects.tensors import require_width


def prepare(model: object, inputs: pd.DataFrame, place: Place) -> Any:
    """Return the inputs in the form that the model was fitted on: a frame, a bare array or a list of texts."""
    first = _first_step(model)
    if _library(first) not in ("sklearn", "xgboost") or hasattr(first, "feature_names_in_"):
        return inputs
    if hasattr(first, "build_analyzer"):
        require_width(inputs, 1, place)
        return ["" if pd.isna(text) else str(text) for text in inputs.iloc[:, 0]]
    if not hasattr(first, "n_features_in_"):
        return inputs
    require_width(inputs, first.n_features_in_, place)
    if all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in inputs.dtypes):
        return inputs.to_numpy(copy=True)
    cells = inputs.astype(object).where(inputs.notna(), np.nan).to_numpy(copy=True)
    return cells.astype(float) if all(dtype.kind in "iufb" for dtype in inputs.dtypes) else cells


def scores(model: Any, prepared: Any, fields: Collection[str], place: Place) -> dict[str, pa.Array]:
    """Return the score fields that were asked for, calling only the methods that they need."""
    found = {}
    if "score" in fields and hasattr(model, "decision_function"):
        found["score"] = positive(_by_class(model, model.decision_function, prepared, place), "score", place)
    wanted = sorted(set(fields) - set(found))
    if wanted and hasattr(model, "predict_proba"):
        chances = _by_class(model, model.predict_proba, prepared, place)
        found |= {field: chances if field == "probabilities" else positive(chances, field, place) for field in wanted}
    elif wanted and hasattr(model, "classes_"):
        message = f"the policy reads `output.{wanted[0]}`, and the model has no `predict_proba`"
        hint = "`output.score` is its decision function" if hasattr(model, "decision_function") else ""
        raise InputError(place.error("no-score", message, hint))
    return found


def content_hash(model: object) -> str | None:
    """Hash a scikit-learn estimator's settings and fitted values. Other objects may keep their state anywhere."""
    if _library(model) != "sklearn":
        return None
    from joblib.hashing import NumpyHasher

    try:
        return str(NumpyHasher(hash_name="sha256").hash(model))
    except Exception:  # A step may hold a lambda, or anything else that refuses to be pickled.
        return None


def _by_class(model: object, method: Any, prepared: Any, place: Place) -> pa.Array:
    returned = method(prepared.copy())
    classes = getattr(model, "classes_", None)
    if classes is not None and isinstance(returned, np.ndarray) and returned.shape[1:] == (len(classes),):
        returned = {str(name): returned[:, index] for index, name in enumerate(classes)}
    return read_answers(returned, len(prepared), place)


def _library(model: object) -> str:
    return type(model).__module__.partition(".")[0]


def _first_step(model: Any) -> Any:
    """Return the part of a pipeline, union or search that meets the input."""
    if _library(model) not in ("sklearn", "imblearn"):
        return model
    if hasattr(model, "best_estimator_"):
        return _first_step(model.best_estimator_)
    if hasattr(model, "calibrated_classifiers_"):
        return _first_step(model.calibrated_classifiers_[0].estimator)
    named = getattr(model, "steps", None) or getattr(model, "transformer_list", [])
    steps = [step for _, step in named if step is not None and not isinstance(step, str)]
    return _first_step(steps[0]) if steps else model
