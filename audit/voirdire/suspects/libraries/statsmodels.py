"""statsmodels: the result of `fit`, from a formula, a frame or a bare array."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from voirdire.suspects.categories import Vocabulary
from voirdire.suspects.libraries.adapter import Adapter, Method, Reaching
from voirdire.suspects.libraries.strict import Strict
from voirdire.suspects.names import match_names

_CONSTANTS = ("const", "constant", "intercept", "ones", "bias")


class Statsmodels(Strict):
    extra = "statsmodels"

    def inspect(self) -> None:
        if not hasattr(self.native, "params"):
            raise self.refuse("this is a model before its `fit`", "save what `fit` returns", "no-model")
        model = self.native.model
        self._kinds = {kind.__name__ for each in (model, getattr(model, "family", None)) for kind in type(each).__mro__}
        self._formula = getattr(model, "formula", None) is not None
        if self._formula:
            self._fitted_on: Any = getattr(model.data, "frame", None)
            self.names = _variables(str(model.formula), self._fitted_on)
            return
        at = model.data.const_idx
        # `remove_data` leaves a model of a bare array without the names that it would have made up.
        unnamed = ["const" if n == at else f"x{n + (at is None or n < at)}" for n in range(len(self.native.params))]
        names = [str(name) for name in model.exog_names or unnamed]
        # Some models list parameters of their own beside the columns' coefficients.
        names = names[getattr(model, "k_inflate", 0) :]
        names = names[: len(names) - getattr(model, "k_extra", 0) + getattr(model, "k_inflate", 0)]
        # A real column that happened to be constant in training still has a coefficient of its own.
        self._constant = at if at is not None and names[at].lower() in _CONSTANTS else None
        self._width = len(names)
        slots = [name for position, name in enumerate(names) if position != self._constant]
        self.take(slots, [f"x{n + 1}" for n in range(len(slots))])

    def select(self, inputs: pd.DataFrame) -> pd.DataFrame:
        if self._formula:
            return Adapter.select(self, inputs)
        if self._constant is not None and self.names is None and inputs.shape[1] == self._width:
            ones = inputs.columns[self._constant]
            inputs = inputs.drop(columns=ones) if (inputs[ones] == 1).all() else inputs
        return super().select(inputs)

    def vocabularies(self, reaching: Reaching) -> Iterator[Vocabulary]:
        sent = [cells.name for cells in reaching if cells is not None]
        for name, column in match_names(self.names or (), sent).items() if self._formula else ():
            if self._fitted_on[name].dtype.kind not in "iuf":
                yield Vocabulary(column, self._fitted_on[name].dropna().unique().tolist())

    def prepare(self, inputs: pd.DataFrame) -> Any:
        if self._formula:
            return Adapter.prepare(self, inputs)
        cells = super().prepare(inputs).to_numpy(float)
        return cells if self._constant is None else np.insert(cells, self._constant, 1, axis=1)

    def predict(self, prepared: Any) -> Any:
        answers = self.native.predict(prepared)
        # One field for each class, by position, whether or not statsmodels was given a frame.
        return pd.DataFrame(answers) if np.ndim(answers) == 2 else answers

    def classes(self) -> Sequence[object] | None:
        model = self.native.model
        if "MNLogit" in self._kinds:
            return [_level(name) for name in model._ynames_map.values()]
        if "OrderedModel" in self._kinds:
            return list(model.labels)
        if not self._kinds & {"BinaryModel", "Binomial"}:
            return None
        # A formula makes two columns of a text label, and the model then gives the chance of the first.
        levels = model.endog_names if isinstance(model.endog_names, list) else []
        return [_level(name) for name in levels[::-1]] if levels and levels[0].endswith("]") else range(2)

    def probabilities(self) -> Method | None:
        return None if self.classes() is None else lambda prepared: np.asarray(self.native.predict(prepared))


def _variables(formula: str, frame: object) -> tuple[str, ...] | None:
    """Return the columns of the training frame that the formula's right side names."""
    if not isinstance(frame, pd.DataFrame) or "." in (terms := formula.partition("~")[2]).split():
        return None
    # A quoted text is a column only inside Q().
    words = re.findall(r"""Q\(\s*(?:"([^"]*)"|'([^']*)')|`([^`]*)`|"[^"]*"|'[^']*'|(\w+)(?![\w(])""", terms)
    named = {"".join(groups) for groups in words}
    return tuple(name for name in frame.columns if name in named) or None


def _level(name: object) -> str:
    match = re.fullmatch(r".*?\[(.*)\]", str(name))
    return match[1] if match else str(name)
