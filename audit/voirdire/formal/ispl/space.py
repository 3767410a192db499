"""Variables as bits of binary decision diagrams. A diagram stands for a set: of states, of moves, of actions."""

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random
from typing import TypeAlias

from oxidd.bcdd import BCDDFunction, BCDDManager, BCDDSubstitution
from oxidd.util import BooleanOperator

from voirdire.formal.deadlines import Deadline
from voirdire.formal.ispl.model import Model, Value, Variable
from voirdire.formal.ispl.ordering import order_variables
from voirdire.limits import DIAGRAM_NODES

Set: TypeAlias = BCDDFunction
"""Beware that every diagram is truthy: ask `satisfiable()`."""
Valuation: TypeAlias = dict[Variable, Value]

AND = BooleanOperator.AND

_FIRST_COLLECTION = 2_000_000


class Space:
    """A variable's bits hold the position of its value, highest bit first. Bits are numbered from the top down."""

    def __init__(self, model: Model, deadline: Deadline, nodes: int = DIAGRAM_NODES.most) -> None:
        self.model, self.deadline = model, deadline
        self.variables, self.changing = model.variables, model.changing
        self.bits: dict[Variable, list[int]] = {}
        self.next_bits: dict[Variable, list[int]] = {variable: [] for variable in self.changing}
        """The bits of the next state. A variable that never changes has none."""
        used = 0
        for block in order_variables(model):
            self.bits.update({variable: [] for variable in block})
            for place in reversed(range(max(variable.width for variable in block))):
                for variable in block:
                    for table in (self.bits, self.next_bits):
                        if place < variable.width and variable in table:
                            table[variable].append(used)
                            used += 1
        # Clearing a large cache would take a small model longer than checking it.
        self.manager = BCDDManager(nodes, 1 << min(20, 12 + used // 8), 1)
        self.manager.add_vars(used)
        self.true, self.false = self.manager.true(), self.manager.false()
        self.state_bits = self.bits_of(self.variables)
        pairs = [pair for v in self.changing for pair in zip(self.bits[v], self.next_bits[v], strict=True)]
        self.to_next = self.renaming(pairs)
        self.to_present = self.renaming((after, before) for before, after in pairs)
        self._spare: list[tuple[int, int]] = []
        self._collect_at, self.most_nodes = min(_FIRST_COLLECTION, nodes // 2), nodes

    def tick(self) -> None:
        """Called between steps of every long loop: stop if time is up, and free the nodes that nothing uses."""
        self.deadline.check()
        if self.manager.approx_num_inner_nodes() > self._collect_at:
            self.collect()
            live = self.manager.num_inner_nodes()
            self._collect_at = min(max(self._collect_at, 3 * live), (live + self.most_nodes) // 2)

    def collect(self) -> None:
        """Free the nodes that nothing uses. oxidd ignores the request while it is collecting by itself."""
        for _ in range(2):
            collections = self.manager.gc_count()
            while not self.manager.gc() and self.manager.gc_count() == collections:
                time.sleep(0.001)
            if self.manager.num_inner_nodes() < self.most_nodes // 2:
                return

    def spare_bits(self, number: int) -> tuple[int, int]:
        """Return a pair of bits below all the model's, the same for the same number."""
        while len(self._spare) <= number:
            first, second = self.manager.add_vars(2)
            self._spare.append((first, second))
        return self._spare[number]

    def bits_of(self, variables: Iterable[Variable], *, after: bool = False) -> list[int]:
        table = self.next_bits if after else self.bits
        return sorted(bit for variable in variables for bit in table[variable])

    def renaming(self, pairs: Iterable[tuple[int, int]]) -> BCDDSubstitution:
        return BCDDSubstitution([(old, self.manager.var(new)) for old, new in pairs])

    def cube(self, bits: Iterable[int]) -> Set:
        """Return some bits in the form that quantifiers take."""
        return self._literals((bit, True) for bit in bits)

    def _literals(self, settings: Iterable[tuple[int, bool]]) -> Set:
        cube, manager = self.true, self.manager
        for bit, setting in sorted(settings, reverse=True):
            cube &= manager.var(bit) if setting else manager.not_var(bit)
        return cube

    def all_of(self, sets: Iterable[Set]) -> Set:
        """Intersect in pairs, so that few of the operations are on large diagrams."""
        layer = list(sets) or [self.true]
        while len(layer) > 1:
            layer = [a & b for a, b in zip(layer[::2], layer[1::2], strict=False)] + layer[len(layer) & ~1 :]
            if len(layer) > 4:
                self.tick()
        return layer[0]

    def any_of(self, sets: Iterable[Set]) -> Set:
        return ~self.all_of([~member for member in sets])

    def where(self, valuation: Mapping[Variable, Value], *, after: bool = False) -> Set:
        """Return the set in which these variables, or actions, have these values."""
        table = self.next_bits if after else self.bits
        return self._literals(
            (bit, bool(code >> place & 1))
            for variable, value in valuation.items()
            for code in [variable.values.index(value)]
            for place, bit in enumerate(reversed(table[variable]))
        )

    def in_range(self, variable: Variable, *, after: bool = False) -> Set:
        """Return the patterns of a variable's bits that stand for a value."""
        inside, last = self.true, len(variable.values) - 1
        for place, bit in enumerate(reversed((self.next_bits if after else self.bits)[variable])):
            clear = self.manager.not_var(bit)
            inside = clear | inside if last >> place & 1 else clear & inside
        return inside

    def count(self, states: Set) -> int:
        bits = self.manager.num_vars()
        return states.sat_count(bits) >> (bits - len(self.state_bits))

    def pick(self, members: Set, bits: Sequence[int], like: Set | None = None) -> Set:
        """Return one member of a set that is not empty, with all these bits fixed: as in `like`, where they can be."""
        like = self._literals((bit, False) for bit in bits) if like is None else like
        chosen, usual = members.pick_cube_dd_set(like).pick_cube(), like.pick_cube()
        assert chosen is not None
        assert usual is not None
        return self._literals((bit, bool(usual[bit] if chosen[bit] is None else chosen[bit])) for bit in bits)

    def read(self, members: Set, variables: Iterable[Variable]) -> Valuation:
        """Return the values in one member of a set."""
        settings = members.pick_cube()
        assert settings is not None
        valuation = {}
        for variable in variables:
            code = 0
            for bit in self.bits[variable]:
                code = 2 * code + bool(settings[bit])
            valuation[variable] = variable.values[code]
        return valuation

    def valuations(
        self, members: Set, variables: Sequence[Variable], random: Random | None = None
    ) -> Iterator[Valuation]:
        """Yield each valuation of some variables that a set holds, lazily: in the order of the values, or by chance."""
        bits = [bit for variable in variables for bit in self.bits[variable]]
        others = self.cube(set(range(self.manager.num_vars())) - set(bits))
        pending = [(members.exists(others), 0)]
        while pending:
            rest, fixed = pending.pop()
            if not rest.satisfiable():
                continue
            if fixed == len(bits):
                yield self.read(rest, variables)
                continue
            bit = self.manager.var(bits[fixed])
            halves = [(rest & bit, fixed + 1), (rest & ~bit, fixed + 1)]
            if random is not None:
                high, low = (half.sat_count(self.manager.num_vars()) for half, _ in halves)
                halves = halves[::-1] if random.randrange(high + low) < high else halves
            pending += halves
