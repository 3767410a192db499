"""The categories that a scikit-learn model was fitted on. It may ignore any other without a word."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

_BEFORE_AN_ENCODER = ("SimpleImputer",)
"""Steps that leave each column in its place, with its values."""


def fitted_categories(model: object) -> dict[str, list[Any]]:
    """Return the categories of each column that reaches an encoder as it was sent."""
    names = getattr(model, "feature_names_in_", None)
    return {} if names is None else dict(_encoded(model, [str(name) for name in names]))


def _encoded(step: Any, names: Sequence[str]) -> Iterator[tuple[str, list[Any]]]:
    if type(step).__module__.partition(".")[0] not in ("sklearn", "imblearn"):
        return
    if hasattr(step, "best_estimator_"):
        yield from _encoded(step.best_estimator_, names)
    elif hasattr(step, "calibrated_classifiers_"):
        yield from _encoded(step.calibrated_classifiers_[0].estimator, names)
    elif hasattr(step, "steps"):
        steps = (each for _, each in step.steps if each is not None and not isinstance(each, str))
        first = next((each for each in steps if type(each).__name__ not in _BEFORE_AN_ENCODER), None)
        yield from _encoded(first, names)
    elif hasattr(step, "transformers_"):
        for _, each, _ in step.transformers_:
            yield from _encoded(each, [str(name) for name in getattr(each, "feature_names_in_", ())])
    elif hasattr(step, "transformer_list"):
        for _, each in step.transformer_list:
            yield from _encoded(each, names)
    elif len(known := getattr(step, "categories_", ())) == len(names):
        yield from ((name, np.asarray(values).tolist()) for name, values in zip(names, known, strict=True))
