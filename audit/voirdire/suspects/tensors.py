"""Fit a frame to the tensors that a model declares: one for each column, or one for all."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from voirdire.errors import InputError, Place, suggest
from voirdire.suspects.connection import LOCAL_BATCH
from voirdire.suspects.names import match_names
from voirdire.wording import count, series, show


@dataclass(frozen=True, slots=True)
class Tensor:
    name: str
    dtype: str
    """NumPy's name for the type, with `object` for text."""
    shape: tuple[int, ...]
    """The first axis counts rows; -1 is any size."""

    @property
    def width(self) -> int:
        """The values in one row, or -1 for any number."""
        return -1 if -1 in self.shape[1:] else int(np.prod(self.shape[1:]))


def declared_features(tensors: Sequence[Tensor]) -> tuple[str, ...] | None:
    """Return the tensors' names where they are surely the columns' names. A lone tensor is often just `X`."""
    return tuple(tensor.name for tensor in tensors) if len(tensors) > 1 else None


def require_width(inputs: pd.DataFrame, width: int, place: Place) -> None:
    if inputs.shape[1] != width:
        sent = show(", ".join(map(str, inputs.columns)), 200)
        message = f"the model takes {count(width, 'unnamed column')}, and would be sent {inputs.shape[1]}: {sent}"
        hint = "list its columns in order with --features, or leave the others out with --withhold"
        raise InputError(place.error("model-inputs", message, hint))


def by_position(columns: Collection[str]) -> list[str]:
    """Return the note for a model that cannot check its columns."""
    sent = show(series(map(str, columns)), 200)
    return [f"The model was sent its columns by position, and cannot check them: {sent}."] * (len(columns) > 1)


def fill(tensors: Sequence[Tensor], inputs: pd.DataFrame, place: Place) -> dict[str, NDArray[Any]]:
    """Return each tensor's values. A cell that its type cannot hold is refused, never rounded to a whole number."""
    filled = {}
    for tensor in tensors:
        names = _columns(tensor, inputs, len(tensors) == 1, place)
        values = np.column_stack([_cast(inputs[name], tensor, place) for name in names])
        if tensor.width not in (-1, values.shape[1]) or tensor.shape[1:].count(-1) > 1:
            message = f"the model's input `{tensor.name}` has the shape {list(tensor.shape)}"
            raise InputError(place.error("model-inputs", f"{message}, and a row has {count(values.shape[1], 'value')}"))
        filled[tensor.name] = values.reshape(len(inputs), *tensor.shape[1:])
    return filled


def padded(inputs: pd.DataFrame, tensors: Sequence[Tensor], place: Place) -> pd.DataFrame:
    """Repeat the last row until a model that fixes the size of its batches gets only whole ones."""
    size = fixed_rows(tensors) or 1
    if size > max(len(inputs), LOCAL_BATCH):
        raise InputError(place.error("model-inputs", f"the model takes only batches of {size:,} rows"))
    if not (lacking := -len(inputs) % size):
        return inputs
    return inputs.take(np.arange(len(inputs) + lacking).clip(max=len(inputs) - 1))


def fixed_rows(tensors: Sequence[Tensor]) -> int | None:
    """Return the rows in every call, if the model fixes that."""
    return next((tensor.shape[0] for tensor in tensors if tensor.shape and tensor.shape[0] > 0), None)


def _columns(tensor: Tensor, inputs: pd.DataFrame, alone: bool, place: Place) -> list[str]:
    names = list(inputs.columns)
    matches = list(match_names([tensor.name], names).values())
    if matches and (not alone or tensor.width == 1 or _holds_lists(inputs[matches[0]])):
        return matches
    if not alone:
        message = f"the model takes `{tensor.name}`, and no single column of that name would be sent"
        raise InputError(place.error("model-inputs", message, suggest(tensor.name, names)))
    if tensor.width != -1 and not any(_holds_lists(inputs[name]) for name in names):
        require_width(inputs, tensor.width, place)
    return names


def _holds_lists(cells: pd.Series) -> bool:
    return len(cells) > 0 and isinstance(cells.iloc[0], list | tuple | np.ndarray)


def _cast(cells: pd.Series, tensor: Tensor, place: Place) -> NDArray[Any]:
    def refuse(what: str) -> InputError:
        kind = "text" if tensor.dtype == "object" else tensor.dtype
        message = f"column `{cells.name}` holds {what}, and the model's input `{tensor.name}` takes {kind}"
        return InputError(place.error("model-inputs", message))

    if _holds_lists(cells):
        if any(np.ndim(cell) != 1 or len(cell) != len(cells.iloc[0]) for cell in cells) or not len(cells.iloc[0]):
            raise refuse("lists that are empty or differ in length")
        flat = pd.Series([element for cell in cells for element in cell], name=cells.name)
        return _cast(flat, tensor, place).reshape(len(cells), -1)
    absent = cells.isna().to_numpy()
    if tensor.dtype == "object":
        return np.array(["" if gap else str(cell) for cell, gap in zip(cells, absent, strict=True)], dtype=object)
    fractional = np.dtype(tensor.dtype).kind == "f"
    if absent.any() and not fractional:
        raise refuse("a missing value")
    try:
        plain = cells if cells.dtype.kind in "iufb" else pd.to_numeric(cells.astype(object))
        numbers = plain.to_numpy(dtype=float, na_value=np.nan) if fractional else np.array(plain.tolist())
        with np.errstate(invalid="ignore", over="ignore"):
            values: NDArray[Any] = numbers.astype(tensor.dtype)
    except (TypeError, ValueError, OverflowError):
        raise refuse("values that are no numbers") from None
    if (changed := np.isinf(values) & ~np.isinf(numbers) if fractional else values != numbers).any():
        raise refuse(show(numbers[changed][0].item()))
    return values
