"""The values that a model holds behind code that cannot be followed. They are leads, for a test to confirm."""

import dis
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from types import CodeType
from typing import Any

import numpy as np
import pandas as pd

from voirdire.errors import Place
from voirdire.suspects.categories import Vocabulary
from voirdire.suspects.contents import CONTAINERS, Contents
from voirdire.suspects.libraries import ADAPTERS, adapt, library_of
from voirdire.suspects.names import match_names

BATCH_ENCODERS = frozenset({"get_dummies", "factorize", "fit_transform", "codes"})
"""What code calls to number categories by the batch at hand. Each counts as one of its words."""
CODES = (0, 1, 2)
"""How a few groups are usually numbered."""
_LOADERS = frozenset({"load", "load_model", "read_pickle", "Booster", "InferenceSession"})
_THINGS = 50_000
_OPENED = 200
"""The longest container whose elements are looked into."""
_WORDS = 20_000
"""The values that are taken from one container."""


def inner_vocabularies(model: object, inputs: pd.DataFrame, place: Place) -> list[Vocabulary]:
    def enter(thing: object) -> bool:
        return not isinstance(thing, CONTAINERS) or len(thing) <= _OPENED

    found, seen = list[Vocabulary](), set[tuple[Any, ...]]()
    for thing in islice(Contents(model).walk(enter), _THINGS):
        # A lead is a help and no duty, and a part that is taken out of its model may fail in any way.
        with suppress(Exception):
            if thing is not model:
                found += _of_part(thing, inputs, place)
            if isinstance(thing, CodeType):
                found += [Vocabulary(name, sure=False) for name in _taken_as_codes(thing, inputs)]
            if (words := tuple(_words(thing))) and words not in seen:
                seen.add(words)
                found += [Vocabulary(None, words, sure=False), *_of_dummies(words, inputs)]
    return found


def _of_part(part: object, inputs: pd.DataFrame, place: Place) -> Iterator[Vocabulary]:
    """Take it that a part which names one of the columns is sent that column."""
    if library_of(part) not in ADAPTERS:
        return
    adapter = adapt(part, place)
    found = match_names(adapter.names or (), inputs.columns)
    if hasattr(part, "predict"):
        yield from (Vocabulary(name, sure=False) for name in (found.values() if adapter.names else inputs.columns))
    if adapter.names:
        yield Vocabulary(None, adapter.names, sure=False)
        reaching = [inputs[found[name]] if name in found else None for name in adapter.names]
        yield from (replace(each, sure=False) for each in adapter.vocabularies(reaching) if found)


def _taken_as_codes(code: CodeType, inputs: pd.DataFrame) -> Iterator[str]:
    """Yield each column that is compared with a code which it lacks; or all, if the weights are not loaded yet."""
    if not _LOADERS.isdisjoint(code.co_names):
        yield from inputs.columns
    steps = list(dis.get_instructions(code))
    for at, (number, test) in enumerate(pairwise(steps)):
        if test.argval in ("==", "!=") and number.opname in ("LOAD_CONST", "LOAD_SMALL_INT") and number.argval in CODES:
            named = [step.argval for step in steps[max(at - 3, 0) : at] if isinstance(step.argval, str)]
            yield from (name for name in named if name in inputs and not inputs[name].isin([number.argval]).any())


def _of_dummies(words: tuple[Any, ...], inputs: pd.DataFrame) -> Iterator[Vocabulary]:
    """`get_dummies` makes `sex_Male` of a category, and `DictVectorizer` makes `sex=Male`."""
    texts = [word for word in words if isinstance(word, str) and ("_" in word or "=" in word)]
    for name in inputs.columns if texts else ():
        # Beside a column of numbers, `income_log` is no category of it.
        if name in words and inputs[name].dtype.kind in "iuf":
            continue
        if values := [text[len(name) + 1 :] for text in texts if text.startswith((f"{name}_", f"{name}="))]:
            yield Vocabulary(name, values, sure=False)


def _words(thing: Any) -> list[Any]:
    if isinstance(thing, CodeType):
        nested = (each if isinstance(each, tuple | frozenset) else [each] for each in thing.co_consts)
        texts = [word for words in nested for word in words if isinstance(word, str)]
        return [*texts, *sorted(BATCH_ENCODERS.intersection(thing.co_names))]
    if isinstance(thing, pd.Series | pd.DataFrame):
        thing = thing.columns if isinstance(thing, pd.DataFrame) else thing.index
    if isinstance(thing, np.ndarray | pd.Index) and thing.ndim == 1 and thing.dtype.kind in "OUi":
        thing = thing[:_WORDS].tolist()
    if not isinstance(thing, CONTAINERS):
        return []
    return [word for word in islice(thing, _WORDS) if isinstance(word, str | int | np.integer)]
