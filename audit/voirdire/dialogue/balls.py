"""Neighbours by numbers: `within`, and the cosine of several columns."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from voirdire.arrays import Floats, Ints, Mask, batches, draws, sort_order
from voirdire.dialogue.neighbours import PAIRS_AT_ONCE, Neighbours, Pairs, Tally

_STEP = 1_024
"""The points whose neighbours are counted or listed at a time."""
_SAMPLE = 4_096
_TRIAL = 256
_TURNED = 1_000
_FEW = 4
"""Where a point has fewer neighbours than this on average, all pairs are found once and kept."""


@dataclass(frozen=True, eq=False)
class Balls(Neighbours):
    """Points at a distance of at most 1, in the given Minkowski norm."""

    coordinates: Floats
    norm: float

    def near(self, p: Ints, q: Ints) -> Mask:
        return np.asarray(np.linalg.norm(self.coordinates[p] - self.coordinates[q], self.norm, axis=1) <= 1)

    @cached_property
    def _places(self) -> Ints:
        """Each point's place on a Z-order curve. Points that are asked about in that order keep to one part of a
        tree, which then stays in the processor's cache."""
        columns = self.coordinates.T[:12]
        bits, places = min(24 // len(columns), 10), np.zeros(len(self.coordinates), dtype=np.int64)
        spread = sum((np.arange(2**bits) >> bit & 1) << bit * len(columns) for bit in range(bits))
        for axis, values in enumerate(columns):
            halves = values / 2 - values.min() / 2
            places |= np.take(spread, (halves / max(halves.max(), 1) * (2**bits - 1)).astype(np.int64)) << axis
        return places

    def _order(self, points: Ints) -> Ints:
        return sort_order(self._places[points])

    def _tree(self, points: Ints) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.coordinates.take(points, axis=0), 16, balanced_tree=False)

    @cached_property
    def _listed(self) -> tuple[Ints, Ints] | None:
        """Each pair of different points, once, if a sample shows that they are few."""
        every = np.arange(len(self.coordinates))
        share = min(8 / np.sqrt(len(every) + 1), 1)
        sample = self._tree(every[draws(every, 0, 0) < share])
        if sample.count_neighbors(sample, 1, p=self.norm) - sample.n >= _FEW * len(every) * share**2:
            return None
        order = self._order(every)
        found = self._tree(order).query_pairs(1, p=self.norm, output_type="ndarray")
        return order[found[:, 0]], order[found[:, 1]]

    def _weigh_listed(self, a: Ints, b: Ints, weights: Ints, *, apart: bool = False) -> Ints:
        """Weigh each point's neighbours among `b`."""
        assert self._listed is not None
        (p, q), size = self._listed, len(self.coordinates)
        held = np.bincount(b, weights, size)
        around = np.bincount(p, held[q], size) + np.bincount(q, held[p], size) + (0 if apart else held)
        return np.asarray(around[a], dtype=np.int64)

    def pairs(self, a: Ints, b: Ints) -> Pairs:
        if not len(a) or not len(b):
            return
        if len(a) == 1:
            # For one point, as when a witness is sought, a scan is quicker than building a tree.
            for start in range(0, len(b), 16 * _STEP):
                near = np.flatnonzero(self.near(b[start : start + 16 * _STEP], a))
                yield np.zeros_like(near), near + start
            return
        a_order, b_order = self._order(a), self._order(b)
        tree = self._tree(b[b_order])
        for step in np.split(a_order, range(_STEP, len(a), _STEP)):
            lengths = tree.query_ball_point(self.coordinates[a[step]], 1, p=self.norm, return_length=True)
            for run in batches(lengths, PAIRS_AT_ONCE):
                found = self._tree(a[step[run]]).sparse_distance_matrix(tree, 1, p=self.norm, output_type="ndarray")
                yield step[run][found["i"]], b_order[found["j"]]

    def reached(self, a: Ints, b: Ints, *, apart: bool = False) -> Mask:
        if not len(a) or not len(b):
            return np.zeros(len(a), dtype=bool)
        if self.coordinates.shape[1] == 1:
            return self._on_a_line(a, b, np.ones(len(b), dtype=np.int64)) > (np.isin(a, b) if apart else 0)
        if self._listed is not None:
            return self._weigh_listed(a, b, np.ones(len(b), dtype=np.int64), apart=apart) > 0
        return self._facing(a, b).partners(a, b, apart=apart) >= 0

    def _facing(self, a: Ints, b: Ints) -> "Balls":
        """Turn a round space so that one axis leads from `a` to `b`. A tree's boxes then fit the border between."""
        if self.norm != 2 or len(b) < _SAMPLE:
            return self
        # Large coordinates stay as they are, since they would lend their rounding errors to the rest.
        small = np.abs(self.coordinates).max(axis=0) < _TURNED
        way = (self.coordinates[b].mean(axis=0) - self.coordinates[a].mean(axis=0)) * small
        if not (length := np.linalg.norm(way)):
            return self
        axis = np.abs(way).argmax()
        way[axis] += np.copysign(length, way[axis])
        # Householder's reflection, which keeps every distance.
        return Balls(self.coordinates - np.outer(self.coordinates @ way, 2 * way / (way @ way)), 2)

    def partners(self, a: Ints, b: Ints, *, apart: bool = False) -> Ints:
        """Return for each of `a` a similar point of `b`, or -1."""
        found = np.full(len(a), -1)
        if not len(a) or not len(b):
            return found
        left, b, size = self._order(a), b[self._order(b)], _SAMPLE
        # Any neighbour will do. Where points are dense a sample holds one, and a larger table costs no more a row.
        while len(left):
            stride = max(len(b) // size, 1)
            sample, size = b[::stride], 8 * size
            tree, trial = self._tree(sample), a[left[:: len(left) // _TRIAL + 1]]
            # The first leaf that is searched often holds one too. Only the last search must miss nothing.
            for slack in (4, 0):
                if (stride, slack) == (1, 0) or np.mean(self._search(tree, sample, trial, slack, apart) >= 0) > 0.5:
                    found[left] = self._search(tree, sample, a[left], slack, apart)
                    left = left[found[left] < 0]
                    if not len(left) or (stride, slack) == (1, 0):
                        return found
                    trial = a[left[:: len(left) // _TRIAL + 1]]
        return found

    def _search(self, tree: Any, held: Ints, points: Ints, slack: float, apart: bool) -> Ints:
        asked = self.coordinates.take(points, axis=0)
        distances, at = tree.query(asked, [1, 2][: 1 + apart], slack, self.norm, distance_upper_bound=1.001)
        found = np.where(distances <= 1, held.take(at, mode="clip"), -1)
        return np.where(found[:, 0] == points, found[:, -1], found[:, 0])

    def tally(self, a: Ints, a_weights: Ints, b: Ints, b_weights: Ints) -> Tally:
        if self.coordinates.shape[1] == 1:
            yield int(np.dot(a_weights, self._on_a_line(a, b, b_weights))), 0
            return
        if self._listed is not None:
            yield int(np.dot(a_weights, self._weigh_listed(a, b, b_weights))), 0
            return
        order = self._order(b)
        tree, theirs = self._tree(b[order]), b_weights[order].astype(float)
        plain = a_weights.max() == b_weights.max() == 1
        for step in np.split(self._order(a), range(_STEP, len(a), _STEP)):
            # Two trees count whole boxes of pairs at once.
            own, weights = self._tree(a[step]), (a_weights[step].astype(float), theirs)
            pairs = int(own.count_neighbors(tree, 1, p=self.norm))
            yield pairs if plain else round(float(own.count_neighbors(tree, 1, p=self.norm, weights=weights))), pairs

    def _on_a_line(self, a: Ints, b: Ints, weights: Ints) -> Ints:
        """Weigh each point's neighbours, which on a line are a run of the sorted points."""
        order = np.argsort(self.coordinates[b, 0], kind="stable")
        line, running = self.coordinates[b[order], 0], np.concatenate([[0], np.cumsum(weights[order])])
        own = self.coordinates[a, 0]
        return np.asarray(running[np.searchsorted(line, own + 1, "right")] - running[np.searchsorted(line, own - 1)])


@dataclass(frozen=True, eq=False)
class Cylinders(Neighbours):
    """Points that are near in both of two spaces."""

    ball: Balls
    box: Balls

    @cached_property
    def _hull(self) -> Balls:
        """The smallest box around both. It is searched, and what it holds is then tested."""
        return Balls(np.column_stack([self.box.coordinates, self.ball.coordinates]), np.inf)

    def pairs(self, a: Ints, b: Ints) -> Pairs:
        for i, j in self._hull.pairs(a, b):
            kept = self.ball.near(a[i], b[j])
            yield i[kept], j[kept]

    def reached(self, a: Ints, b: Ints, *, apart: bool = False) -> Mask:
        found, left, size = np.zeros(len(a), dtype=bool), np.arange(len(a)), _SAMPLE
        # A partner in the hull most often passes. If not, another sample offers another.
        while len(left):
            stride = max(len(b) // size, 1)
            partners, size = self._hull.partners(a[left], b[::stride], apart=apart), 8 * size
            found[left] = (partners >= 0) & self.ball.near(a[left], partners)
            left = left[~found[left] & ((partners >= 0) | (stride > 1))]
            if stride == 1:
                break
        left = left[self.ball.partners(a[left], b, apart=apart) >= 0]
        for i, j in self.pairs(a[left], b):
            found[left[i[a[left[i]] != b[j]] if apart else i]] = True
        return found

    def tally(self, a: Ints, a_weights: Ints, b: Ints, b_weights: Ints) -> Tally:
        for i, j in self._hull.pairs(a, b):
            kept = self.ball.near(a[i], b[j])
            yield int(np.dot(a_weights[i[kept]], b_weights[j[kept]])), len(i)
