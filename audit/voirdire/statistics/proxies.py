"""How well one column tells two groups apart."""

import numpy as np

from voirdire.arrays import Floats, Ints, Mask
from voirdire.statistics.means import Sample, quotient
from voirdire.statistics.ranks import auc

_BANDS = 20


def telling(codes: Ints, numbers: Floats | None, own: Mask, weights: Floats) -> float:
    """Return twice the AUC less 1: 0 for a guess by chance, and 1 for one that is always right.

    Every other row is guessed from the rest, so that a column of ids gives nothing away. The rows are in no order.
    """
    if numbers is not None and codes.max() >= _BANDS:
        cuts = np.nanquantile(numbers, np.arange(1, _BANDS) / _BANDS, method="lower")
        codes = np.where(np.isnan(numbers), -1, np.searchsorted(cuts, numbers))
    halves = 2 * (codes.astype(np.int64) + 1) + np.arange(len(codes)) % 2
    sample = Sample(halves, weights, int(halves.max()) + 2)
    inside, outside = (sample.total(side) / (weights @ side) for side in (own, ~own))
    guesses = [quotient(inside - outside, inside + outside)[halves ^ 1].round(9)]
    guesses += [] if numbers is None else [numbers, -numbers]
    everyone = Sample(np.zeros(len(own), dtype=np.int64), weights, 1)
    return max(
        0.0, *(2 * float(auc(everyone, np.unique(each, return_inverse=True)[1], own).value[0]) - 1 for each in guesses)
    )
