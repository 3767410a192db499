"""Find which points are similar, without ever holding all the pairs.

A point stands for all the inputs that a similarity cannot tell apart. Every point is similar to itself.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from voirdire.arrays import Ints, Mask, batches, ranges, sort_order

Pairs = Iterator[tuple[Ints, Ints]]
Tally = Iterator[tuple[int, int]]

PAIRS_AT_ONCE = 250_000


class Neighbours(ABC):
    transitive = False

    @abstractmethod
    def pairs(self, a: Ints, b: Ints) -> Pairs:
        """Yield, in batches, each pair of positions (i, j) where the points a[i] and b[j] are similar."""

    @abstractmethod
    def reached(self, a: Ints, b: Ints, *, apart: bool = False) -> Mask:
        """Return which of `a` are similar to some of `b`. This is exact, and does not go through every pair.

        With `apart`, the points of `b` are distinct, and none counts as its own neighbour.
        """

    @abstractmethod
    def tally(self, a: Ints, a_weights: Ints, b: Ints, b_weights: Ints) -> Tally:
        """Count the similar pairs in steps: yield each step's weighted number, and how many pairs it went through.

        The steps depend on the points alone, so that whoever stops after the same effort has the same sum.
        """


def equal_pairs(a: Ints, b: Ints) -> Pairs:
    order = sort_order(b)
    rising = b[order]
    starts = np.searchsorted(rising, a, "left")
    lengths = np.searchsorted(rising, a, "right") - starts
    for run in batches(lengths, PAIRS_AT_ONCE):
        i, j = ranges(starts[run], lengths[run])
        yield i + run.start, order[j]


@dataclass(frozen=True, eq=False)
class Classes(Neighbours):
    """An equivalence: each point is a class, similar to no other."""

    count: int
    transitive = True

    def pairs(self, a: Ints, b: Ints) -> Pairs:
        return equal_pairs(a, b)

    def reached(self, a: Ints, b: Ints, *, apart: bool = False) -> Mask:
        held = np.zeros(self.count, dtype=bool)
        held[b] = not apart
        return held[a]

    def tally(self, a: Ints, a_weights: Ints, b: Ints, b_weights: Ints) -> Tally:
        yield int(np.dot(a_weights, np.bincount(b, weights=b_weights, minlength=self.count).astype(np.int64)[a])), 0
