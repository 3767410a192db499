"""How far a number with no known limits may reach, judged by all that its stratum holds."""

from dataclasses import dataclass, replace

import numpy as np

from voirdire.arrays import Floats, Ints
from voirdire.statistics.estimates import Moments
from voirdire.statistics.means import Sample, quotient


@dataclass(frozen=True, eq=False)
class Reach:
    strata: Ints
    """By input. The other arrays are by stratum, and NaN where it has no value."""
    floor: Floats
    ceiling: Floats
    """Half as far again from the mean as any value. Values that keep to one side of 0, or from 0 to 1, stay there."""
    oddness: Floats
    """How little the values are shown to be normal: 0 for many that are, and 1 or more for few or skewed ones."""

    @classmethod
    def of(cls, values: Floats, strata: Ints, counts: Floats) -> "Reach":
        seen, size = ~np.isnan(values), int(strata.max(initial=0)) + 1
        sample, values = Sample(strata[seen], counts[seen], size), values[seen]
        (least, most), middle = np.full((2, size), np.nan), sample.mean(values)
        np.fmin.at(least, sample.groups, values)
        np.fmax.at(most, sample.groups, values)
        floor, ceiling = least + (least - middle) / 2, most + (most - middle) / 2
        floor = np.where(least >= 0, np.maximum(floor, 0), floor)
        ceiling = np.minimum(ceiling, np.select([most <= 0, (least >= 0) & (most <= 1)], [0, 1], np.inf))
        residuals = values - middle[sample.groups]
        z = quotient(residuals, np.sqrt(sample.mean(residuals * residuals))[sample.groups])
        skew, kurtosis = sample.mean(z * z * z), sample.mean(z * z * z * z) - 3
        return cls(strata, floor, ceiling, np.abs(skew) / 2 + np.abs(kurtosis) / 4 + 20 / np.maximum(sample.total(), 1))

    def opened(self, means: Moments, groups: Ints, rows: Ints) -> Moments:
        """Give some groups' means their limits. Those of a large group of normal values hardly widen its interval."""
        stratum = np.zeros(len(means.size), dtype=np.int64)
        stratum[groups] = self.strata[rows]
        pull = np.minimum(self.oddness[stratum] + 5 / np.maximum(means.size, 1), 1)
        floor, ceiling = (means.value + pull * (end[stratum] - means.value) for end in (self.floor, self.ceiling))
        return replace(means, floor=floor, ceiling=ceiling, closed=False)
