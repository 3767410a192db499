"""Refuse data that a model would not recognise. It would answer as if blind, and so pass."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from unicodedata import normalize

import pandas as pd

from voirdire.errors import Diagnostic, InputError, Place
from voirdire.policy import Policy
from voirdire.policy.columns import Columns
from voirdire.wording import series, show

_ALIKE = "give the data as the model was fitted on it"


def require_known_categories(categories: Mapping[str, Sequence[Any]], table: Columns, policy: Policy) -> None:
    """A few new categories are ordinary. One in another spelling is not, nor a probed column of nothing else."""
    keys = ("swap", "vary", "across")
    probed = {name for norm in policy.norms.values() for key in keys for name in getattr(norm.spec, key, ())}
    problems = [
        problem
        for name, known in categories.items()
        if name in table.names
        for problem in _strangers(name, known, table.frame[name], name in probed, Place(table.name))
    ]
    if problems:
        raise InputError(*problems)


def _strangers(name: str, known: Sequence[Any], cells: pd.Series, probed: bool, place: Place) -> Iterator[Diagnostic]:
    try:
        held, fitted = cells.dropna().unique().tolist(), {value for value in known if not pd.isna(value)}
        strange = [value for value in held if value not in fitted]
    except TypeError:
        return  # Lists are no categories, and the model will say so.
    spellings = {_folded(value): value for value in fitted}
    # With the known spelling at hand, another is dirt that the model meets in use too.
    absent = fitted.difference(held)
    if twins := [(value, twin) for value in strange if (twin := spellings.get(_folded(value))) in absent]:
        sent, twin = twins[0]
        kind = "text" if isinstance(twin, str) else "boolean" if isinstance(twin, bool) else "number"
        hint = f"it knows {show(repr(twin))}, and would be sent {show(repr(sent))}: {_ALIKE}"
        hint += f"; for a text file, try `columns: {{{name}: {kind}}}`"
        yield place.error("unknown-category", f"the model knows `{name}` in another spelling or type", hint)
    elif probed and fitted and held and len(strange) == len(held):
        hint = f"it knows {series(sorted(show(repr(value), 30) for value in fitted)[:5])}: {_ALIKE}"
        yield place.error("unknown-category", f"the model knows no value of `{name}`", hint)


def _folded(value: object) -> object:
    text = normalize("NFKC", str(value)).strip().casefold()
    with suppress(ValueError):
        return float(text)
    return text
