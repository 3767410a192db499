"""Prove that a quantity has no upper bound, by a cycle that can be run for ever and raises it each time.

Each lap repeats the one before with every state shifted by a fixed drift. That is a run as long as the drift works
against no constraint that the lap relies on.
"""

from collections.abc import Iterable, Sequence
from itertools import combinations

from voirdire.formal.deadlines import Deadline
from voirdire.formal.hybrid.encoding import Encoding, both, declare, either
from voirdire.formal.hybrid.linear import All, Condition, Constraint, Some, Sum, constraint, primed_in, settle
from voirdire.formal.hybrid.network import Move, Network, Where
from voirdire.formal.hybrid.runs import path_formulas

_LAST_MOVES = 40
_EFFORT = 3_000_000


def pumps(
    network: Network, start: Where, moves: Sequence[Move], quantity: Sum, among: Condition, deadline: Deadline
) -> bool:
    """Return whether repeating some stretch of a path raises the quantity, at the path's end, without bound."""
    from voirdire.formal.hybrid.solving import Solver

    encoding, places, last = Encoding(network), [start, *(move.target for move in moves)], len(moves)
    symbols, formulas = path_formulas(encoding, start, moves, among)
    steps = range(max(0, last - _LAST_MOVES), last + 1)

    def lasting(condition: Condition, step: int) -> str:
        if isinstance(condition, All | Some):
            return (both if isinstance(condition, All) else either)(lasting(part, step) for part in condition.parts)
        assert isinstance(condition, Constraint)
        return both([encoding.constraints([condition], f"b{step}"), drift([condition], step)])

    def drift(constraints: Iterable[Constraint], step: int) -> str:
        directions = (Constraint(each.terms, 0, "==" if each.relation == "==" else ">=") for each in constraints)
        return encoding.constraints(directions, f"s{step}", f"s{step + 1}")

    def lap(first: int, end: int) -> str:
        sums = (
            [encoding.value(name, tag) for tag in (f"a{end}", f"a{first}", f"s{first}")] for name in network.variables
        )
        shifted = (f"(= {after} (+ {before} {shift}))" for after, before, shift in sums)
        return both([f"(= first {first}.0)", encoding.same(network.variables, f"s{first}", f"s{end}"), *shifted])

    for step in steps:
        symbols += encoding.values(f"s{step}")
        parts = [drift(network.invariant(places[step]), step)]
        parts.append(lasting(settle(moves[step].guard if step < last else among, places[step]), step))
        if step < last:
            kept = (name for name in network.variables if name not in primed_in(moves[step].reset))
            parts += [drift(moves[step].reset, step), encoding.same(kept, f"s{step}", f"s{step + 1}")]
        formulas.append(f"(=> (<= first {step}.0) {both(parts)})")
    formulas.append(either(lap(first, end) for first, end in combinations(steps, 2) if places[first] == places[end]))
    formulas.append(encoding.constraints([Constraint(constraint(quantity, ">").terms, 0, ">")], f"s{last}"))
    solver = Solver(deadline)
    solver.add(*formulas, declarations=declare([*symbols, ("first", "Real")]))
    return bool(solver.check(effort=_EFFORT))
