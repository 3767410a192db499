"""Enclose the reachable states of each combination of locations in one polyhedron, and search backwards inside it.

The enclosure always ends, by widening (Cousot and Halbwachs, 1978), but holds states that no run reaches. If the
target meets it, the exact backward search says whether a run gets there.
"""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field

from voirdire.formal.deadlines import Exhausted
from voirdire.formal.hybrid.cones import opposite, reduced, unit
from voirdire.formal.hybrid.dynamics import Dynamics
from voirdire.formal.hybrid.effort import Task
from voirdire.formal.hybrid.forward import Region, starts
from voirdire.formal.hybrid.linear import Condition, constraints_in, settle
from voirdire.formal.hybrid.network import Move, Where
from voirdire.formal.hybrid.polyhedra import FIRST, Frame, Polyhedron, Row
from voirdire.formal.hybrid.slack import Slack, needs_of
from voirdire.limits import HYBRID_REGIONS

_VISITS_BEFORE_WIDENING = 3


@dataclass
class Enclosure:
    dynamics: Dynamics
    slack: Slack
    hulls: dict[Where, Polyhedron] = field(default_factory=dict)
    entering: dict[Where, dict[tuple[Where, Move], None]] = field(default_factory=dict)
    _pending: dict[Where, None] = field(default_factory=dict)
    _visits: Counter[Where] = field(default_factory=Counter)
    _kept: dict[Where, list[Row]] = field(default_factory=dict)

    def grow(self) -> Task[None]:
        dynamics, network = self.dynamics, self.dynamics.network
        for where in starts(network):
            for piece in dynamics.meet(dynamics.everything, network.initial, where):
                self._enter(piece.frame, where)
            yield dynamics.meter.bill()
        while self._pending:
            del self._pending[where := next(iter(self._pending))]
            self._visits[where] += 1
            for move in network.moves(where):
                for piece in dynamics.meet(self.hulls[where], move.guard, where):
                    if (frame := dynamics.after(piece, move.reset)) is not None:
                        self.entering.setdefault(move.target, {})[where, move] = None
                        self._enter(frame, move.target)
                yield dynamics.meter.bill()
            if len(self.hulls) > HYBRID_REGIONS.most:
                raise Exhausted(f"the search went past {HYBRID_REGIONS}")

    def _enter(self, frame: Frame, where: Where) -> None:
        dynamics = self.dynamics
        if (kept := dynamics.keep(frame, where)) is None:
            return
        for values in dynamics.wait(self.slack.loosen(kept, where), where):
            hull: Polyhedron | None = values
            if (old := self.hulls.get(where)) is not None:
                if values.frame.satisfies(old.rows):
                    continue
                if self._visits[where] < _VISITS_BEFORE_WIDENING:
                    hull = dynamics.admit(Frame(*(a + b for a, b in zip(old.frame, values.frame, strict=True))), where)
                else:
                    # From here on constraints are only ever dropped, so the growth must end.
                    rows = self._kept[where] if where in self._kept else list(self._faces(old))
                    self._kept[where] = [row for row in rows if values.frame.satisfies([row])]
                    hull = dynamics.everything.meet([*dynamics.invariant(where), *self._kept[where]])
            assert hull is not None
            self.hulls[where], self._pending[where] = hull, None

    def _faces(self, hull: Polyhedron) -> Iterator[Row]:
        """Yield the hull's inequalities, with each variable's bounds, which may outlast those that imply them."""
        for row, relation in hull.rows:
            yield row, ">=" if relation == "==" else relation
            if relation == "==":
                yield opposite(row), ">="
        for column in range(FIRST, self.dynamics.size):
            for sign in (1, -1):
                if top := hull.frame.highest(axis := unit(self.dynamics.size, column, sign)):
                    yield reduced((top.value.numerator, *(-top.value.denominator * at for at in axis[1:]))), ">="


def trace_back(dynamics: Dynamics, target: Condition) -> Task[tuple[Where, list[Move]] | None]:
    """Return a start and the moves that lead from it to the target, or None if it is proved that none do."""
    enclosure = Enclosure(dynamics, Slack(dynamics, needs_of(constraints_in(target)), one_sided=False))
    yield from enclosure.grow()
    hulls, known, count = enclosure.hulls, dict[Where, list[Polyhedron]](), 0
    queue: deque[Region] = deque()
    for where, hull in hulls.items():
        queue += (Region(where, piece, None, None) for piece in dynamics.meet(hull, settle(target, where), where))
        yield dynamics.meter.bill()
    while queue:
        where, olds = (region := queue.popleft()).where, known.setdefault(region.where, [])
        for earlier in dynamics.wait(region.values.frame, where, backwards=True):
            values = earlier.meet(hulls[where].rows)
            dynamics.meter.spend(len(olds) * dynamics.comparing)
            if values is None or any(values.frame.satisfies(old.rows) for old in reversed(olds)):
                continue
            if any(dynamics.meet(values, settle(dynamics.network.initial, where), where)):
                return where, region.path()[1][::-1]
            olds.append(values)
            for source, move in enclosure.entering.get(where, ()):
                frame = dynamics.before(values, move.reset)
                if frame is not None and (inside := hulls[source].meet(frame.rows(dynamics.meter))) is not None:
                    queue += (
                        Region(source, piece, region, move) for piece in dynamics.meet(inside, move.guard, source)
                    )
        if (count := count + 1) + len(queue) > HYBRID_REGIONS.most:
            raise Exhausted(f"the search went past {HYBRID_REGIONS}")
        yield dynamics.meter.bill()
    return None
