"""Polyhedral cones over the integers, by the double description method (Motzkin and others, 1953).

A cone is kept as the lines and extreme rays that generate it, and is cut by one constraint at a time. Cutting by
generators in place of constraints gives the dual cone, whose generators are the first one's constraints.
"""

from collections.abc import Iterable
from math import gcd
from operator import mul
from typing import NamedTuple

from voirdire.formal.deadlines import Exhausted
from voirdire.formal.hybrid.effort import Meter
from voirdire.limits import HYBRID_CORNERS

Vector = tuple[int, ...]


def dot(left: Vector, right: Vector) -> int:
    return sum(map(mul, left, right))


def reduced(entries: Iterable[int]) -> Vector:
    vector = tuple(entries)
    common = gcd(*vector)
    return vector if common <= 1 else tuple([entry // common for entry in vector])


def opposite(vector: Vector) -> Vector:
    return tuple([-entry for entry in vector])


def unit(size: int, position: int, value: int = 1) -> Vector:
    return (0,) * position + (value,) + (0,) * (size - position - 1)


def _mix(a: int, left: Vector, b: int, right: Vector) -> Vector:
    return reduced([a * x - b * y for x, y in zip(left, right, strict=False)])


class Cone(NamedTuple):
    lines: list[Vector]
    rays: list[Vector]
    tight: list[int]
    """For each ray, a bit for each constraint that it meets with equality."""
    equalities: tuple[Vector, ...]
    inequalities: tuple[Vector, ...]

    @staticmethod
    def of(size: int, equalities: Iterable[Vector], inequalities: Iterable[Vector], meter: Meter) -> "Cone":
        cone = Cone([unit(size, position) for position in range(size)], [], [], (), ())
        for row in equalities:
            cone = cone.cut(row, True, meter)
        for row in inequalities:
            cone = cone.cut(row, False, meter)
        return cone

    def cut(self, row: Vector, equality: bool, meter: Meter) -> "Cone":
        """Keep the part where `row` is at least 0, or exactly 0."""
        bit = 1 << (len(self.equalities) + len(self.inequalities))
        meter.spend((len(self.lines) + len(self.rays) + 2) * (len(row) + 8))
        across = [sum(map(mul, row, line)) for line in self.lines]
        values = [sum(map(mul, row, ray)) for ray in self.rays]
        if any(across):
            lines, rays, tight = self._turn(across, values, bit, equality)
        elif any(values) if equality else min(values, default=0) < 0:
            lines = self.lines
            rays, tight = self._slice(values, bit, equality, len(row), meter)
        else:
            return self
        if equality:
            return Cone(lines, rays, tight, (*self.equalities, row), self.inequalities)
        return Cone(lines, rays, tight, self.equalities, (*self.inequalities, row))

    def _turn(
        self, across: list[int], values: list[int], bit: int, equality: bool
    ) -> tuple[list[Vector], list[Vector], list[int]]:
        """Slide every generator along a line that crosses the constraint, and keep at most half of that line."""
        index = next(position for position, value in enumerate(across) if value)
        pivot, scale = self.lines[index], abs(across[index])
        if across[index] < 0:
            pivot = opposite(pivot)
        rest = zip(self.lines[index + 1 :], across[index + 1 :], strict=True)
        lines = self.lines[:index] + [_mix(scale, line, value, pivot) if value else line for line, value in rest]
        rays = [_mix(scale, ray, value, pivot) if value else ray for ray, value in zip(self.rays, values, strict=True)]
        tight = [mask | bit for mask in self.tight]
        return (lines, rays, tight) if equality else (lines, [*rays, pivot], [*tight, bit - 1])

    def _slice(
        self, values: list[int], bit: int, equality: bool, size: int, meter: Meter
    ) -> tuple[list[Vector], list[int]]:
        """Drop the rays outside, and add one wherever an edge of the cone crosses the constraint."""
        rays, tight, above, below = [], [], [], []
        for value, ray, mask in zip(values, self.rays, self.tight, strict=True):
            if value < 0:
                below.append((value, ray, mask))
            elif value > 0:
                above.append((value, ray, mask))
            if value == 0 or (value > 0 and not equality):
                rays.append(ray)
                tight.append(mask if value else mask | bit)
        needed = size - len(self.lines) - 2
        for high, upper, upper_mask in above:
            tested = 0
            for low, lower, lower_mask in below:
                common = upper_mask & lower_mask
                if common.bit_count() >= needed:
                    tested += 1
                    # Two rays span an edge when no third is tight wherever both are.
                    if [mask & common for mask in self.tight].count(common) == 2:
                        rays.append(_mix(high, lower, low, upper))
                        tight.append(common | bit)
            meter.spend(len(below) + tested * (len(values) + 2 * size))
            if len(rays) > HYBRID_CORNERS.most:
                raise Exhausted(f"a region went past {HYBRID_CORNERS}")
        return rays, tight
