"""Explore the reachable regions, nearest first. If nothing new turns up, they hold every reachable state."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

from voirdire.formal.deadlines import Exhausted
from voirdire.formal.hybrid.dynamics import Dynamics
from voirdire.formal.hybrid.linear import All, At, Condition, Some
from voirdire.formal.hybrid.network import Move, Network, Where
from voirdire.formal.hybrid.polyhedra import Frame, Polyhedron
from voirdire.formal.hybrid.slack import Need, Slack
from voirdire.limits import HYBRID_REGIONS


@dataclass(slots=True, eq=False)
class Region:
    where: Where
    values: Polyhedron
    parent: "Region | None"
    move: Move | None
    covered: bool = False

    def path(self) -> tuple[Where, list[Move]]:
        region, moves = self, []
        while region.parent is not None and region.move is not None:
            moves.append(region.move)
            region = region.parent
        return region.where, moves[::-1]


class Exploration:
    def __init__(self, dynamics: Dynamics, wanted: set[Need], *, one_sided: bool = True) -> None:
        self.dynamics, self.slack = dynamics, Slack(dynamics, wanted, one_sided=one_sided)
        self.regions: dict[Where, list[Region]] = {}
        self.count = 0

    def explore(self) -> Iterator[Region | None]:
        """Yield each new region, and None at other good times to pause."""
        dynamics, network = self.dynamics, self.dynamics.network
        queue: deque[Region] = deque()
        for where in starts(network):
            for piece in dynamics.meet(dynamics.everything, network.initial, where):
                yield from self._enter(piece.frame, where, None, None, queue)
            yield None
        while queue:
            region = queue.popleft()
            for move in network.moves(region.where):
                if region.covered:
                    break
                for piece in dynamics.meet(region.values, move.guard, region.where):
                    if (frame := dynamics.after(piece, move.reset)) is not None:
                        yield from self._enter(frame, move.target, region, move, queue)
                yield None

    def _enter(
        self, frame: Frame, where: Where, parent: Region | None, move: Move | None, queue: deque[Region]
    ) -> Iterator[Region]:
        dynamics = self.dynamics
        known = self.regions.get(where, [])
        dynamics.meter.spend(len(known) * dynamics.comparing)
        if any(frame.satisfies(old.values.rows) for old in reversed(known)):
            return
        if (kept := dynamics.keep(frame, where)) is None:
            return
        for values in dynamics.wait(self.slack.loosen(kept, where), where):
            dynamics.meter.spend(2 * len(known) * dynamics.comparing)
            if any(values.frame.satisfies(old.values.rows) for old in reversed(known)):
                continue
            for old in known:
                old.covered = old.values.frame.satisfies(values.rows)
            region = Region(where, values, parent, move)
            self.regions[where] = known = [*(old for old in known if not old.covered), region]
            queue.append(region)
            self.count += 1
            if self.count > HYBRID_REGIONS.most:
                raise Exhausted(f"the search went past {HYBRID_REGIONS}")
            yield region


def starts(network: Network) -> Iterator[Where]:
    """Yield the combinations of locations that the initial condition may allow."""
    pending: list[Where] = [()]
    while pending:
        where = pending.pop()
        if len(where) == len(network.automata):
            yield where
        else:
            longer = ((*where, index) for index in reversed(range(len(network.automata[len(where)].locations))))
            pending += [each for each in longer if _possible(network.initial, each)]


def _possible(condition: Condition, known: Where) -> bool:
    match condition:
        case All(parts):
            return all(_possible(part, known) for part in parts)
        case Some(parts):
            return any(_possible(part, known) for part in parts)
        case At(automaton, locations):
            return known[automaton] in locations if automaton < len(known) else bool(locations)
    return True
