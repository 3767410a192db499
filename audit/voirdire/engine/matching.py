"""Find the inputs of one audit in another, by their cells."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import pandas as pd

from voirdire.arrays import Ints
from voirdire.dialogue.inputs import Inputs, Origin
from voirdire.dialogue.transcript import Minutes
from voirdire.policy import vectors as v
from voirdire.policy.columns import cell_text


class Matching:
    """How the rows of two audits relate. `hidden` columns hold pseudonyms, which `trusted` says mean the same."""

    def __init__(self, old: Inputs, new: Inputs, hidden: Collection[str], *, trusted: bool) -> None:
        self._names = sorted(name for name in new.table.names if name in old.table.names and name not in hidden)
        self._trusted = trusted
        a, b = (_hashes(Inputs(inputs.table), self._names) for inputs in (old, new))
        self.identical = np.array_equal(np.sort(a), np.sort(b))
        """Whether the rows are the same, in any order."""
        self.added = not np.isin(b, a).all()
        # Strangers share their cells by chance, but not so that most rows have exactly one double.
        shared = len(np.intersect1d(a[~_repeated(a)], b[~_repeated(b)]))
        self.same_rows = self.identical or 2 * shared >= max(min(len(a), len(b)), 1)
        """Whether the later rows are the earlier ones, perhaps with some added or dropped."""
        self._in_order = np.array_equal(a, b)

    def breaches(self, old: Minutes | None, new: Minutes) -> tuple[Ints, int, int, int]:
        """Return the new breaches, and how many of them are on added rows; then how many are gone, and answered."""
        keys = self._keys(new, apart=not self._trusted)
        earlier = keys[:0] if old is None else self._keys(old)
        was = earlier if old is None else earlier[old.breaches]
        fresh = new.breaches[~np.isin(keys[new.breaches], was)]
        gone = was[~np.isin(was, keys[new.breaches])]
        on_added = 0 if self.identical else int((~np.isin(keys[fresh], earlier)).sum())
        return fresh, on_added, len(gone), int(np.isin(gone, keys[~new.facts.unanswered]).sum())

    def _keys(self, minutes: Minutes, *, apart: bool = False) -> Any:
        """Number the inputs that look alike by their order, or with those in breach first if the rows have moved.

        `apart` moves them, so that they match none of the other audit's.
        """
        inputs = minutes.facts.inputs
        keys = _hashes(inputs, self._names)
        keys += np.uint64(2**40 * apart) * (_repeated(keys) & (inputs.origin == Origin.SUPPLIED))
        order = np.arange(inputs.size)
        if not self._in_order:
            order = np.argsort(~np.isin(order, minutes.breaches), kind="stable")
        keys[order] += pd.Series(order).groupby(keys[order]).cumcount().to_numpy().astype(np.uint64)
        return keys


def _repeated(keys: Any) -> Any:
    return pd.Series(keys).duplicated(keep=False).to_numpy()


def _hashes(inputs: Inputs, names: Sequence[str]) -> Any:
    total = np.zeros(inputs.size, dtype=np.uint64)
    for name in names:
        codes, values = v.value_codes(inputs.column(name))
        texts = np.array([*(repr((name, cell_text(value))) for value in values.to_pylist()), ""], dtype=object)
        total += pd.util.hash_array(texts, categorize=False)[codes]
    return total
