"""Find which points are similar, without ever holding all the pairs.

A point stands for all the inputs that a similarity cannot tell apart. Every point is similar to itself.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from voirdire.arrays import Floats, Ints, Mask, batches, combine, ranges

Pairs = Iterator[tuple[Ints, Ints]]

_PAIRS_AT_ONCE = 2_000_000


class Neighbours(ABC):
    transitive = False

    @abstractmethod
    def pairs(self, a: Ints, b: Ints) -> Pairs:
        """Yield, in batches, each pair of positions (i, j) where the points a[i] and b[j] are similar."""

    def meet(self, a: Ints, a_weights: Ints, b: Ints, b_weights: Ints) -> tuple[Mask, int]:
        """Return which of `a` are similar to some of `b`, and the weighted number of similar pairs."""
        reached, total = np.zeros(len(a), dtype=bool), 0
        for i, j in self.pairs(a, b):
            reached[i] = True
            total += int(np.dot(a_weights[i], b_weights[j]))
        return reached, total

    def accompanied(self, points: Ints) -> Mask:
        """Return which of some distinct points are similar to another of them."""
        found = np.zeros(len(points), dtype=bool)
        for i, j in self.pairs(points, points):
            found[i[i != j]] = True
        return found


def equal_pairs(a: Ints, b: Ints) -> Pairs:
    order = np.argsort(b, kind="stable")
    starts = np.searchsorted(b[order], a, "left")
    lengths = np.searchsorted(b[order], a, "right") - starts
    for run in batches(lengths, _PAIRS_AT_ONCE):
        i, j = ranges(starts[run], lengths[run])
        yield i + run.start, order[j]


@dataclass(frozen=True, eq=False)
class Classes(Neighbours):
    """An equivalence: each point is a class, similar to no other."""

    count: int
    transitive = True

    def pairs(self, a: Ints, b: Ints) -> Pairs:
        return equal_pairs(a, b)

    def meet(self, a: Ints, a_weights: Ints, b: Ints, b_weights: Ints) -> tuple[Mask, int]:
        sizes = np.bincount(b, weights=b_weights, minlength=self.count).astype(np.int64)[a]
        return sizes > 0, int(np.dot(a_weights, sizes))

    def accompanied(self, points: Ints) -> Mask:
        return np.zeros(len(points), dtype=bool)


@dataclass(frozen=True, eq=False)
class Balls(Neighbours):
    """Points at a distance of at most 1, in the given Minkowski norm."""

    coordinates: Floats
    norm: float

    def _tree(self, points: Ints) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.coordinates[points], balanced_tree=False)

    def pairs(self, a: Ints, b: Ints) -> Pairs:
        if not len(a) or not len(b):
            return
        if len(a) == 1:
            # For one point, as when a witness is sought, a scan is quicker than building a tree.
            near = np.flatnonzero(np.linalg.norm(self.coordinates[b] - self.coordinates[a], self.norm, axis=1) <= 1)
            yield np.zeros_like(near), near
            return
        tree = self._tree(b)
        for run in batches(
            tree.query_ball_point(self.coordinates[a], 1, p=self.norm, return_length=True), _PAIRS_AT_ONCE
        ):
            found = self._tree(a[run]).sparse_distance_matrix(tree, 1, p=self.norm, output_type="ndarray")
            yield found["i"] + run.start, found["j"]

    def meet(self, a: Ints, a_weights: Ints, b: Ints, b_weights: Ints) -> tuple[Mask, int]:
        if not len(a) or not len(b):
            return np.zeros(len(a), dtype=bool), 0
        if self.coordinates.shape[1] == 1:
            # On a line, a point's neighbours are a run of the sorted points.
            order = np.argsort(self.coordinates[b, 0], kind="stable")
            line, running = self.coordinates[b[order], 0], np.concatenate([[0], np.cumsum(b_weights[order])])
            own = self.coordinates[a, 0]
            sizes = running[np.searchsorted(line, own + 1, "right")] - running[np.searchsorted(line, own - 1, "left")]
            return sizes > 0, int(np.dot(a_weights, sizes))
        tree = self._tree(b)
        reached = tree.query(self.coordinates[a], p=self.norm, distance_upper_bound=1.001)[0] <= 1
        if not reached.any():
            return reached, 0
        # Two trees count whole boxes of pairs at a step.
        weights = (a_weights[reached].astype(float), b_weights.astype(float))
        return reached, round(float(self._tree(a[reached]).count_neighbors(tree, 1, p=self.norm, weights=weights)))

    def accompanied(self, points: Ints) -> Mask:
        if len(points) and self.coordinates.shape[1] > 1:
            # The nearest point is the point itself.
            second = self._tree(points).query(self.coordinates[points], [2], p=self.norm, distance_upper_bound=1.001)
            return np.asarray(second[0][:, 0] <= 1)
        order = np.argsort(line := self.coordinates[points, 0])
        close = np.diff(line[order], prepend=-np.inf, append=np.inf) <= 1
        return np.asarray((close[:-1] | close[1:])[np.argsort(order)])


@dataclass(frozen=True, eq=False)
class Overlaps(Neighbours):
    """Points of one block whose sets have a cosine of at least `threshold`."""

    block: Ints
    set_of: Ints
    sets: Any
    """A sparse matrix with a row of ones for each distinct set."""
    threshold: float

    def pairs(self, a: Ints, b: Ints) -> Pairs:
        if len(a) > len(b):
            return ((i, j) for j, i in self.pairs(b, a))
        # Where many blocks hold the same sets, as when every user is asked about the same films, compare the
        # sets once for all of them.
        shared = self.sets.shape[0] ** 2 * 4 < np.square(np.bincount(self.block).astype(float)).sum()
        return self._through_sets(a, b) if shared and self._similar_sets is not None else self._by_block(a, b)

    @cached_property
    def _similar_sets(self) -> tuple[Ints, Ints] | None:
        """Each set's similar sets, as offsets into one array. None if they are too many to keep."""
        counts, found = np.zeros(self.sets.shape[0] + 1, dtype=np.int64), []
        for i, j in self._cosine_pairs(self.sets, self.sets):
            counts += np.bincount(i + 1, minlength=len(counts))
            found.append(j)
            if counts.sum() > 10 * _PAIRS_AT_ONCE:
                return None
        return np.cumsum(counts), np.concatenate(found)

    def _through_sets(self, a: Ints, b: Ints) -> Pairs:
        assert self._similar_sets is not None
        (offsets, similar), width = self._similar_sets, self.sets.shape[0]
        keys = self.block[b] * width + self.set_of[b]
        held = np.zeros(width, dtype=bool)
        held[self.set_of[b]] = True
        starts, lengths = offsets[self.set_of[a]], np.diff(offsets)[self.set_of[a]]
        for run in batches(lengths, _PAIRS_AT_ONCE):
            owners, at = ranges(starts[run], lengths[run])
            others = similar[at]
            owners, others = owners[held[others]] + run.start, others[held[others]]
            for i, j in equal_pairs(self.block[a[owners]] * width + others, keys):
                yield owners[i], j

    def _by_block(self, a: Ints, b: Ints) -> Pairs:
        from scipy.sparse import csr_array

        # A column for each (block, element), so that sets in different blocks share nothing.
        points = np.concatenate([a, b])
        rows = self.sets[self.set_of[points]]
        columns, first = combine([np.repeat(self.block[points], np.diff(rows.indptr)), rows.indices], rows.nnz)
        rows = csr_array((rows.data, columns, rows.indptr), shape=(len(points), len(first)))
        return self._cosine_pairs(rows[: len(a)], rows[len(a) :])

    def _cosine_pairs(self, a: Any, b: Any) -> Pairs:
        a_sizes, b_sizes, transposed = np.diff(a.indptr).astype(float), np.diff(b.indptr), b.T.tocsr()
        for run in batches(a @ np.diff(transposed.indptr).astype(np.int64), _PAIRS_AT_ONCE):
            common = (a[run] @ transposed).tocoo()
            i, j = common.row.astype(np.int64) + run.start, common.col.astype(np.int64)
            kept = common.data >= self.threshold * np.sqrt(a_sizes[i] * b_sizes[j])
            yield i[kept], j[kept]


@dataclass(frozen=True, eq=False)
class Filtered(Neighbours):
    """The pairs of `base` that also pass a test of two arrays of points."""

    base: Neighbours
    test: Callable[[Ints, Ints], Mask]

    def pairs(self, a: Ints, b: Ints) -> Pairs:
        for i, j in self.base.pairs(a, b):
            kept = self.test(a[i], b[j])
            yield i[kept], j[kept]
