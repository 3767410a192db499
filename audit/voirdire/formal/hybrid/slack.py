"""Which way each variable can matter, so that a search need not tell apart values that cannot.

If, until it is next written, every constraint that reads x prefers it high, then a state does all that it would do
with a lower x. Adding those weaker states reaches no new target, and makes many regions one. A variable that
nothing reads is left free.
"""

from collections.abc import Iterable
from functools import cache

from voirdire.formal.hybrid.cones import Vector, unit
from voirdire.formal.hybrid.dynamics import Dynamics
from voirdire.formal.hybrid.linear import PRIME, Constraint, constraints_in, primed_in
from voirdire.formal.hybrid.network import Automaton, Where
from voirdire.formal.hybrid.polyhedra import Frame

Need = tuple[str, int]
"""A variable, with 1 if a higher value may help, or -1 if a lower one may."""


class Slack:
    def __init__(self, dynamics: Dynamics, wanted: set[Need], *, one_sided: bool) -> None:
        """`wanted` is what the question reads. Without `one_sided`, a variable is either exact or free."""
        self.dynamics, self.wanted, self.one_sided = dynamics, wanted, one_sided
        self._needs = [_needs_by_location(automaton) for automaton in dynamics.network.automata]
        self._directions = cache(self._find_directions)

    def loosen(self, frame: Frame, where: Where) -> Frame:
        """Add the weaker states. They may break the invariant, but a real state does whatever they do."""
        rays, lines = self._directions(where)
        return frame._replace(rays=rays + frame.rays, lines=lines + frame.lines)

    def _find_directions(self, where: Where) -> tuple[list[Vector], list[Vector]]:
        needs = self.wanted.union(*(each[index] for each, index in zip(self._needs, where, strict=True)))
        rays, lines = [], []
        for name, column in self.dynamics.columns.items():
            high, low = (name, 1) in needs, (name, -1) in needs
            if not high and not low:
                lines.append(unit(self.dynamics.size, column))
            elif high != low and self.one_sided:
                rays.append(unit(self.dynamics.size, column, -1 if high else 1))
        return rays, lines


def needs_of(constraints: Iterable[Constraint]) -> set[Need]:
    return {
        (name, sign)
        for each in constraints
        for name, factor in each.terms
        for sign in (1, -1)
        if not name.endswith(PRIME) and (each.relation == "==" or sign * factor > 0)
    }


def _needs_by_location(automaton: Automaton) -> list[set[Need]]:
    needs = [needs_of(location.invariant) for location in automaton.locations]
    entering: dict[int, list[tuple[int, frozenset[str]]]] = {}
    for edge in automaton.edges:
        needs[edge.source] |= needs_of([*constraints_in(edge.guard), *edge.reset])
        entering.setdefault(edge.target, []).append((edge.source, primed_in(edge.reset)))
    pending = set(entering)
    while pending:
        target = pending.pop()
        for source, written in entering.get(target, ()):
            if new := {need for need in needs[target] if need[0] not in written} - needs[source]:
                needs[source] |= new
                pending.add(source)
    return needs
