"""E over a formula of paths, by the tableau of Clarke, Grumberg and Hamaguchi, "Another look at LTL model checking".

Each X, F, G and U gets a bit that promises something of the next state. A path of the product that keeps every
promise, and puts off no eventuality for ever, is a path of the system on which the bits tell the truth.
"""

from collections.abc import Callable, Sequence

from voirdire.formal.ispl.formulae import CONNECTIVES, Formula
from voirdire.formal.ispl.graphs import Graph, for_ever
from voirdire.formal.ispl.lazy import lazy
from voirdire.formal.ispl.space import AND, Set, Space


def connect(space: Space, operator: str, operands: Sequence[Set]) -> Set:
    if operator in ("and", "or"):
        return space.all_of(operands) if operator == "and" else space.any_of(operands)
    return ~operands[0] if operator == "!" else operands[0].imp(operands[1])


class Product:
    def __init__(
        self, graph: Graph, formula: Formula, states: Callable[[Formula], Set], within: Set, fairness: Sequence[Set]
    ) -> None:
        self.space = space = graph.space
        self.fairness = list(fairness)
        self._graph, self._states, self._within = graph, states, within
        self._known: dict[Formula, Set] = {}
        self._promises: list[tuple[tuple[int, int], Set]] = []
        self.start = within & self._truth(formula)
        pairs = [pair for pair, _ in self._promises]
        self.bits = [*graph.bits, *(bit for bit, _ in pairs)]
        self.own_bits, self._copies = space.cube(bit for bit, _ in pairs), space.cube(copy for _, copy in pairs)
        self._to_copies, self._from_copies = space.renaming(pairs), space.renaming((b, a) for a, b in pairs)
        # The bits are those of the node before; the state and the copies are those of the node after.
        self._kept = within & space.all_of(
            space.manager.var(bit).equiv(promised.substitute(self._to_copies)) for (bit, _), promised in self._promises
        )

    def _truth(self, formula: Formula) -> Set:
        if not formula.of_paths:
            return self._states(formula)
        if formula not in self._known:
            operands = [self._truth(operand) for operand in formula.operands]
            if formula.operator in CONNECTIVES:
                self._known[formula] = connect(self.space, formula.operator, operands)
            else:
                self._known[formula] = self._temporal(formula.operator, operands)
        return self._known[formula]

    def _temporal(self, operator: str, operands: list[Set]) -> Set:
        if operator == "G":
            return ~self._temporal("F", [~operands[0]])
        pair = self.space.spare_bits(len(self._promises))
        promise, goal = self.space.manager.var(pair[0]), operands[-1]
        if operator == "X":
            self._promises.append((pair, goal))
            return promise
        truth = goal | (promise & operands[0] if operator == "U" else promise)
        self._promises.append((pair, truth))
        self.fairness.append(truth.imp(goal))
        return truth

    def after(self, nodes: Set) -> Set:
        return self._graph.after(nodes).apply_exists(AND, self._kept, self.own_bits).substitute(self._from_copies)

    def before(self, nodes: Set, among: Set | None = None) -> Set:
        return self._graph.before(nodes.substitute(self._to_copies).apply_exists(AND, self._kept, self._copies), among)

    @lazy
    def core(self) -> Set:
        """The nodes where a fair path starts."""
        return for_ever(self, self._within, self.fairness)

    @property
    def satisfying(self) -> Set:
        """The states where some fair path satisfies the formula."""
        return self.start.apply_exists(AND, self.core, self.own_bits)
