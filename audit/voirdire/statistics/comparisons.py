"""Many comparisons at once: which groups meet, and how the risk of a false failure is shared among them.

Groups are numbered, and each belongs to a *table*. Each is compared with the *references* of its table, other than
itself. Nothing here knows what is compared.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from voirdire.arrays import Floats, Ints, Mask, batches, ranges

_FEW_REFERENCES, _PAIRS_AT_ONCE = 24, 50_000


class Least(NamedTuple):
    """For each group, the least figure of its comparisons and the reference that gives it; else infinity and -1."""

    figure: Floats
    rival: Ints


def least(table: Ints, references: Mask, figure: Callable[[Ints, Ints], Floats]) -> Least:
    """Find each group's worst comparison. `figure` takes the groups and the references of some pairs."""
    listed = np.flatnonzero(references)
    listed = listed[np.argsort(table[listed], kind="stable")]
    starts = np.searchsorted(table[listed], table)
    lengths = np.searchsorted(table[listed], table, side="right") - starts
    found = Least(np.full(len(table), np.inf), np.full(len(table), -1))
    for part in batches(lengths, _PAIRS_AT_ONCE):
        own, places = ranges(starts[part], lengths[part])
        own, rival = own + part.start, listed[places]
        own, rival = own[own != rival], rival[own != rival]
        figures = figure(own, rival)
        order = np.lexsort((figures, own))
        worst = order[np.diff(own[order], prepend=-1) > 0]
        found.figure[own[worst]], found.rival[own[worst]] = figures[worst], rival[worst]
    return found


def contenders(table: Ints, references: Mask, bounds: Floats) -> Mask:
    """Thin out a large table's references, since a million pairs would be slow.

    `bounds` go from each group's estimate to its widest bound, and a higher one is harder to compare with. A reference
    goes if two others match it in both of those, as one of the two may be the group that is compared.
    """
    kept, estimate, bound = references.copy(), bounds[:, 0], bounds[:, -1]
    for crowded in np.flatnonzero(np.bincount(table[references]) > _FEW_REFERENCES):
        rest = np.flatnonzero(references & (table == crowded))
        rest = rest[np.lexsort((-bound[rest], -estimate[rest]))]
        for _ in range(2):
            rest = rest[bound[rest] <= np.maximum.accumulate(np.append(-np.inf, bound[rest]))[:-1]]
        kept[rest] = False
    return kept


@dataclass(frozen=True, slots=True)
class Family:
    """The comparisons that share one risk."""

    size: int
    mutual: int
    """How many pairs of groups it holds both ways round."""

    @classmethod
    def of(cls, table: Ints, references: Mask, groups: Mask) -> "Family":
        each = np.bincount(table, references)[table] - references
        both = np.bincount(table, references & groups)
        return cls(int(each[groups].sum()), int((both * (both - 1)).sum()) // 2)


def step_down(table: Ints, references: Mask, fails: Callable[[Family], Mask]) -> tuple[Mask, Family]:
    """Holm's correction (1979): once a group has failed, its share of the risk goes to the others.

    Return the groups that fail, and the family of the last step. Passing needs no correction, for every comparison
    must pass: a false pass needs the one that is truly bad to pass by luck.
    """
    failed = np.zeros(len(table), dtype=bool)
    family = Family.of(table, references, ~failed)
    while (fresh := fails(family) & ~failed).any():
        failed |= fresh
        if not (rest := Family.of(table, references, ~failed)).size:
            break
        family = rest
    return failed, family
