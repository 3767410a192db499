"""XGBoost: its scikit-learn wrappers, its `Booster`, and its JSON and UBJSON files."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from voirdire.errors import Place
from voirdire.suspects.categories import Vocabulary, as_category, written
from voirdire.suspects.extras import import_extra
from voirdire.suspects.libraries.adapter import Method, Reaching
from voirdire.suspects.libraries.strict import Strict

_WRAPPERS = {"classifier": "XGBClassifier", "regressor": "XGBRegressor", "ranker": "XGBRanker"}
_CHANCES = ("binary:logistic", "reg:logistic", "multi:softprob")
_MARGINS = ("binary:logitraw", "binary:hinge")


class XGBoost(Strict):
    extra = "xgboost"

    @classmethod
    def read(cls, content: bytes, place: Place) -> Any:
        if not re.match(rb'\s*\{\s*"learner"|\{.{2,9}learner', content, re.DOTALL):
            return None
        xgboost = import_extra("xgboost", "xgboost", place)
        booster = xgboost.Booster(model_file=bytearray(content))
        # What a wrapper saved answers as the wrapper did: with labels, and from the best round of an early stop.
        if wrapper := _WRAPPERS.get(json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")):
            (model := getattr(xgboost, wrapper)()).load_model(bytearray(content))
            return model
        return booster

    def inspect(self) -> None:
        self._wrapped = hasattr(self.native, "get_booster")
        if self._wrapped and not self.native.__sklearn_is_fitted__():
            raise self.unfitted()
        booster = self.native.get_booster() if self._wrapped else self.native
        made_up = [f"f{n}" for n in range(booster.num_features())]
        self.take(booster.feature_names or made_up, made_up)
        self._named = bool(booster.feature_names)
        learner = json.loads(booster.save_config())["learner"]
        self._objective = learner["objective"]["name"]
        self._classes = range(max(int(learner["learner_model_param"]["num_class"]), 2))
        self._categorical = [at for at, kind in enumerate(booster.feature_types or ()) if kind == "c"]
        # Before 3.1 a model kept its categories' codes, and not their values. The arrays borrow their holder's memory.
        self._holder = getattr(booster, "get_categories", lambda **_: None)(export_to_arrow=True)
        listed = self._holder.to_arrow() if self._holder and self._categorical else None
        self._categories = {at: values for at, (_, values) in enumerate(listed or ()) if values is not None}
        if not self._wrapped and int(booster.attr("best_iteration") or 10**9) + 1 < booster.num_boosted_rounds():
            self.notes.append("The booster stopped early, and answers with all its rounds, as `Booster.predict` does.")

    def vocabularies(self, reaching: Reaching) -> Iterator[Vocabulary]:
        for at in self._categorical if len(reaching) == len(self.slots) else ():
            if (cells := reaching[at]) is None:
                continue
            if (kept := self._categories.get(at)) is None:
                yield Vocabulary(cells.name, cast=self._own_codes)
            elif pa.types.is_integer(kept.type):
                values, dtype = kept.to_pylist(), kept.type.to_pandas_dtype()
                yield Vocabulary(cells.name, values, cast=partial(as_category, known=values, dtype=dtype))
            else:
                values = self._texts(kept, cells)
                yield Vocabulary(cells.name, values, cast=partial(as_category, known=values))

    def prepare(self, inputs: pd.DataFrame) -> Any:
        frame = super().prepare(inputs)
        return frame if self._named or self._categories else frame.to_numpy(float)

    def predict(self, prepared: Any, **options: bool) -> Any:
        if not self._wrapped:
            prepared = import_extra("xgboost", "xgboost", self.place).DMatrix(prepared, enable_categorical=True)
        return self.native.predict(prepared, **options)

    def classes(self) -> Sequence[object] | None:
        classifies = not self._wrapped and self._objective.startswith(("binary:", "multi:", "reg:logistic"))
        return self._classes if classifies else super().classes()

    def probabilities(self) -> Method | None:
        if self._wrapped:
            # `predict_proba` would pass the margins off as probabilities.
            return None if self._objective in _MARGINS else super().probabilities()
        return self.predict if self._objective in _CHANCES else None

    def margins(self) -> Method | None:
        return partial(self.predict, output_margin=True) if self._objective in _MARGINS else None

    def _own_codes(self, cells: pd.Series) -> pd.Series:
        if cells.dtype.kind not in "iuf" and not isinstance(cells.dtype, pd.CategoricalDtype):
            message = f"the model knows the categories of `{cells.name}` only by their codes"
            hint = "fit it with XGBoost 3.1 or later, or give a Parquet file with the categories of its training"
            raise self.refuse(message, hint)
        self.note(f"The model keeps no categories for {cells.name}, so the data's own codes were taken for them.")
        return cells

    def _texts(self, kept: pa.Array, cells: pd.Series) -> list[str]:
        """Read the text categories.

        XGBoost 3.2 counts their characters and keeps that many bytes, so each letter beyond ASCII cuts the list's end
        short. What is lost is found again among the column's values, by its start and its length.
        """
        offsets = np.frombuffer(kept.buffers()[1], np.int32)[: len(kept) + 1].tolist()
        raw = kept.buffers()[2].to_pybytes()[: offsets[-1]]
        if raw.isascii():
            return list(kept.to_pylist())
        held = {written(value) for value in cells.dropna().unique().tolist()}
        by_byte = [raw[start:end].decode(errors="replace") for start, end in pairwise(offsets)]
        if any(not text.isascii() and text in held for text in by_byte):
            return by_byte
        whole, lost = raw.decode(errors="ignore"), defaultdict[tuple[str, int], list[int]](list)
        texts = [whole[start:end] for start, end in pairwise(offsets)]
        for at, (start, end) in enumerate(pairwise(offsets)):
            if end > len(whole):
                lost[texts[at], end - start].append(at)
        for (start_of, length), places in lost.items():
            fits = sorted(text for text in held.difference(texts) if len(text) == length and text.startswith(start_of))
            if fits and len(fits) != len(places):
                message = f"XGBoost has lost the last categories of `{cells.name}`, since some are not ASCII"
                raise self.refuse(message, "give file.py:name, with a function that sets the categories of training")
            for number, at in enumerate(places):
                texts[at] = fits[number] if fits else start_of.ljust(length, chr(0xE000 + at))
        return texts
