"""What is shared by the libraries that would take any column for any other, if only their number were right."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from voirdire.errors import suggest
from voirdire.suspects.categories import conform
from voirdire.suspects.libraries.adapter import Adapter, columns_of
from voirdire.suspects.names import match_names
from voirdire.suspects.tensors import by_position, require_width
from voirdire.wording import show


class Strict(Adapter):
    """A model that takes numbers, but for the columns that its vocabularies cast."""

    slots: tuple[str, ...]
    """The model's name for each input, which it made up if it was fitted on a bare array."""

    def take(self, slots: Sequence[str], made_up: Sequence[str]) -> None:
        self.slots = tuple(slots)
        self.names = None if self.slots == tuple(made_up) else self.slots

    def select(self, inputs: pd.DataFrame) -> pd.DataFrame:
        found = match_names(self.slots, inputs.columns)
        if len(found) == len(self.slots):
            return inputs[list(found.values())]
        # With none of its names among them, the columns were listed in order by --features.
        if self.names is not None and (found or inputs.shape[1] != len(self.slots)):
            lacking = next(name for name in self.slots if name not in found)
            raise self.refuse(
                f"the model takes `{lacking}`, and would not be sent it", suggest(lacking, inputs.columns)
            )
        require_width(inputs, len(self.slots), self.place)
        self.note(*by_position(inputs.columns))
        return inputs

    def prepare(self, inputs: pd.DataFrame) -> Any:
        typed = [each for each in self.vocabularies(columns_of(inputs)) if each.cast]
        others = {each.column for each in typed} | self.unchanged(inputs)
        columns = [c if c.name in others else self.numbers(c) for c in columns_of(conform(inputs, typed))]
        return pd.DataFrame(dict(zip(self.slots, columns, strict=True)))

    def unchanged(self, inputs: pd.DataFrame) -> set[str]:
        """Return the columns that hold neither numbers nor known categories."""
        return set()

    def numbers(self, cells: pd.Series) -> pd.Series:
        if isinstance(cells.dtype, np.dtype) and cells.dtype != object:
            return cells
        values = cells.astype(object).where(cells.notna(), np.nan)
        numbers = pd.to_numeric(values, errors="coerce").astype(float)
        if len(texts := values[numbers.isna() & values.notna()]):
            message = f"column `{cells.name}` holds {show(repr(texts.iloc[0]), 40)}, and the model takes a number there"
            hint = "list it under `missing:` if it means unknown; or else give the data as the model was fitted on it"
            raise self.refuse(message, hint)
        return numbers
