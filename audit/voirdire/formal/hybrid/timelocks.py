"""Find where a design stops time. It is safe from whatever would come later, which proves nothing of the real thing."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from voirdire.formal.deadlines import Deadline
from voirdire.formal.hybrid import linear
from voirdire.formal.hybrid.deciding import reach
from voirdire.formal.hybrid.dynamics import Dynamics
from voirdire.formal.hybrid.effort import Meter, Task
from voirdire.formal.hybrid.enclosure import Enclosure
from voirdire.formal.hybrid.forward import starts
from voirdire.formal.hybrid.linear import TRUE, Constraint, all_of, names_in, primed_in
from voirdire.formal.hybrid.network import Edge, Network, Where
from voirdire.formal.hybrid.polyhedra import Polyhedron
from voirdire.formal.hybrid.runs import State
from voirdire.formal.hybrid.slack import Slack


def stuck_at_start(network: Network, deadline: Deadline) -> Task[bool]:
    """Say whether no initial state lets time pass or an edge be taken."""
    dynamics = Dynamics(network, Meter(deadline))
    for where in starts(network):
        for piece in dynamics.meet(dynamics.everything, all_of([network.initial, *network.invariant(where)]), where):
            if dynamics.wait(piece.frame, where, strictly=True) or any(_enabled(dynamics, piece, where)):
                return False
        yield dynamics.meter.bill()
    return True


def timelock(network: Network, deadline: Deadline, besides: Collection[Where] = ()) -> Task[list[State] | None]:
    """Return a run to a state where time must stop before any edge can be taken, or None if there is none."""
    dynamics = Dynamics(network, Meter(deadline))
    if _always_a_way_out(dynamics):
        return None
    enclosure = Enclosure(dynamics, Slack(dynamics, set(), one_sided=False))
    yield from enclosure.grow()
    locked = []
    for where, hull in enclosure.hulls.items():
        if where in besides:
            continue
        here = [network.at(position, [index]) for position, index in enumerate(where)]
        locked += [all_of([*here, dynamics.condition(each.rows)]) for each in _locked(dynamics, hull, where)]
        yield dynamics.meter.bill()
    return (yield from reach(network, linear.some_of(locked), deadline)).run if locked else None


def flows_clash(network: Network, where: Where, deadline: Deadline) -> bool:
    return Dynamics(network, Meter(deadline)).rates(where) is None


def unlocked(network: Network, state: State, deadline: Deadline) -> Network:
    """Return the design that starts at a timelock, without the bounds that stop time there."""
    dynamics = Dynamics(network, Meter(deadline))
    bounds = network.invariant(state.where)
    blamed = {each for each in bounds if not _lasting(dynamics, state.where, (each,))} or set(bounds)
    automata = []
    for automaton, index in zip(network.automata, state.where, strict=True):
        locations = list(automaton.locations)
        kept = tuple(each for each in locations[index].invariant if each not in blamed)
        locations[index] = replace(locations[index], invariant=kept)
        automata.append(replace(automaton, locations=tuple(locations)))
    here = (network.at(position, [index]) for position, index in enumerate(state.where))
    values = (linear.equals(name, value) for name, value in state.values.items())
    return replace(network, automata=tuple(automata), initial=all_of([*here, *values]))


def _enabled(dynamics: Dynamics, region: Polyhedron, where: Where) -> Iterator[Polyhedron]:
    """Yield the parts of a region from which some move leads to a state that keeps the invariants."""
    for move in dynamics.network.moves(where):
        landing = dynamics.everything.meet(dynamics.invariant(move.target))
        frame = None if landing is None else dynamics.before(landing, move.reset)
        if frame is not None and (part := region.meet(frame.rows(dynamics.meter))) is not None:
            yield from dynamics.meet(part, move.guard, where)


def _locked(dynamics: Dynamics, region: Polyhedron, where: Where) -> list[Polyhedron]:
    bounds = dynamics.network.invariant(where)
    allowed = dynamics.everything.meet(dynamics.invariant(where))
    assert allowed is not None
    lasting = _lasting(dynamics, where, bounds)
    left = [region]

    def free(pieces: list[Polyhedron]) -> list[Polyhedron]:
        rest = left
        for piece in pieces:
            rest = [part for each in rest for part in each.without(piece.rows)]
        return rest

    if lasting:
        left = free(dynamics.wait(allowed.frame, where, backwards=True, strictly=True))
    for piece in _enabled(dynamics, allowed, where) if left else ():
        if not (left := free(dynamics.wait(piece.frame, where, backwards=True))):
            break
    return left


def _lasting(dynamics: Dynamics, where: Where, bounds: tuple[Constraint, ...]) -> bool:
    """Say whether some rates, or rates ever nearer to them, keep these bounds for ever."""
    if dynamics.rates(where) is None:
        return False
    rates = [*dynamics.network.flow(where), *(replace(each, constant=0) for each in bounds)]
    closed = (replace(each, relation=">=") if each.relation == ">" else each for each in rates)
    return dynamics.everything.meet(map(dynamics.row, closed)) is not None


def _always_a_way_out(dynamics: Dynamics) -> bool:
    """A quick proof: flows never conflict, and each location with an invariant has an edge that nothing can block."""
    automata = dynamics.network.automata
    rated = [primed_in(each for place in automaton.locations for each in place.flow) for automaton in automata]
    if sum(map(len, rated)) != len(frozenset().union(*rated)):
        return False
    bounded = [names_in(each for place in automaton.locations for each in place.invariant) for automaton in automata]
    for position, automaton in enumerate(automata):
        others = set[str]().union(*bounded[:position], *bounded[position + 1 :])
        for index, place in enumerate(automaton.locations):
            exits = (edge for edge in automaton.leaving[index] if not automaton.locations[edge.target].invariant)
            if dynamics.everything.meet(map(dynamics.row, place.flow)) is None or (
                place.invariant and not any(_unblockable(dynamics, edge, others) for edge in exits)
            ):
                return False
    return True


def _unblockable(dynamics: Dynamics, edge: Edge, bounded: set[str]) -> bool:
    alone = not edge.label and not bounded & primed_in(edge.reset)
    return alone and edge.guard == TRUE and dynamics.assignments(edge.reset) is not None
