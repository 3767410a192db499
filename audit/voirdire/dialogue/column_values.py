"""The values that the investigator can put into a column, in the column's own type."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from voirdire.arrays import Ints
from voirdire.dialogue.inputs import stack
from voirdire.policy import vectors as v
from voirdire.policy.columns import Columns, cell_text
from voirdire.policy.values import spelling


class ColumnValues:
    """A column's distinct values, numbered. Values that no row holds can be added."""

    def __init__(self, table: Columns, name: str) -> None:
        self.name, self._cells, self.kind = name, table.frame[name], v.kind(table[name])
        codes, values = v.value_codes(table[name])
        held, rows = np.unique(codes, return_index=True)
        # In order of appearance, which is the same however the column is stored.
        order = np.argsort(rows)[held[np.argsort(rows)] >= 0]
        held, self._rows = held[order], rows[order]
        numbers = np.full(len(values) + 1, -1)
        numbers[held] = np.arange(len(held))
        self.codes: Ints = numbers[codes]
        """Each row's value, or -1 where it is unknown."""
        self.values: list[Any] = values.take(held).to_pylist()
        self.seen = len(held)

    @cached_property
    def _numbers(self) -> dict[str | None, int]:
        return {spelling(value): number for number, value in enumerate(self.values)}

    def find(self, value: object) -> int | None:
        """Return the number of a value that some row holds."""
        number = self._numbers.get(spelling(value))
        return number if number is not None and number < self.seen else None

    def add(self, value: Any) -> int:
        """Return a value's number. Raises ValueError if the column cannot hold it."""
        if self.kind == "number":
            value = value if isinstance(value, int | float) else float(value)
        elif self.kind == "boolean":
            value = bool(["false", "true"].index(str(spelling(value))))
        else:
            value = cell_text(value)
        if spelling(value) not in self._numbers:
            self._numbers[spelling(value)] = len(self.values)
            self.values.append(value)
        return self._numbers[spelling(value)]

    def cells(self, rows: Ints, numbers: Ints) -> pd.Series:
        """Return cells that hold these values. Where a row keeps its value, it keeps its very cell."""
        pool, added = self._cells, self.values[self.seen :]
        if (numbers >= self.seen).any():
            pool = stack([pool, like(self._cells, added)])
        places = np.concatenate([self._rows, len(self._cells) + np.arange(len(added)), [-1]])
        return pool.take(np.where(numbers == self.codes[rows], rows, places[numbers])).reset_index(drop=True)


def like(cells: pd.Series, values: Sequence[Any] | Any) -> pd.Series:
    """Give values a column's type, or the nearest type that loses nothing: a model may refuse any other."""
    if isinstance(cells.dtype, pd.CategoricalDtype):
        made = like(pd.Series(cells.cat.categories), values)
        categories = cells.cat.categories.append(pd.Index(made.unique()).difference(cells.cat.categories, sort=False))
        return pd.Series(pd.Categorical(made, categories, ordered=cells.cat.ordered))
    made = pd.Series(values)
    if pd.api.types.infer_dtype(cells) == "string":
        return made.map(cell_text).astype(cells.dtype)
    if pd.api.types.infer_dtype(cells) == "decimal":
        return made.map(lambda number: Decimal(f"{number:.15g}"))
    nullable = isinstance(cells.dtype, pd.api.extensions.ExtensionDtype)
    wider = ["Int64", "Float64"] if nullable else ["int64", "float64"]
    for dtype in (cells.dtype, *(wider if cells.dtype.kind in "iu" else [])):
        with suppress(ValueError, TypeError, OverflowError), np.errstate(all="ignore"):
            cast = made.astype(dtype)
            if cast.dtype.kind not in "iu" or (cast.astype(float) == made.astype(float)).all():
                return cast
    return made
