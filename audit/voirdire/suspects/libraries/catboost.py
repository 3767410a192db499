"""CatBoost: its classifiers, regressors and rankers, and its `.cbm` and JSON files."""

import re
import tempfile
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from voirdire.errors import Place
from voirdire.suspects.categories import UNHEARD_OF, Vocabulary, written
from voirdire.suspects.extras import import_extra
from voirdire.suspects.libraries.adapter import Method, Reaching
from voirdire.suspects.libraries.strict import Strict

_CLASSIFYING = ("Logloss", "CrossEntropy", "MultiClass", "MultiLogloss", "MultiCrossEntropy", "Focal")
_GAPS = ("", "nan", "NaN", "None", "<NA>", "NA", "N/A", "missing", "Missing", "MISSING")
"""What people write into gaps, since CatBoost takes none among categories."""
_ROWS = 50


class CatBoost(Strict):
    extra = "catboost"

    @classmethod
    def read(cls, content: bytes, place: Place) -> Any:
        as_json = re.match(rb'\s*\{\s*"(ctr_data|features_info|model_info|oblivious_trees)"', content)
        if not as_json and not content.startswith(b"CBM1"):
            return None
        catboost = import_extra("catboost", "catboost", place)
        with tempfile.TemporaryDirectory() as folder:
            (copy := Path(folder, "model")).write_bytes(content)
            model = catboost.CatBoost().load_model(str(copy), "json" if as_json else "cbm")
            # The file does not name its class, and the plain one answers with margins.
            if _loss(model).startswith(_CLASSIFYING) or len(model.classes_):
                return catboost.to_classifier(model)
            return catboost.to_regressor(model) if _loss(model).startswith(("Poisson", "Tweedie")) else model

    def inspect(self) -> None:
        if not self.native.is_fitted():
            raise self.unfitted()
        self.take(self.native.feature_names_, [str(n) for n in range(len(self.native.feature_names_))])
        self._categorical, self._texts = self.native.get_cat_feature_indices(), self.native.get_text_feature_indices()
        self._gaps: dict[int, str] = {}
        self._plain = self.classes() is not None and not hasattr(self.native, "predict_proba")
        if self._plain:
            self.notes.append("A plain CatBoost object answers with margins: `output` is no label or probability.")

    def vocabularies(self, reaching: Reaching) -> Iterator[Vocabulary]:
        for at in (*self._categorical, *self._texts) if len(reaching) == len(self.slots) else ():
            if (cells := reaching[at]) is not None:
                # A column that no tree reads cannot be tested, and no spelling of it matters.
                search = partial(self._told_apart, at, reaching) if at in self._read else None
                yield Vocabulary(cells.name, search=search, cast=partial(self._as_text, at, reaching))

    def unchanged(self, inputs: pd.DataFrame) -> set[str]:
        return set(inputs.columns[self.native.get_embedding_feature_indices()])

    def classes(self) -> Sequence[object] | None:
        if len(classes := self.native.classes_):
            return list(classes)
        return range(2) if _loss(self.native) == "CrossEntropy" else None

    def probabilities(self) -> Method | None:
        return partial(self.native.predict, prediction_type="Probability") if self._plain else super().probabilities()

    @cached_property
    def _read(self) -> set[int]:
        """The categorical inputs that some tree splits on."""
        weights = self.native.get_feature_importance(type="PredictionValuesChange")
        return {at for at in self._categorical if weights[at] > 0}

    def _as_text(self, at: int, reaching: Reaching, cells: pd.Series) -> pd.Series:
        codes, held = pd.factorize(cells)
        if (codes < 0).any() and at not in self._gaps:
            known = self._told_apart(at, reaching, _GAPS) if at in self._read else []
            self._gaps[at] = next(iter(known), "")
            told = f"the text {known[0]!r}, which it knows" if known else "a category that it does not know"
            self.notes.append(f"CatBoost takes no gaps in {cells.name}, so they were sent as {told}.")
        texts = np.array([*map(written, held.tolist()), self._gaps.get(at, "")], dtype=object)
        return pd.Series(texts[codes], cells.index, dtype=object, name=cells.name)

    def _told_apart(self, at: int, reaching: Reaching, candidates: Sequence[Any]) -> list[Any]:
        """Return the candidates that lead to other leaves than an unknown value does. The model keeps only hashes."""
        size = min(_ROWS, *(len(cells) for cells in reaching if cells is not None))
        rows = {}
        for position, (name, cells) in enumerate(zip(self.slots, reaching, strict=True)):
            some = (
                pd.Series([None] * size)
                if cells is None
                else cells.iloc[np.linspace(0, len(cells) - 1, size, dtype=int)]
            )
            if position in self._categorical or position in self._texts:
                rows[name] = [written(value) for value in some.tolist()]
            else:
                rows[name] = pd.to_numeric(some.astype(object), errors="coerce").fillna(0).to_numpy(float)
        tried = [UNHEARD_OF, *map(written, candidates)]
        frame = pd.DataFrame(rows).iloc[np.tile(np.arange(size), len(tried))]
        frame = frame.assign(**{self.slots[at]: np.repeat(np.array(tried, dtype=object), size)})
        # Margins, unlike labels, move with every leaf.
        margins = self.native.predict(frame, **self._raw).reshape(len(tried), -1)
        return [value for value, own in zip(candidates, margins[1:], strict=True) if (own != margins[0]).any()]

    @property
    def _raw(self) -> dict[str, str]:
        return {} if type(self.native).__name__ == "CatBoostRanker" else {"prediction_type": "RawFormulaVal"}


def _loss(model: Any) -> str:
    return str(model.get_all_params().get("loss_function", "")) if "params" in model.get_metadata() else ""
