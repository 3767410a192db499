"""Fairlearn's mitigators. Two of them draw each answer by lot, and one needs to be told each row's group."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from voirdire.errors import InputError
from voirdire.suspects.categories import Vocabulary, as_known
from voirdire.suspects.libraries.adapter import Adapter, Method, Reaching, columns_of
from voirdire.suspects.names import match_names
from voirdire.wording import series, show

_WRAP = "give file.py:name, with a function that calls `predict(rows[...], sensitive_features=rows[...])`"


class Fairlearn(Adapter):
    extra = "fairlearn"

    def inspect(self) -> None:
        model = self.native
        thresholder = getattr(model, "interpolated_thresholder_", model)
        self._groups = list(getattr(thresholder, "interpolation_dict", ()))
        self._sensitive: str | None = None
        # The lots are the same in every audit, and still differ when one input is asked twice.
        self._lots = {"random_state": np.random.RandomState(0)} if hasattr(model, "_pmf_predict") else {}
        fitted = [model.estimator_] if self._groups else list(getattr(model, "predictors_", ()))
        if not fitted and hasattr(model, "estimator"):
            raise self.unfitted()
        # Where every weight went to one class, a constant stands among the predictors.
        real = [each for each in fitted if type(each).__name__ != "DummyClassifier"] or fitted
        self._inner = next(iter(self.inner(real)), None) or Adapter(model, self.place, self._adapt)
        self.names = None if self._groups else self._inner.names

    def select(self, inputs: pd.DataFrame) -> pd.DataFrame:
        """Return the estimator's columns, and after them the groups once more."""
        if not self._groups:
            return self._inner.select(inputs)
        if self._sensitive is None:
            self._sensitive = self._find_groups(inputs)
            self.notes.append(f"The model was given {self._sensitive} as its `sensitive_features`.")
        try:
            own = self._inner.select(inputs)
        except InputError:
            own = self._inner.select(inputs.drop(columns=self._sensitive))
        return pd.concat([own, inputs[self._sensitive]], axis=1)

    def vocabularies(self, reaching: Reaching) -> Iterator[Vocabulary]:
        yield from self._inner.vocabularies(reaching[:-1] if self._groups else reaching)
        if self._groups and self._sensitive is not None:
            yield Vocabulary(self._sensitive, self._groups)

    def prepare(self, inputs: pd.DataFrame) -> Any:
        if not self._groups:
            return [self._inner.prepare(inputs), {}]
        groups = as_known(inputs.iloc[:, -1], self._groups).to_numpy()
        return [self._inner.prepare(inputs.iloc[:, :-1]), {"sensitive_features": groups}]

    def predict(self, prepared: Any) -> Any:
        return _call(self.native.predict, prepared, **self._lots)

    def classes(self) -> Sequence[object] | None:
        return super().classes() if self._inner.native is self.native or self._regresses() else range(2)

    def probabilities(self) -> Method | None:
        """For a mitigator that draws lots, this is the chance with which it answers 1."""
        if self._lots:
            return None if self._regresses() else partial(_call, self.native._pmf_predict)
        return partial(_call, self.native.predict_proba) if self._inner.probabilities() else None

    def margins(self) -> Method | None:
        return None

    def _regresses(self) -> bool:
        return any(kind.__name__ == "LossMoment" for kind in type(getattr(self.native, "constraints", None)).__mro__)

    def _find_groups(self, inputs: pd.DataFrame) -> str:
        """Return the one column that holds the groups. The model keeps their values, and not the column's name."""
        words = any(isinstance(group, str) and not group.isdigit() for group in self._groups)
        shares = {c.name: as_known(c, self._groups).isin(self._groups).mean() for c in columns_of(inputs)}
        fitting = [name for name, share in shares.items() if (share > 0.5 if words else share == 1)]
        # Many a column holds 0 and 1, so beside the estimator's own there must be no other to mistake it for.
        own = match_names(self._inner.names or (), inputs.columns).values()
        spare = [name for name in inputs.columns if name not in own] if own else []
        if not words and spare:
            fitting = [name for name in fitting if [name] == spare]
        if len(fitting) != 1:
            groups = show(series(map(repr, np.array(self._groups, dtype=object).tolist())), 120)
            message = f"the model needs `sensitive_features`, and no single column is surely that of {groups}"
            raise self.refuse(message, f"list the model's columns and that one with --features; or {_WRAP}")
        return str(fitting[0])


def _call(method: Any, prepared: Any, **options: Any) -> Any:
    inputs, groups = prepared
    return method(inputs, **groups, **options)
