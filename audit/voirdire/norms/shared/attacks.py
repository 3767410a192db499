"""The paper's attack relation: two arguments attack each other when their inputs are similar and their answers not."""

from collections.abc import Iterator
from functools import cached_property, reduce

import numpy as np

from voirdire.arrays import Ints, where
from voirdire.dialogue.graph import AttackGraph, ListedGraph, SimilarityGraph, collect
from voirdire.dialogue.similarity import Space, build_space, pairs_by_seam
from voirdire.norms.shared.topics import Topics


class SimilarTopics(Topics):
    @cached_property
    def space(self) -> Space:
        heard = reduce(np.logical_or, map(self.members, self.chosen), self._members.possible)
        indices = where(heard & (self._descriptions.codes >= 0))
        return build_space(self._norm.similarity, self._facts.clear, indices, self._norm.place)

    def graph_of(self, supports: Ints, labels: Ints) -> AttackGraph:
        seams, names, semantics = self._method.seams, self._descriptions.names, self._norm.spec.semantics
        if seams.similarity is None and seams.attacks is None:
            return SimilarityGraph(
                supports, labels, len(names), semantics, self.space, count_all=self._method.count_all
            )
        attacks = seams.attacks or (lambda attacker, target: attacker != target)
        clash = np.array([[bool(attacks(a, b)) for b in names] for a in names])
        pairs = ((i[kept], j[kept]) for i, j in self.similar_pairs(supports) for kept in [clash[labels[i], labels[j]]])
        return ListedGraph(supports, labels, len(names), semantics, collect(len(supports), pairs))

    def similar_pairs(self, supports: Ints) -> Iterator[tuple[Ints, Ints]]:
        """Yield the ordered pairs of different positions in `supports` whose inputs are similar."""
        if self._method.seams.similarity is not None:
            yield from pairs_by_seam(self._method.seams.similarity, self._facts.clear, supports)
            return
        placed = np.flatnonzero(self.space.point_of[supports] >= 0)
        points = self.space.point_of[supports[placed]]
        for i, j in self.space.neighbours.pairs(points, points):
            yield placed[i[i != j]], placed[j[i != j]]
