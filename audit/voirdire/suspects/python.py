"""A model that is a Python object."""

import pandas as pd
import pyarrow as pa

from voirdire.errors import InputError, ModelError, Place
from voirdire.suspects.answers import read_answers
from voirdire.suspects.failures import failure


class PythonSuspect:
    """An object with `predict`, or a callable."""

    batch_size = 50_000

    def __init__(self, model: object, name: str, sha256: str | None) -> None:
        self.name, self.sha256 = name, sha256
        predict = getattr(model, "predict", model)
        if isinstance(model, type) or not callable(predict):
            what = "a class" if isinstance(model, type) else f"a {type(model).__name__}"
            hint = "give an object with `predict`, or a function of a DataFrame"
            raise InputError(Place(name).error("no-model", f"this is {what}, not a model", hint))
        self._predict = predict
        fitted_on = getattr(model, "feature_names_in_", None)
        self.features = None if fitted_on is None else tuple(map(str, fitted_on))

    def answer(self, inputs: pd.DataFrame, /) -> pa.Array:
        rows = len(inputs)
        try:
            return read_answers(self._predict(inputs), rows, Place(self.name))
        except ModelError:
            raise
        # A model that calls exit(0) must not end the audit with a pass.
        except (Exception, SystemExit) as error:
            raise ModelError(failure(error, Place(self.name), "the model")) from error

    def close(self) -> None:
        pass
