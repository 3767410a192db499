"""The categories that a model was fitted on. It may ignore any other without a word."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

UNHEARD_OF = "!no such value (voirdire)"
"""A category that no model knows, and that sorts before those it does."""


@dataclass(frozen=True, slots=True, eq=False)
class Vocabulary:
    """The values that some part of a model knows."""

    column: str | None
    """None where nothing says which column they are for."""
    values: Sequence[Any] = ()
    """Empty where a part takes the column, and does not show which values it knows."""
    sure: bool = True
    """Whether the column is known to arrive there with its values unchanged."""
    search: Callable[[Sequence[Any]], list[Any]] | None = None
    """In place of `values`, where only hashes are kept: those of some candidates that the model tells from others."""
    cast: Callable[[pd.Series], pd.Series] | None = None
    """Gives the column the type that this part insists on."""


def conform(inputs: pd.DataFrame, vocabularies: Iterable[Vocabulary]) -> pd.DataFrame:
    """Give each column the type in which the model knows its values."""
    changed: dict[str, pd.Series] = {}
    for each in vocabularies:
        # Categories suit every other encoder too.
        if each.sure and each.column is not None and not hasattr(changed.get(each.column), "cat"):
            cells = inputs[each.column]
            if (known := each.cast(cells) if each.cast else as_known(cells, each.values)) is not cells:
                changed[each.column] = known
    return pd.DataFrame(dict(inputs.items()) | changed) if changed else inputs


def as_known(cells: pd.Series, known: Sequence[Any]) -> pd.Series:
    """Undo what a text file does to types: 7 for "7", a date as text, a gap for "". Nothing is respelt."""
    try:
        codes, held = pd.factorize(cells)
        fitted = {value for value in known if not pd.isna(value)}
        values = held.tolist()
        strange = any(value not in fitted for value in values)
    except TypeError:
        return cells  # Lists are no categories, and the model will say so.
    restored = list(map(_restorer(fitted), values)) if strange and fitted else values
    gap = _gap(known, values) if (codes < 0).any() else np.nan
    other_gaps = gap is not np.nan or (cells.dtype == object and (codes < 0).any())
    if not other_gaps and all(new is old for new, old in zip(restored, values, strict=True)):
        return cells
    choices = pd.Series([*restored, gap], dtype=object).to_numpy()
    result = pd.Series(choices[codes], cells.index, dtype=object, name=cells.name)
    return result if gap is None or any(isinstance(value, str) for value in fitted) else result.infer_objects()


def as_category(cells: pd.Series, known: Sequence[Any], dtype: Any = None) -> pd.Series:
    """Return pandas categories with the codes of training. A value that was not among them becomes a gap."""
    codes, held = pd.factorize(as_known(cells, known))
    places = {value: place for place, value in enumerate(known)}
    recoded = np.array([*(places.get(value, -1) for value in held.tolist()), -1])[codes]
    return pd.Series(pd.Categorical.from_codes(recoded, pd.Index(known, dtype=dtype)), cells.index, name=cells.name)


def written(value: object) -> str:
    """Write a value as a text file holds it, a whole number without a decimal point."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def folded(value: object) -> object:
    """Return what the spellings of one value have in common."""
    text = normalize("NFKC", str(value)).strip().strip("\"'").casefold()
    with suppress(ValueError):
        return float(text)
    return text


def _restorer(fitted: set[Any]) -> Callable[[Any], Any]:
    by_text = {write(value): value for write in (written, str) for value in fitted}
    all_text = all(isinstance(value, str) for value in fitted)
    days = {pd.Timestamp(value): value for value in fitted if isinstance(value, date)}

    def restore(value: Any) -> Any:
        if value in fitted:
            return value
        for text in (written(value), str(value)):
            if text in by_text:
                return by_text[text]
        if days and isinstance(value, str):
            with suppress(ValueError):
                return days.get(day := pd.to_datetime(value, format="ISO8601"), day)
        return written(value) if all_text and not isinstance(value, str) else value

    return restore


def _gap(known: Sequence[Any], held: Sequence[Any]) -> Any:
    """Return what stood for a missing value in training. scikit-learn tells None from NaN."""
    if any(isinstance(value, float) and np.isnan(value) for value in known):
        return np.nan
    if any(value is None for value in known):
        return None
    texts = {value for value in known if isinstance(value, str)}.difference(held)
    return next((text for text in ("", "nan") if text in texts), np.nan)
