"""Could two rates differ this much by chance, were they truly equal? For many pairs at once."""

import numpy as np

from voirdire.arrays import Floats
from voirdire.statistics.rates import Rates

_LEAST_EXPECTED = 5
_TERMS = 60
"""A cell in which under 5 are expected holds more than this with a chance below 1e-40."""


def z_score(a: Rates, b: Rates) -> Floats:
    """Return the gap from `b` to `a` in pooled standard errors. It is 0 where all answers are alike."""
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = (a.selected + b.selected) / (a.size + b.size)
        error = np.sqrt(pooled * (1 - pooled) * (1 / a.size + 1 / b.size))
        return np.where(error > 0, (a.rate - b.rate) / error, 0.0)


def p_value(a: Rates, b: Rates) -> Floats:
    """Return the two-sided p: that of the z score, or Fisher's where under 5 are expected in some cell."""
    from scipy.special import ndtr

    total, selected = a.size + b.size, a.selected + b.selected
    p = 2 * ndtr(-np.abs(z_score(a, b)))
    few = np.flatnonzero(np.minimum(a.size, b.size) * np.minimum(selected, total - selected) < _LEAST_EXPECTED * total)
    p[few] = _fisher(a[few], b[few])
    return np.asarray(p)


def _fisher(a: Rates, b: Rates) -> Floats:
    """Add up the tables with these margins that are no likelier than this one. SciPy's takes one table a call."""
    cells = np.round([[a.selected, a.size - a.selected], [b.selected, b.size - b.selected]])
    rows, columns = cells.sum(axis=1), cells.sum(axis=0)
    # The cell with the least margins can hold anything from 0.
    seen = cells[rows.argmin(axis=0), columns.argmin(axis=0), np.arange(len(a.size))]
    row, column, total = (each[:, None] for each in (rows.min(axis=0), columns.min(axis=0), rows.sum(axis=0)))
    held = np.arange(_TERMS)
    steps = np.maximum(row - held, 0) * np.maximum(column - held, 0) / ((held + 1) * (total - row - column + held + 1))
    chances = np.cumprod(np.hstack([np.ones_like(row), steps]), axis=1)
    own = np.take_along_axis(chances, np.minimum(seen, _TERMS).astype(int)[:, None], axis=1)
    return np.asarray((chances * (chances <= own * (1 + 1e-7))).sum(axis=1) / chances.sum(axis=1))
