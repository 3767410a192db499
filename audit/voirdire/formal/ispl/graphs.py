"""Fixpoints and paths, over the states of a system or of its product with a tableau."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import tee
from typing import Protocol

from voirdire.formal.ispl.space import Set, Space
from voirdire.formal.ispl.system import System


class Graph(Protocol):
    @property
    def space(self) -> Space: ...

    @property
    def bits(self) -> Sequence[int]:
        """The bits that make up a node."""

    def after(self, nodes: Set) -> Set: ...

    def before(self, nodes: Set, among: Set | None = None) -> Set:
        """Return the reachable nodes with an edge into `nodes`; with `among`, only those of that small set."""


@dataclass(frozen=True, slots=True)
class StateGraph:
    system: System
    resting: Set
    """Dead ends that are taken to stay as they are for ever."""

    @property
    def space(self) -> Space:
        return self.system.space

    @property
    def bits(self) -> Sequence[int]:
        return self.space.state_bits

    def after(self, nodes: Set) -> Set:
        return self.system.stepping_relation.after(nodes) | (nodes & self.resting)

    def before(self, nodes: Set, among: Set | None = None) -> Set:
        if among is None:
            return self.system.reachable_relation.before(nodes) | (nodes & self.resting)
        return self.system.stepping_relation.before(nodes, among) | (nodes & self.resting & among)


def until(graph: Graph, through: Set, goal: Set) -> Set:
    """E(through U goal)."""
    found = fresh = goal
    while fresh.satisfiable() and (missing := through & ~found).satisfiable():
        fresh = graph.before(fresh) & missing
        found |= fresh
    return found


def for_ever(graph: Graph, within: Set, fairness: Sequence[Set]) -> Set:
    """EG within, on a path that meets each set of `fairness` again and again."""
    return recurring(graph.before, lambda through, goal: until(graph, through, goal), within, fairness)


def recurring(
    step: Callable[[Set], Set], reach: Callable[[Set, Set], Set], within: Set, fairness: Sequence[Set]
) -> Set:
    """The greatest Z inside `within` with Z = step(reach(Z, Z and f)) for each f (Emerson and Lei, 1986)."""
    while True:
        # Nodes that run out of steps go first, since that costs no inner fixpoint.
        while (narrowed := within & step(within)) != within:
            within = narrowed
        for condition in fairness:
            narrowed = reach(narrowed, narrowed & condition)
        if narrowed == within:
            return within
        within = narrowed


def rings(graph: Graph, sources: Set, through: Set) -> Iterator[Set]:
    """Yield the nodes at each distance from `sources`, going on only from those in `through`."""
    seen = ring = sources
    while ring.satisfiable():
        yield ring
        ring = graph.after(ring & through) & ~seen
        seen |= ring


def shortest_path(graph: Graph, outwards: Iterable[Set], through: Set, goal: Set) -> list[Set]:
    """Return a path from the first of some rings to the goal, or [] if no ring meets it."""
    passed: list[Set] = []
    for ring in outwards:
        if (met := ring & goal).satisfiable():
            path = [graph.space.pick(met, graph.bits)]
            for earlier in reversed(passed):
                path.append(graph.space.pick(graph.before(path[-1], earlier) & through, graph.bits, path[-1]))
            return path[::-1]
        passed.append(ring)
    return []


def lasso(graph: Graph, sources: Set, core: Set, fairness: Sequence[Set]) -> tuple[list[Set], int]:
    """Return a fair path inside `core`, a result of `for_ever`, and the position of the node that it ends in again.

    After Clarke, Grumberg, McMillan and Zhao (1995): try to close a loop, and where that fails, move further on.
    """
    space = graph.space

    def outwards(nodes: Set) -> Iterator[Set]:
        return (inside for ring in rings(graph, nodes & core, core) if (inside := ring & core).satisfiable())

    loop = [space.pick(sources & core, graph.bits)]
    while True:
        for condition in fairness:
            if not any((node & condition).satisfiable() for node in loop):
                loop += shortest_path(graph, outwards(loop[-1]), core, condition)[1:]
        searched, again = tee(outwards(graph.after(loop[-1])))
        if closing := shortest_path(graph, searched, core, loop[0]):
            loop += closing[:-1]
            break
        *_, farthest = again
        loop = [space.pick(farthest, graph.bits, loop[-1])]
    stem = shortest_path(graph, outwards(sources), core, space.any_of(loop))
    entry = loop.index(stem[-1])
    return stem + loop[entry + 1 :] + loop[: entry + 1], len(stem) - 1
