"""What a parity norm counts."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from voirdire.arrays import Floats, Ints
from voirdire.statistics.rates import Counts

SELECTED, PASSED_OVER, UNKNOWN, MAYBE = range(4)
"""A row's state is one of the first three, plus `MAYBE` if it only may be in the class."""
_INPUTS, _PEOPLE, _SQUARES = range(3)


@dataclass(frozen=True, eq=False)
class Tally:
    sums: Floats
    """By group and state: the inputs, the people whom they stand for, and the squares of their sampling weights."""
    survey: bool = False
    """Whether the weights are sampling weights. If they are counts, each person is an input."""

    @classmethod
    def of(cls, groups: Ints, states: Ints, weights: Floats, size: int, *, survey: bool = False) -> "Tally":
        keys, powers = groups * 6 + states, (None, weights, weights**2) if survey else (weights,)
        sums = np.stack([np.bincount(keys, power, 6 * size) for power in powers], axis=1, dtype=float)
        return cls(np.broadcast_to(sums, (6 * size, 3)).reshape(size, 6, 3), survey)

    def holding(self, sums: Floats) -> "Tally":
        return replace(self, sums=sums)

    def scaled(self, factor: float) -> "Tally":
        return self.holding(self.sums * factor if self.survey else np.round(self.sums * factor))

    def inputs(self, *states: int) -> Floats:
        return self._sum(states)[:, _INPUTS]

    def people(self, *states: int) -> Floats:
        return self._sum(states)[:, _PEOPLE]

    def _sum(self, states: tuple[int, ...]) -> Floats:
        """With no state named, add up all who are in the class."""
        return np.asarray(self.sums[:, states or (SELECTED, PASSED_OVER, UNKNOWN)].sum(axis=1))

    def _counts(self, selected: tuple[int, ...], others: tuple[int, ...]) -> Counts:
        a, b = self._sum(selected).T, self._sum(others).T
        if self.survey:
            return Counts.effective(a[_PEOPLE], b[_PEOPLE], a[_SQUARES], b[_SQUARES])
        return Counts(a[_PEOPLE], a[_PEOPLE] + b[_PEOPLE])

    @cached_property
    def known(self) -> Counts:
        return self._counts((SELECTED,), (PASSED_OVER,))

    @cached_property
    def least(self) -> Counts:
        """With every unknown taken so as to make the rate least."""
        return self._counts((SELECTED,), (PASSED_OVER, UNKNOWN, MAYBE + PASSED_OVER, MAYBE + UNKNOWN))

    @cached_property
    def most(self) -> Counts:
        return self._counts((SELECTED, UNKNOWN, MAYBE + SELECTED, MAYBE + UNKNOWN), (PASSED_OVER,))

    @cached_property
    def possible(self) -> Floats:
        """The people who only may be in the class."""
        return self.people(*range(MAYBE, 6))

    @cached_property
    def doubtful(self) -> Floats:
        """The inputs whose class or answer is unknown."""
        return self.inputs(*range(UNKNOWN, 6))
