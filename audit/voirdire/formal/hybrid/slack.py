"""Which way each variable can matter, so that a search need not tell apart values that cannot.

If, until it is next written, every constraint that reads x prefers it high, then a state does all that it would do
with a lower x. Adding those weaker states reaches no new target, and makes many regions one. A variable that
nothing reads is left free.
"""

from collections.abc import Iterable

from voirdire.formal.hybrid.linear import PRIME, Constraint, constraints_in, primed_in
from voirdire.formal.hybrid.network import Automaton

Need = tuple[str, int]
"""A variable, with 1 if a higher value may help, or -1 if a lower one may."""


def needs_of(constraints: Iterable[Constraint]) -> set[Need]:
    return {
        (name, sign)
        for each in constraints
        for name, factor in each.terms
        for sign in (1, -1)
        if not name.endswith(PRIME) and (each.relation == "==" or sign * factor > 0)
    }


def needs_by_location(automaton: Automaton) -> list[set[Need]]:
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
