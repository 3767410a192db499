"""A model that is a Python object."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voirdire.errors import InputError, ModelError, Place, VoirdireError
from voirdire.suspects.answers import in_input_order, read_answers
from voirdire.suspects.categories import Vocabulary
from voirdire.suspects.connection import LOCAL_BATCH
from voirdire.suspects.failures import failure
from voirdire.suspects.hashing import Fingerprint, content_hash
from voirdire.suspects.hearsay import inner_vocabularies
from voirdire.suspects.libraries import ADAPTERS, adapt, library_of
from voirdire.suspects.libraries.adapter import Method, columns_of
from voirdire.suspects.protocol import Suspect
from voirdire.suspects.scores import SCORES, by_name, no_probability, positive, score_fields
from voirdire.wording import series, show


class PythonSuspect(Suspect):
    """An object with `predict`, or a callable. `adapter.native` is that object."""

    def __init__(
        self,
        model: object,
        name: str,
        fingerprint: Fingerprint,
        fields: Collection[str] = (),
        batch_size: int | None = None,
    ) -> None:
        self.name, self.sha256, self.batch_size = name, fingerprint.sha256, batch_size or LOCAL_BATCH
        self._place, self._fingerprint = Place(name), fingerprint
        if isinstance(model, type) or not callable(getattr(model, "predict", model)):
            what = "a class" if isinstance(model, type) else f"a {type(model).__name__}"
            hint = "give an object with `predict`, or a function of a DataFrame"
            if isinstance(model, dict | list | tuple):
                hint = "if it holds a model and its encoders, give file.py:name, with a function that applies them all"
            raise InputError(self._place.error("no-model", f"this is {what}, not a model", hint))
        with self._blaming("loading the model"):
            self.adapter = adapt(model, self._place)
        self.features = self.adapter.names
        # An MLflow model may be any code.
        self.free = library_of(model) in ADAPTERS.keys() - {"mlflow"}
        self._fields = sorted(field for field in fields if field.partition(".")[0] in SCORES)
        self._dates: list[str] | None = None
        """The columns of text that the model needs as dates, once it has answered."""

    def variant(self) -> str:
        """What shapes the answers beyond `sha256`, which a Python model may lack."""
        model = self.adapter.native
        code = getattr(getattr(model, "predict", model), "__code__", None)
        constants = code and [each for each in code.co_consts if isinstance(each, str | int | float)]
        content = None if self.sha256 else (self._fingerprint.source, content_hash(model))
        return repr((self._fields, content, code and code.co_code, constants))

    def vocabularies(self, inputs: pd.DataFrame, /) -> list[Vocabulary]:
        with self._blaming("the model"):
            sure = list(self.adapter.vocabularies(columns_of(self.adapter.select(inputs))))
        return [*sure, *inner_vocabularies(self.adapter.native, inputs, self._place)]

    def notes(self) -> list[str]:
        dated = [f"The model failed on {series(self._dates)} as text, and was sent dates."] if self._dates else []
        return [*filter(None, [self._fingerprint.caveat]), *self.adapter.notes, *dated]

    def answer(self, inputs: pd.DataFrame, /) -> pa.Array:
        if self._dates is not None:
            return self._answer(_with_dates(inputs, self._dates))
        try:
            answers, self._dates = self._answer(inputs.copy()), []
        except ModelError:
            # No library records that it was fitted on dates, and a text file has none.
            if dates := [name for name, cells in inputs.items() if _holds_dates(cells)]:
                with suppress(ModelError):
                    answers, self._dates = self._answer(_with_dates(inputs, dates)), dates
                    return answers
            raise
        return answers

    def _answer(self, inputs: pd.DataFrame) -> pa.Array:
        given = inputs.copy(deep=False)
        with self._blaming("the model", given):
            prepared = self.adapter.prepare(self.adapter.select(inputs))
            # Scores come first, from copies, because `predict` may change what it is given.
            scores = self._scores(prepared, given)
            labels = self._read(self.adapter.predict, prepared, given)
        if not scores or (pa.types.is_struct(labels.type) and self.adapter.classes() is None):
            return labels
        fields = zip(labels.type, labels.flatten(), strict=True) if pa.types.is_struct(labels.type) else ()
        own = {field.name: values for field, values in fields}
        record = scores | own if own else {"output": labels, **scores}
        return pa.StructArray.from_arrays(list(record.values()), list(record))

    def _scores(self, prepared: Any, given: pd.DataFrame) -> dict[str, pa.Array]:
        """Return the score fields that were asked for, calling only the methods that they need."""
        if not self._fields:
            return {}
        found, adapter, classes = {}, self.adapter, self.adapter.classes()
        names = [] if classes is None else list(classes)
        if "score" in self._fields and (margins := adapter.margins()):
            scores = self._read(margins, copy(prepared), given)
            found["score"] = positive(by_name(scores, names), "score", self._place)
        wanted = [field for field in self._fields if field not in found]
        if wanted and (probabilities := adapter.probabilities()):
            chances = self._read(probabilities, copy(prepared), given)
            if len(names) == 2 and pa.types.is_floating(chances.type):
                second = chances.to_numpy(zero_copy_only=False)
                chances = read_answers(np.column_stack([1 - second, second]), len(given), self._place)
            found |= score_fields(by_name(chances, names), (), wanted, self._place)
        elif wanted and classes is not None:
            why = "the model has no `predict_proba` that gives probabilities"
            raise no_probability(wanted[0], why, margins=bool(adapter.margins()), at=self._place)
        return found

    def _read(self, method: Method, prepared: Any, given: pd.DataFrame) -> pa.Array:
        returned = method(prepared)
        # A model that sorts its frame in place answers in that order, as its own caller would see.
        if isinstance(prepared, pd.DataFrame) and not isinstance(returned, pd.Series | pd.DataFrame | dict):
            answers = read_answers(returned, len(given), self._place)
            if len(prepared) != len(given) or prepared.index.equals(given.index):
                return answers
            return answers.take(in_input_order(pd.Series(range(len(given)), prepared.index), given).to_numpy())
        return read_answers(in_input_order(returned, given), len(given), self._place)

    @contextmanager
    def _blaming(self, doing: str, sent: pd.DataFrame | None = None) -> Iterator[None]:
        try:
            yield
        except VoirdireError:
            raise
        # A model that calls exit(0) must not end the audit with a pass.
        except (Exception, SystemExit) as error:
            raise ModelError(failure(error, self._place, doing, "" if sent is None else _hint(error, sent))) from error


def _hint(error: BaseException, sent: pd.DataFrame) -> str:
    texts = [f"`{name}`" for name, cells in sent.items() if pd.api.types.infer_dtype(cells) == "string"]
    about_types = any(word in str(error).lower() for word in ("dtype", "accessor", "categor", "convert", "'str'"))
    return f"it was sent {show(series(texts), 200)} as text" if texts and about_types else ""


def _holds_dates(cells: pd.Series) -> bool:
    if pd.api.types.infer_dtype(cells) != "string" or not len(texts := cells.dropna()):
        return False
    return bool(texts.str.match(r"\d{4}-\d\d-\d\d").all())


def _with_dates(inputs: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return (
        inputs.assign(**{name: pd.to_datetime(inputs[name], format="ISO8601") for name in names}) if names else inputs
    )
