"""Groups' rates, as counts and with bounds on one side."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voirdire.arrays import Floats
from voirdire.statistics.estimates import Estimates
from voirdire.statistics.intervals import lower_bound, upper_bound


@dataclass(frozen=True, eq=False)
class Rates(Estimates):
    selected: Floats


@dataclass(frozen=True, slots=True, eq=False)
class Counts:
    """Each group's selected and total. They are whole, unless they come from sampling weights."""

    selected: Floats
    size: Floats

    @classmethod
    def effective(cls, selected: Floats, others: Floats, selected_squares: Floats, other_squares: Floats) -> "Counts":
        """From sums of sampling weights and of their squares: the simple sample that would be as certain.

        Its size is Kish's, or less where the weights go with the answer and so widen the variance of the rate.
        """
        total = selected + others
        with np.errstate(divide="ignore", invalid="ignore"):
            kish = total**2 / (selected_squares + other_squares)
            by_variance = selected * others * total**2 / (selected_squares * others**2 + other_squares * selected**2)
            size = np.round(np.nan_to_num(np.fmin(kish, by_variance), posinf=0), 6)
            return cls(np.nan_to_num(selected / total) * size, size)

    def bounded(self, risks: Sequence[float] = (), *, upper: bool = False) -> Rates:
        """Bound each rate exactly at each risk, or with none by itself. That of nobody may be anything from 0 to 1."""
        rate = np.divide(self.selected, self.size, out=np.full(len(self.size), float(upper)), where=self.size > 0)
        if not risks:
            return Rates(self.size, rate, rate * (1 - rate), rate[:, None], self.selected)
        # A bound is costly, and thousands of small groups have few distinct counts.
        distinct, places = np.unique(self.selected + 1j * self.size, return_inverse=True)
        bounds = [(upper_bound if upper else lower_bound)(distinct.real, distinct.imag, risk) for risk in risks]
        return Rates(self.size, rate, rate * (1 - rate), np.stack(bounds, axis=1)[places], self.selected)
