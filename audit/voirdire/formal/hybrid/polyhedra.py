"""Convex sets of valuations, with strict and closed faces, in exact arithmetic.

A vector has a divisor, a margin, and then an entry for each variable. A strict constraint `c > 0` is kept as
`c >= margin`, and the set is what is left with a margin above 0 (Halbwachs, Proy and Raymond, 1994). A closed set
leaves its margin free, and so pays nothing for this.
"""

from collections.abc import Iterable, Iterator
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from voirdire.formal.hybrid.cones import Cone, Vector, dot, opposite, reduced, unit
from voirdire.formal.hybrid.effort import Meter
from voirdire.formal.hybrid.linear import Relation

Row = tuple[Vector, Relation]
"""A constraint. Its margin is 0."""
FIRST = 2
"""The position of the first variable."""


class Bound(NamedTuple):
    value: Fraction
    reached: bool


class Frame(NamedTuple):
    """The generators of a set that is not empty, perhaps more than are needed. Every margin is 0."""

    points: list[Vector]
    limits: list[Vector]
    """Points that the set comes as near to as you like."""
    rays: list[Vector]
    lines: list[Vector]

    def satisfies(self, rows: Iterable[Row]) -> bool:
        for row, relation in rows:
            least, exact = int(relation == ">"), relation == "=="
            for group in self:
                for vector in group:
                    value = sum(map(mul, row, vector))
                    if value < least or (value and (exact or group is self.lines)):
                        return False
                least = 0
        return True

    def highest(self, row: Vector) -> Bound | None:
        """Return the least upper bound of a linear function, or None if it has none."""
        if any(dot(row, line) for line in self.lines) or any(dot(row, ray) > 0 for ray in self.rays):
            return None
        groups = ((self.points, True), (self.limits, False))
        return max(Bound(Fraction(dot(row, each), each[0]), reached) for group, reached in groups for each in group)

    def rows(self, meter: Meter) -> list[Row]:
        """Return constraints that describe the set."""
        size = len(self.points[0])
        if not self.limits:
            dual = Cone.of(size, [unit(size, 1), *self.lines], dict.fromkeys(self.points + self.rays), meter)
            return [(row, "==") for row in dual.lines] + [(row, ">=") for row in dual.rays if any(row[FIRST:])]
        raised = [(point[0], point[0], *point[FIRST:]) for point in self.points]
        dual = Cone.of(size, self.lines, dict.fromkeys(raised + self.rays + self.points + self.limits), meter)
        rows: list[Row] = [(row, "==") for row in dual.lines]
        rows += [(_flat(row), ">" if row[1] < 0 else ">=") for row in dual.rays if any(row[FIRST:])]
        return list(dict.fromkeys(rows))


class Polyhedron:
    """Never empty: what would make an empty one returns None."""

    __slots__ = ("_cone", "_frame", "_meter", "_open", "rows")

    def __init__(self, cone: Cone, rows: tuple[Row, ...], is_open: bool, meter: Meter) -> None:
        self._cone, self.rows, self._open, self._meter = cone, rows, is_open, meter
        self._frame: Frame | None = None

    @staticmethod
    def everything(variables: int, meter: Meter) -> "Polyhedron":
        size = FIRST + variables
        return Polyhedron(Cone.of(size, (), [unit(size, 0)], meter), (), False, meter)

    @property
    def frame(self) -> Frame:
        if self._frame is None:
            rays = self._cone.rays
            points = [ray for ray in rays if ray[0]]
            limits: list[Vector] = []
            if self._open:
                inside = dict.fromkeys(_flat(point) for point in points if point[1])
                points, limits = list(inside), [each for each in points if not each[1] and each not in inside]
            lines = [line for line in self._cone.lines if not line[1]]
            self._frame = Frame(points, limits, [ray for ray in rays if not ray[0]], lines)
        return self._frame

    def meet(self, rows: Iterable[Row]) -> "Polyhedron | None":
        cone, is_open, kept, meter = self._cone, self._open, self.rows, self._meter
        for row, relation in rows:
            cutting = row
            if relation == ">":
                values = [(dot(row, ray), ray) for ray in cone.rays]
                if not any(dot(row, line) for line in cone.lines):
                    if all(value <= 0 for value, _ in values):
                        return None
                    if all(value > 0 or (value == 0 and not ray[int(is_open)]) for value, ray in values):
                        continue
                if not is_open:
                    size, is_open = len(row), True
                    cone = cone.cut(unit(size, 1), False, meter).cut((1, -1, *(0,) * (size - FIRST)), False, meter)
                cutting = (row[0], -1, *row[FIRST:])
            smaller = cone.cut(cutting, relation == "==", meter)
            if smaller is not cone:
                cone, kept = smaller, (*kept, (row, relation))
                if not any(ray[int(is_open)] for ray in cone.rays):
                    return None
        return self if cone is self._cone else Polyhedron(cone, kept, is_open, meter)

    def without(self, rows: Iterable[Row]) -> Iterator["Polyhedron"]:
        """Yield disjoint pieces that make up the part of this set where some row fails."""
        rest: Polyhedron | None = self
        for row, relation in rows:
            if rest is None:
                return
            outside: list[Row] = [(opposite(row), ">=" if relation == ">" else ">")]
            if relation == "==":
                outside.append((row, ">"))
            yield from filter(None, (rest.meet([side]) for side in outside))
            rest = rest.meet([(row, relation)])


def _flat(vector: Vector) -> Vector:
    return reduced((vector[0], 0, *vector[FIRST:]))
