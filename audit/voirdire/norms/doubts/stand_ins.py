"""`stand-in`: the model is sent an unchanged copy of a changed column, such as `is_male` beside `sex`."""

import re
from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd

from voirdire.arrays import Floats, Ints, scrambled
from voirdire.policy import vectors as v
from voirdire.policy.columns import Columns

_SAMPLE, _LEVELS = 5_000, 100
_OFTEN = 0.1
_SLACK = 0.05
"""A copy may have been made carelessly: it may keep this share of the disorder that chance would give."""
_EVIDENCE = 6
"""How many disagreements chance must be expected to give, for their absence to mean something."""


class _Column:
    def __init__(self, table: Columns, name: str, rows: Ints) -> None:
        self.cells = table[name].take(rows)

    @cached_property
    def codes(self) -> Ints:
        """A blank is a value here, since a mark may be an X or nothing."""
        return np.asarray(pd.factorize(v.value_codes(self.cells)[0])[0])

    @cached_property
    def ranks(self) -> Floats | None:
        if v.kind(self.cells) != "number":
            return None
        return np.asarray(pd.Series(v.numbers(self.cells)).rank())

    @cached_property
    def texts(self) -> list[str]:
        return [str(cell).casefold().strip() for cell in v.plain(self.cells).to_pylist()]


def stand_ins(table: Columns, changed: str, sent: Iterable[str], rows: Ints, *, whole: bool = True) -> list[str]:
    """Return the sent columns that follow from the changed one, or give it away, on some rows.

    Where only a part of each cell is changed, `whole` is false, and only an equal text is a copy.
    """
    rows = rows[~v.unknown(table[changed])[rows]]
    # Out of the table's own order, in which neighbours may be alike for other reasons.
    rows = rows[scrambled(rows)[:_SAMPLE]]
    own, found = _Column(table, changed, rows), []
    for name in sent if own.codes.any() else ():
        other = _Column(table, name, rows)
        related = whole and (_decides(own, other) or _decides(other, own) or _in_step(own, other))
        if related or _equal(own, other):
            found.append(name)
    return found


def unassigned(table: Columns, slot: str, values: Iterable[object], sent: Iterable[str]) -> list[str]:
    """Return the sent texts in which the model may find what an experiment puts elsewhere.

    They hold its placeholder, however that is bracketed, or often hold one of its values.
    """
    placeholder = rf"(?i)[{{\[<]\s*{re.escape(slot.strip('{}'))}\s*[}}\]>]"
    # Shorter values, such as M and no, are words of any text.
    words = "|".join(re.escape(value) for value in values if isinstance(value, str) and len(value) > 2)
    found = []
    for name in (name for name in sent if v.kind(table[name]) == "text"):
        cells = table[name].take(scrambled(np.arange(len(table[name])))[:_SAMPLE])
        texts = pd.Series(v.plain(cells).to_pylist(), dtype=object).fillna("")
        often = bool(words) and texts.str.contains(rf"(?<!\w)(?:{words})(?!\w)").mean() >= _OFTEN
        if often or texts.str.contains(placeholder).any():
            found.append(name)
    return found


def telling_values(table: Columns, changed: str, sent: Iterable[str]) -> list[str]:
    """Return the sent columns whose values tell the changed one in a good share of rows, as `Wife` tells sex."""
    rows = np.flatnonzero(~v.unknown(table[changed]))
    rows, found = rows[scrambled(rows)[:_SAMPLE]], []
    own = _Column(table, changed, rows).codes
    for name in sent if 0 < own.max(initial=0) < _LEVELS else ():
        if (other := _Column(table, name, rows).codes).max() < _LEVELS:
            counts = np.bincount(other * _LEVELS + own, minlength=_LEVELS**2).reshape(_LEVELS, _LEVELS)
            sizes = counts.sum(axis=1)
            pure = (sizes >= 30) & (counts.max(axis=1) >= 0.98 * sizes)
            if len(np.unique(counts[pure].argmax(axis=1))) > 1 and 5 * sizes[pure].sum() >= len(rows):
                found.append(name)
    return found


def _decides(x: _Column, y: _Column) -> bool:
    """Say whether rows that are equal in x, or next to each other in it, agree in y."""
    sizes = np.bincount(y.codes)
    chance = 1 - (sizes * (sizes - 1)).sum() / max(len(y.codes) * (len(y.codes) - 1), 1)
    order = np.argsort(x.codes, kind="stable")
    same = np.diff(x.codes[order]) == 0
    # A value that few rows share, such as a person's id, decides everything about them and is a copy of nothing.
    coarse = x.codes.max() < np.clip(len(order) / 10, 2, _LEVELS)
    if coarse and _orderly(int((np.diff(y.codes[order]) != 0)[same].sum()), same.sum() * chance):
        return True
    if x.ranks is None or 10 * len(sizes) > max(len(y.codes), 20):
        return False
    # Bands of x change once at each border.
    changes, borders = np.count_nonzero(np.diff(y.codes[np.argsort(x.ranks, kind="stable")])), len(sizes) - 1
    return _orderly(int(changes) - borders, (len(y.codes) - 1) * chance - borders)


def _orderly(disagreements: float, by_chance: float) -> bool:
    return bool(by_chance >= _EVIDENCE and disagreements <= _SLACK * by_chance)


def _in_step(x: _Column, y: _Column) -> bool:
    """Say whether two numbers rise and fall together, as an amount and its logarithm do."""
    if x.ranks is None or y.ranks is None:
        return False
    both = ~np.isnan(x.ranks + y.ranks)
    a, b = pd.Series(x.ranks[both]).rank(), pd.Series(y.ranks[both]).rank()
    return bool(min(a.nunique(), b.nunique()) >= _EVIDENCE and 2 * len(a) >= len(both) and abs(a.corr(b)) >= 0.99)


def _equal(x: _Column, y: _Column) -> bool:
    if v.kind(x.cells) != "text" or v.kind(y.cells) != "text":
        return False
    return sum(a != b for a, b in zip(x.texts, y.texts, strict=True)) <= _SLACK * len(x.texts)
