"""The area under the ROC curve, and Gini's coefficient, of many groups at once."""

import numpy as np

from voirdire.arrays import Floats, Ints, Mask
from voirdire.statistics.estimates import Moments
from voirdire.statistics.means import Sample, quotient


def auc(sample: Sample, ranks: Ints, positive: Mask) -> Moments:
    """Return the chance that a positive outranks a negative, a tie counting half, with DeLong's variance."""
    keys = sample.groups.astype(np.int64) * (int(ranks.max(initial=0)) + 1) + ranks
    _, first, ties = np.unique(keys, return_index=True, return_inverse=True)
    sides = sample.only(positive), sample.only(~positive)

    def share_below(side: Sample) -> Floats:
        tied, total, owner = np.bincount(ties, side.weights), side.total(), sample.groups[first]
        below = np.cumsum(tied) - tied / 2 - (np.cumsum(total) - total)[owner]
        return np.asarray(quotient(below, total[owner])[ties])

    placements = share_below(sides[1]), 1 - share_below(sides[0])
    value = np.clip(sides[0].mean(placements[0]), 0, 1)
    spreads = [side.spread(each - value[sample.groups]) for side, each in zip(sides, placements, strict=True)]
    # The rarer side says how much one more observation could change.
    size = np.minimum(spreads[0][0], spreads[1][0])
    variance, third = (sum(each[k] * quotient(size, each[0]) ** k for each in spreads) for k in (1, 2))
    return Moments(size, value, np.asarray(variance), np.asarray(third), np.zeros(len(size)), np.ones(len(size)))


def gini(groups: Ints, amounts: Floats, count: int, items: int) -> Floats:
    """Return how unequally each group's amounts fall on so many items. The items that are not listed have none."""
    order = np.lexsort((-amounts, groups))
    groups, amounts = groups[order], amounts[order]
    ahead = np.arange(len(groups)) - np.searchsorted(groups, groups)
    sample = Sample(groups, amounts, count)
    return np.maximum(sample.mean((items - 1 - 2 * ahead) / items), 0)
