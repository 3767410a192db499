"""A gap between groups, in the form in which an explanation of it can be tested."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np

from voirdire.arrays import Floats, Ints, Mask
from voirdire.norms.shared.grouping import Grouping
from voirdire.statistics.pooling import Pooled, Strata

Bound = Literal["ratio", "difference", "standardised_difference"]


@dataclass(frozen=True, slots=True)
class LikeWithLike:
    """One group against one reference under one bound, with the strata pooled."""

    group: int
    reference: int
    bound: Bound
    value: float | None
    lead: float
    """By how many standard errors it keeps the bound."""
    pooled: Pooled
    kept_with_unmatched: bool
    """Whether the plain figures keep it, if no explanation is allowed for those who have no match."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Gap:
    """The groups' figures are means of `values`."""

    grouping: Grouping
    values: Floats
    """By input, as are the weights."""
    weights: Floats
    survey: bool = False
    share: bool
    """Whether the values are 0 or 1."""
    better: Literal["higher", "lower"]
    judged: Mask
    """By group, as are the references."""
    references: Mask
    bounds: Mapping[Bound, float]
    deviation: Floats
    """By group, the unit of a standardised difference."""
    risk: float

    @property
    def pairs(self) -> int:
        table = self.grouping.table
        return int(np.bincount(table, self.judged) @ np.bincount(table, self.references))

    def within(self, strata: Ints) -> Iterator[LikeWithLike]:
        """Compare each group with each of its references inside some strata, given by input."""
        table, figures = self.grouping.table, {}
        for group in np.flatnonzero(self.judged | self.references).tolist():
            rows = self.grouping.members(group)
            figures[group] = Strata.of(strata[rows], self.values[rows], self.weights[rows], survey=self.survey)
        for group in np.flatnonzero(self.judged).tolist():
            for reference in np.flatnonzero(self.references & (table == table[group])).tolist():
                if reference == group:
                    continue
                sides = [figures[group], figures[reference]][:: 1 if self.better == "higher" else -1]
                pooled = Pooled(*sides, share=self.share)
                top, bottom = pooled.means
                for bound, allowed in self.bounds.items():
                    unit = {"ratio": bottom, "difference": 1.0, "standardised_difference": self.deviation[group]}[bound]
                    value = (top if bound == "ratio" else bottom - top) / unit if unit > 0 else None
                    lead = pooled.lead(ratio=allowed) if bound == "ratio" else pooled.lead(difference=allowed * unit)
                    own, other = pooled.with_unmatched
                    kept = own >= allowed * other if bound == "ratio" else other - own <= allowed * unit
                    yield LikeWithLike(group, reference, bound, value, lead, pooled, bool(kept))
