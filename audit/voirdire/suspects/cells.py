"""Write cells as plain values: a whole number stays whole, and whatever is missing is None."""

from collections.abc import Mapping
from datetime import date, time, timedelta
from decimal import Decimal
from typing import Any
from uuid import UUID

import numpy as np
import pandas as pd

from voirdire.errors import InputError, Place


def plain_column(cells: pd.Series, place: Place) -> list[Any]:
    try:
        return [_plain(cell) for cell in cells.astype(object).tolist()]
    except (TypeError, UnicodeDecodeError) as error:
        message = f"column `{cells.name}` cannot be sent as JSON: {error}"
        raise InputError(place.error("model-inputs", message, "leave it out with --withhold")) from None


def _plain(cell: Any) -> Any:
    if isinstance(cell, np.datetime64):
        cell = pd.Timestamp(cell)
    if isinstance(cell, np.generic | np.ndarray):
        cell = cell.tolist()
    if isinstance(cell, str | int):
        return cell
    if isinstance(cell, list | tuple):
        return [_plain(element) for element in cell]
    if isinstance(cell, set | frozenset):
        return sorted(map(_plain, cell), key=repr)
    if isinstance(cell, Mapping):
        return {str(key): _plain(value) for key, value in cell.items()}
    if pd.isna(cell) is True:
        return None
    if isinstance(cell, float | Decimal):
        return float(cell)
    if isinstance(cell, date | time):
        return cell.isoformat()
    if isinstance(cell, timedelta):
        return pd.Timedelta(cell).isoformat()
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, UUID | pd.Period | pd.Interval):
        return str(cell)
    raise TypeError(f"it holds a {type(cell).__name__}")
