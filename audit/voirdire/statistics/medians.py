"""Weighted medians by stratum."""

import numpy as np

from voirdire.arrays import Floats, Ints


def medians(values: Floats, weights: Floats, strata: Ints, count: int) -> Floats:
    """Return the median of each stratum, as if each value stood `weight` times. NaN and stratum -1 are left out."""
    kept = np.flatnonzero(~np.isnan(values) & (weights > 0) & (strata >= 0))
    kept = kept[np.lexsort((values[kept], strata[kept]))]
    bounds = np.searchsorted(strata[kept], np.arange(count + 1))
    result = np.full(count, np.nan)
    for stratum in np.flatnonzero(np.diff(bounds)):
        members = kept[bounds[stratum] : bounds[stratum + 1]]
        running = np.cumsum(weights[members])
        below, above = (
            np.searchsorted(running, running[-1] / 2, "left"),
            np.searchsorted(running, running[-1] / 2, "right"),
        )
        result[stratum] = (float(values[members[below]]) + float(values[members[above]])) / 2
    return result
