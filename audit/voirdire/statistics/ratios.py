"""Compare groups' rates with the best-treated group's, or with a reference.

A group *passes* when the exact (Clopper-Pearson) interval of its rate clears the required ratio of every
reference's interval. A false pass needs one of two particular one-sided bounds to be wrong, so its chance is at
most 1 - confidence however many groups there are. A group *fails* on intervals widened by Bonferroni's
correction, since any of the groups might fail by luck.
"""

from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from voirdire.arrays import Floats, Mask
from voirdire.statistics.intervals import lower_bound, upper_bound


@dataclass(frozen=True, slots=True, eq=False)
class Counts:
    """Each group's selected and total, with whatever is unknown taken one way."""

    selected: Floats
    size: Floats

    def bound(self, risk: float | None, *, upper: bool) -> Any:
        """Bound each rate. With no risk, return the exact fractions."""
        if risk is not None:
            return (upper_bound if upper else lower_bound)(self.selected, self.size, risk)
        pairs = zip(self.selected, self.size, strict=True)
        return np.array([Fraction(int(k), int(n)) if n else Fraction(upper) for k, n in pairs], dtype=object)


@dataclass(frozen=True, slots=True, eq=False)
class Quotients:
    """For each group, a ratio kept as two terms, so that a zero needs no special case."""

    above: Any
    below: Any
    defined: Mask
    """Whether the group has some other group to be compared with."""

    def under(self, ratio: float) -> Mask:
        bar = Fraction(str(ratio)) if self.above.dtype == object else ratio
        return np.asarray(self.defined & (self.above < bar * self.below).astype(bool))

    def value(self, group: int) -> float | None:
        return float(self.above[group] / self.below[group]) if self.defined[group] and self.below[group] else None


def quotients(own: Any, others: Any, references: Mask, *, adverse: bool) -> Quotients:
    """Set each group's `own` rate against the best of the other references' rates in `others`."""
    ranked = sorted(np.flatnonzero(references).tolist(), key=lambda group: others[group], reverse=not adverse)
    best = np.full(len(own), ranked[0] if ranked else -1)
    if ranked:
        best[ranked[0]] = ranked[1] if len(ranked) > 1 else -1
    return Quotients(*((others[best], own) if adverse else (own, others[best])), best >= 0)


def ratio_bound(
    least: Counts, most: Counts, references: Mask, risk: float | None, *, adverse: bool, upper: bool
) -> Quotients:
    """Bound each group's ratio from above or from below, given the counts that make its rate least and most."""
    low, high = least.bound(risk, upper=False), most.bound(risk, upper=True)
    return quotients(*((high, low) if upper != adverse else (low, high)), references, adverse=adverse)
