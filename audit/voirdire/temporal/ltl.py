"""LTL on the fly: search the product of the space and the negated formula for an accepted run.

The search is depth first, merges strongly connected components as it meets them (Couvreur 1999), and expands a
state only when it gets there. A node of the product is a state's number and the automaton's duties.
"""

from collections.abc import Iterator
from functools import partial

from voirdire.temporal.formulae import Formula, negation
from voirdire.temporal.spaces import Answer, StateSpace, shortest_path
from voirdire.temporal.tableau import Tableau, Way

_Node = tuple[int, int]
_EVERYTHING, _CLOSED = -1, 0


def check_ltl(space: StateSpace, formula: Formula, *, explain: bool = True, grow: bool = True) -> Answer:
    """Judge a formula on every run. Without `grow`, states that were not yet expanded stay so."""
    product = _Product(space, Tableau(negation(formula), space.tick), grow)
    for start in space.initial:
        if (component := product.search(start)) is not None:
            run = space.run(*product.counterexample(start, component)) if explain else None
            return Answer(False, run, [space.states[start]])
    return Answer(None if product.cut_short else True)


class _Product:
    def __init__(self, space: StateSpace, tableau: Tableau, grow: bool) -> None:
        self._space, self._tableau, self._grow = space, tableau, grow
        self._tests = [space.test(meaning) for meaning in tableau.atoms]
        self._truths: dict[int, bytes] = {}
        self._order: dict[_Node, int] = {}
        self.cut_short = False

    def _ways(self, node: _Node) -> list[Way]:
        number, duties = node
        if (truths := self._truths.get(number)) is None:
            state = self._space.states[number]
            truths = self._truths[number] = bytes([test(state) for test in self._tests])
        return self._tableau.ways(duties, truths)

    def _is_done(self, node: _Node) -> bool:
        """Is the run accepted whatever follows? The easiest way comes first."""
        return self._ways(node)[:1] == [(0, 0)]

    def _edges(self, node: _Node) -> Iterator[tuple[_Node, int]]:
        self._space.tick()
        if ways := self._ways(node):
            targets = self._space.expand(node[0]) if self._grow else self._space.edges[node[0]]
            self.cut_short |= targets is None
            for duties, late in ways:
                for target in targets or ():
                    yield (target, duties), late

    def search(self, start: int) -> set[_Node] | None:
        """Return a component that is accepted, or an empty set if a finite run is enough, or None if no run is."""
        order, first = self._order, (start, self._tableau.start)
        if first in order:
            return None
        if self._is_done(first):
            return set()
        order[first] = len(order) + 1
        stack, unclosed = [(first, self._edges(first))], [first]
        # For each open component: its root, and what the edge into it and all the edges inside it put off.
        roots = [(order[first], _EVERYTHING, _EVERYTHING)]
        while stack:
            node, edges = stack[-1]
            for target, late in edges:
                position = order.get(target)
                if position is None:
                    if self._is_done(target):
                        return set()
                    position = order[target] = len(order) + 1
                    roots.append((position, late, _EVERYTHING))
                    unclosed.append(target)
                    stack.append((target, self._edges(target)))
                    break
                if position != _CLOSED:
                    while roots[-1][0] > position:
                        _, entering, inside = roots.pop()
                        late &= entering & inside
                    root, entering, inside = roots[-1]
                    roots[-1] = (root, entering, inside & late)
                    if not inside & late:
                        return {member for member in unclosed if order[member] >= root}
            else:
                stack.pop()
                if roots[-1][0] == order[node]:
                    roots.pop()
                    while order[node] != _CLOSED:
                        order[unclosed.pop()] = _CLOSED
        return None

    def counterexample(self, start: int, component: set[_Node]) -> tuple[list[int], int | None]:
        self._grow = False
        path = shortest_path(
            [(start, self._tableau.start)],
            lambda node: (target for target, _ in self._edges(node)),
            lambda node: node in component or self._is_done(node),
        )
        if path[-1] not in component:
            return [number for number, _ in path], None

        def inside(node: _Node) -> list[_Node]:
            return [target for target, _ in self._edges(node) if target in component]

        def gains(owed: int, node: _Node) -> list[tuple[_Node, int]]:
            return [(target, late) for target, late in self._edges(node) if target in component and owed & ~late]

        loop, owed = len(path) - 1, _EVERYTHING
        while owed:
            path += shortest_path([path[-1]], inside, partial(gains, owed))[1:]
            target, late = gains(owed, path[-1])[0]
            path.append(target)
            owed &= late
        path += shortest_path([path[-1]], inside, path[loop].__eq__)[1:]
        return [number for number, _ in path], loop
