"""A model that `mlflow.pyfunc.load_model` returned. It refuses any type that is not that of its signature."""

from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

from voirdire.suspects.categories import written
from voirdire.suspects.libraries.adapter import Adapter


class MLflow(Adapter):
    extra = "mlflow"

    def inspect(self) -> None:
        schema = self.native.metadata.get_input_schema() if hasattr(self.native, "metadata") else None
        by_column = schema is not None and schema.has_input_names() and not schema.is_tensor_spec()
        columns = schema.inputs if schema is not None and by_column else []
        self._types = {each.name: each.type for each in columns if hasattr(each.type, "to_numpy")}
        # With optional columns, the model is sent all, and picks its own.
        self.names = tuple(each.name for each in columns) if columns and all(c.required for c in columns) else None

    def prepare(self, inputs: pd.DataFrame) -> Any:
        inputs = super().prepare(inputs)
        declared = {name: _cast(inputs[name], kind.to_numpy()) for name, kind in self._types.items() if name in inputs}
        return inputs.assign(**declared)


def _cast(cells: pd.Series, dtype: np.dtype[Any]) -> pd.Series:
    """Convert a column if no value changes by more than a float's rounding. MLflow will refuse any other."""
    if dtype.kind == "U":
        return cells.astype(object).map(written, na_action="ignore").astype(object)
    with suppress(TypeError, ValueError, OverflowError):
        if dtype.kind == "M":
            return pd.to_datetime(cells, format="ISO8601")
        if dtype.kind in "iuf" and ((cast := cells.astype(dtype)).dtype.kind == "f" or (cast == cells).all()):
            return cast
    return cells
