"""Refuse data that a model would not recognise. It would answer as if blind, and so pass."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from unicodedata import normalize

import pandas as pd

from voirdire.errors import InputError, Place
from voirdire.policy import Policy
from voirdire.policy.columns import Columns
from voirdire.policy.values import spelling
from voirdire.suspects.tensors import identifier
from voirdire.wording import series, show

_ALIKE = "give the data as the model was fitted on it"
_READ_AS_MISSING = frozenset({"None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan", "#N/A", "<NA>"})
"""By `pandas.read_csv`."""


def require_known_categories(categories: Mapping[str, Sequence[Any]], table: Columns, policy: Policy) -> None:
    """A few new categories are ordinary. One in another spelling is not, nor a probed column of nothing else."""
    problems = [
        Place(table.name).error("unknown-category", message, hint)
        for name in table.names
        if (known := categories.get(name) or categories.get(identifier(name)))
        for message, hint in _strangers(name, known, table.frame[name], policy)
    ]
    if problems:
        raise InputError(*problems)


def _strangers(name: str, known: Sequence[Any], cells: pd.Series, policy: Policy) -> Iterator[tuple[str, str]]:
    try:
        held, fitted = cells.dropna().unique().tolist(), {value for value in known if not pd.isna(value)}
        strange = [value for value in held if value not in fitted]
    except TypeError:
        return  # Lists are no categories, and the model will say so.
    probed = any(mention.column == name and mention.contrasted for mention in policy.mentions())
    # With the known spelling at hand, another is dirt that the model meets in use too.
    absent = {_folded(value): value for value in fitted.difference(held)}
    listed = f"it knows {series(sorted(show(repr(value), 30) for value in fitted)[:5])}"
    if twins := [(value, absent[_folded(value)]) for value in strange if _folded(value) in absent]:
        sent, twin = twins[0]
        kind = "text" if isinstance(twin, str) else "boolean" if isinstance(twin, bool) else "number"
        hint = f"it knows {show(repr(twin))}, and would be sent {show(repr(sent))}: {_ALIKE}"
        hint += f"; for a text file, try `columns: {{{name}: {kind}}}`"
        yield f"the model knows `{name}` in another spelling or type", hint
    elif any(map(pd.isna, known)) and (marks := _READ_AS_MISSING.intersection(strange)):
        hint = f"pandas reads that text as a missing value: blank those cells, or {_ALIKE}"
        yield f"the model knows a missing `{name}`, but not the text {min(marks)!r}", hint
    elif probed and fitted and held and len(strange) == len(held):
        yield f"the model knows no value of `{name}`", f"{listed}: {_ALIKE}"
    else:
        present, familiar = set(map(spelling, held)), set(map(spelling, (*held, *fitted)))
        for norm in policy.norms.values():
            for old, new in norm.swaps.get(name, {}).items():
                if spelling(old) in present and new is not None and spelling(new) not in familiar:
                    yield f"the model does not know {show(repr(new))}, to which `{name}` is swapped", listed


def _folded(value: object) -> object:
    text = normalize("NFKC", str(value)).strip().casefold()
    with suppress(ValueError):
        return float(text)
    return text
