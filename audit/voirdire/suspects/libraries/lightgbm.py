"""LightGBM: its scikit-learn wrappers, its `Booster`, and its text file."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from voirdire.errors import InputError, Place
from voirdire.suspects.categories import Vocabulary, as_category, as_known
from voirdire.suspects.extras import import_extra
from voirdire.suspects.libraries.adapter import Method, Reaching
from voirdire.suspects.libraries.strict import Strict

_CHANCES = ("binary", "multiclass", "multiclassova", "cross_entropy")


class LightGBM(Strict):
    extra = "lightgbm"

    @classmethod
    def read(cls, content: bytes, place: Place) -> Any:
        if not re.match(rb"tree\r?\nversion=", content):
            return None
        # LightGBM finds each tree by its offset, and ends the process if one is not there.
        text = content.decode().replace("\r\n", "\n")
        if not re.search(r"\n(end of par(ameters|ser)|pandas_categorical:(null|\[\]|\[.*\]\]))\s*\Z", text):
            raise InputError(place.error("no-model", "this is not a whole LightGBM file"))
        return import_extra("lightgbm", "lightgbm", place).Booster(model_str=text)

    def inspect(self) -> None:
        self._wrapped = hasattr(self.native, "__sklearn_is_fitted__")
        if self._wrapped and not self.native.__sklearn_is_fitted__():
            raise self.unfitted()
        self._booster = self.native.booster_ if self._wrapped else self.native
        self.take(self._booster.feature_name(), [f"Column_{n}" for n in range(self._booster.num_feature())])

    def vocabularies(self, reaching: Reaching) -> Iterator[Vocabulary]:
        if len(reaching) != len(self.slots):
            return
        for at, values in self._place(self._booster.pandas_categorical or [], reaching):
            if (cells := reaching[at]) is not None:
                yield Vocabulary(cells.name, values, cast=partial(as_category, known=values))

    def prepare(self, inputs: pd.DataFrame) -> Any:
        frame = super().prepare(inputs)
        return frame if self.names or self._booster.pandas_categorical else frame.to_numpy()

    def classes(self) -> Sequence[object] | None:
        if self._wrapped or self._objective not in _CHANCES:
            return super().classes()
        return range(max(int(self._header["num_class"]), 2))

    def probabilities(self) -> Method | None:
        # Under an objective of the user's own, `predict_proba` gives margins.
        if self._objective not in _CHANCES:
            return None
        return super().probabilities() if self._wrapped else self.predict

    @cached_property
    def _header(self) -> dict[str, str]:
        head = self._booster.model_to_string(num_iteration=1).partition("\n\n")[0]
        return dict(line.split("=", 1) for line in head.splitlines() if "=" in line)

    @property
    def _objective(self) -> str:
        return self._header.get("objective", "").partition(" ")[0]

    def _place(self, lists: Sequence[Sequence[Any]], reaching: Reaching) -> list[tuple[int, list[Any]]]:
        """Find the input that each list of categories belongs to.

        The model keeps the lists in the order of their columns, and not the columns. Its categorical inputs are no
        sure guide: it treats ordered categories as numbers, and whole numbers may be declared categorical.
        """
        seen = self._header["feature_infos"].split(" ") if lists else []
        best: dict[int, tuple[float, list[int]]] = {0: (0, [])}
        """By the number of lists placed so far: the best fit, and its inputs."""
        for at, (extent, cells) in enumerate(zip(seen, reaching, strict=False)):
            for placed, (fit, inputs) in list(best.items()):
                if placed < len(lists) and (more := _fit(lists[placed], extent, cells)) is not None:
                    best[placed + 1] = max(best.get(placed + 1, (-1, [])), (fit + more, [*inputs, at]))
        if len(lists) not in best:
            raise self.refuse("the model does not show which of its columns held categories", code="no-model")
        return [(at, list(values)) for at, values in zip(best[len(lists)][1], lists, strict=True)]


def _fit(values: Sequence[Any], extent: str, cells: pd.Series | None) -> float | None:
    """Say how likely an input is to have held these categories, or None if it cannot have.

    `extent` is what training saw there: `[low:high]` for numbers, `-1:0:1` for categories, or `none` for a constant.
    """
    codes = [] if extent == "none" else [float(code) for code in extent.strip("[]").split(":")]
    if not all(code.is_integer() and -1 <= code < len(values) for code in codes):
        return None
    declared = bool(codes) and not extent.startswith("[")
    if cells is None:
        return float(declared)
    held = as_known(cells.head(1_000), values).dropna()
    familiar = float(np.mean([value in known for known in [set(values)] for value in held])) if len(held) else 0
    return 4 * (cells.dtype.kind not in "iufb") + 2 * familiar + declared
