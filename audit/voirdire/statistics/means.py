"""Weighted means, and ratios of two means, of many groups at once."""

from dataclasses import dataclass

import numpy as np

from voirdire.arrays import Floats, Ints, Mask
from voirdire.statistics.estimates import Moments


@dataclass(frozen=True, eq=False)
class Sample:
    """Observations in numbered groups."""

    groups: Ints
    weights: Floats
    count: int
    """Of the groups."""
    survey: bool = False
    """Whether the weights are sampling weights. Otherwise they are counts."""

    def only(self, kept: Mask) -> "Sample":
        return Sample(self.groups, self.weights * kept, self.count, self.survey)

    def total(self, values: Floats | Mask | float = 1.0) -> Floats:
        return np.asarray(np.bincount(self.groups, self.weights * values, self.count), dtype=float)

    def mean(self, values: Floats, over: Floats | float = 1.0) -> Floats:
        return quotient(self.total(values), self.total(over))

    def spread(self, residuals: Floats) -> tuple[Floats, Floats, Floats]:
        """Return each group's size, and the second and third moments of residuals whose mean is 0.

        Under sampling weights the size is Kish's, or less where the weights go with the residuals.
        """
        people, squares = self.total(), residuals * residuals
        variance = quotient(self.total(squares), people)
        if not self.survey:
            return people, variance, quotient(self.total(squares * residuals), people)
        kish, error = quotient(people**2, self.total(self.weights)), self.total(self.weights * squares)
        size = np.where(error > 0, np.minimum(kish, quotient(variance * people**2, error)), kish)
        return size, variance, quotient(self.total(self.weights**2 * squares * residuals), people**3) * size**2

    def worst(self, values: Floats, over: Floats | float, optional: Mask, sign: int) -> "Sample":
        """Keep those of the optional observations that make each mean least or, with a sign of 1, most."""
        kept = np.ones(len(values), dtype=bool)
        # Each round drops those that pull the other way, so the mean only moves on, and the rounds end.
        while optional.any():
            pull = sign * (values - self.only(kept).mean(values, over)[self.groups] * over)
            if not (dropped := kept & optional & (pull < -1e-12 * np.abs(values) - 1e-300)).any():
                break
            kept &= ~dropped
        return self.only(kept)


def means(sample: Sample, values: Floats) -> Moments:
    """The values are taken to lie between 0 and 1."""
    value = sample.mean(values)
    size, variance, third = sample.spread(values - value[sample.groups])
    return Moments(size, value, variance, third, np.zeros(sample.count), np.ones(sample.count))


def observed_over_expected(sample: Sample, outcomes: Floats, chances: Floats) -> Moments:
    """Return the rate of outcomes of 0 or 1 over their mean chance, made linear by the delta method."""
    value, expected = sample.mean(outcomes, chances), sample.mean(chances)
    size, variance, third = sample.spread(quotient(outcomes - value[sample.groups] * chances, expected[sample.groups]))
    ceiling = np.divide(1, expected, out=np.full(sample.count, np.inf), where=expected > 0)
    return Moments(size * (expected > 0), value, variance, third, np.zeros(sample.count), ceiling)


def quotient(above: Floats, below: Floats) -> Floats:
    """Divide, and give 0 for a division by 0."""
    return np.asarray(np.divide(above, below, out=np.zeros(len(above)), where=below != 0))
