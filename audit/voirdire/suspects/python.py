"""A model that is a Python object."""

from collections.abc import Collection

import pandas as pd
import pyarrow as pa

from voirdire.errors import InputError, ModelError, Place, VoirdireError
from voirdire.suspects import estimators
from voirdire.suspects.answers import read_answers
from voirdire.suspects.categories import fitted_categories
from voirdire.suspects.connection import LOCAL_BATCH
from voirdire.suspects.failures import failure
from voirdire.suspects.protocol import Suspect
from voirdire.suspects.scores import SCORES


class PythonSuspect(Suspect):
    """An object with `predict`, or a callable."""

    def __init__(
        self, model: object, name: str, sha256: str | None, fields: Collection[str] = (), batch_size: int | None = None
    ) -> None:
        self.name, self.sha256, self.batch_size = name, sha256, batch_size or LOCAL_BATCH
        predict = getattr(model, "predict", model)
        if isinstance(model, type) or not callable(predict):
            what = "a class" if isinstance(model, type) else f"a {type(model).__name__}"
            hint = "give an object with `predict`, or a function of a DataFrame"
            raise InputError(Place(name).error("no-model", f"this is {what}, not a model", hint))
        self._model, self._predict = model, predict
        self._scores = sorted(SCORES.intersection(fields))
        fitted_on = getattr(model, "feature_names_in_", None)
        self.features = None if fitted_on is None else tuple(map(str, fitted_on))
        self.categories = fitted_categories(model)

    def variant(self) -> str:
        """What shapes the answers beyond `sha256`: a source file's hash misses the estimator that it loads."""
        code = getattr(self._predict, "__code__", None)
        constants = code and [each for each in code.co_consts if isinstance(each, str | int | float)]
        return repr((self._scores, estimators.content_hash(self._model), code and code.co_code, constants))

    def answer(self, inputs: pd.DataFrame, /) -> pa.Array:
        rows, place = len(inputs), Place(self.name)
        try:
            prepared = estimators.prepare(self._model, inputs, place)
            # Scores come first, from a copy, because `predict` may change what it is given.
            scores = estimators.scores(self._model, prepared, self._scores, place)
            labels = read_answers(self._predict(prepared), rows, place)
        except VoirdireError:
            raise
        # A model that calls exit(0) must not end the audit with a pass.
        except (Exception, SystemExit) as error:
            raise ModelError(failure(error, place, "the model")) from error
        if not scores or pa.types.is_struct(labels.type):
            return labels
        return pa.StructArray.from_arrays([labels, *scores.values()], ["output", *scores])
