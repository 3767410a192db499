"""Find the states from which a goal is out of reach."""

from collections import deque
from collections.abc import Mapping

from voirdire.formal.deadlines import Exhausted
from voirdire.formal.hybrid.dynamics import Dynamics
from voirdire.formal.hybrid.effort import Task
from voirdire.formal.hybrid.enclosure import Enclosure
from voirdire.formal.hybrid.forward import Exploration
from voirdire.formal.hybrid.linear import Condition, all_of, constraints_in, some_of
from voirdire.formal.hybrid.network import Move, Where
from voirdire.formal.hybrid.polyhedra import Polyhedron
from voirdire.formal.hybrid.slack import Slack, needs_of
from voirdire.limits import HYBRID_REGIONS


def stranded_among_reached(dynamics: Dynamics, goal: Condition) -> Task[Condition]:
    exploration = Exploration(dynamics, needs_of(constraints_in(goal)), one_sided=False)
    for _ in exploration.explore():
        yield dynamics.meter.bill()
    reached = {where: [region.values for region in regions] for where, regions in exploration.regions.items()}
    return (yield from _stranded(dynamics, goal, reached))


def stranded_in_enclosure(dynamics: Dynamics, goal: Condition) -> Task[Condition]:
    """Needs no end to the reachable regions, but may return states that no run reaches."""
    enclosure = Enclosure(dynamics, Slack(dynamics, needs_of(constraints_in(goal)), one_sided=False))
    yield from enclosure.grow()
    return (yield from _stranded(dynamics, goal, {where: [hull] for where, hull in enclosure.hulls.items()}))


def _stranded(dynamics: Dynamics, goal: Condition, states: Mapping[Where, list[Polyhedron]]) -> Task[Condition]:
    """Return the part of a set, which holds every reachable state, from which no run reaches the goal."""
    network, left = dynamics.network, dict(states)
    entering: dict[Where, list[tuple[Where, Move]]] = {}
    queue: deque[tuple[Where, Polyhedron]] = deque()
    for where in states:
        for move in network.moves(where):
            entering.setdefault(move.target, []).append((where, move))
        if (admissible := dynamics.everything.meet(dynamics.invariant(where))) is not None:
            queue += ((where, piece) for piece in dynamics.meet(admissible, goal, where))
        yield dynamics.meter.bill()
    while queue:
        where, piece = queue.popleft()
        for saved in dynamics.wait(piece.frame, where, backwards=True) if left[where] else ():
            touched = [region for region in left[where] if region.meet(saved.rows) is not None]
            if not touched:
                continue
            rest = [part for region in touched for part in region.without(saved.rows)]
            left[where] = [region for region in left[where] if region not in touched] + rest
            for source, move in entering.get(where, ()):
                frame = dynamics.before(saved, move.reset) if left[source] else None
                if frame is not None and (earlier := dynamics.admit(frame, source)) is not None:
                    queue += ((source, part) for part in dynamics.meet(earlier, move.guard, source))
        if len(queue) > HYBRID_REGIONS.most:
            raise Exhausted(f"the search went past {HYBRID_REGIONS}")
        yield dynamics.meter.bill()
    return some_of(
        all_of(
            [*(network.at(position, [index]) for position, index in enumerate(where)), dynamics.condition(each.rows)]
        )
        for where, regions in left.items()
        for each in regions
    )
