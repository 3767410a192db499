"""`narrow-steps`: sweep some rows through a column's whole range, to find a fall that the listed steps miss."""

import numpy as np

from voirdire.arrays import Floats, Ints

_SWEEPS, _POINTS = 100, 8


def sweep(rows: Ints, column: Floats, *, rising: bool) -> tuple[Ints, Floats]:
    """Return the row and the value of each point, a sweep after another.

    Each sweep runs from end to end of the values that the column holds, and stops at other places on the way than the
    rest do, so that together they meet a narrow dip too. No chance is used, so a replay can plan the same.
    """
    values = np.unique(column[np.isfinite(column)])
    sweeps = min(_SWEEPS, len(rows) * -(-len(values) // _POINTS))
    rows = rows[np.linspace(0, len(rows), sweeps, endpoint=False).astype(np.int64)]
    # The golden ratio spreads the offsets evenly, whatever the order of the rows.
    offsets = np.arange(sweeps)[:, None] * 0.6180339887 % 1
    shares = np.clip((np.arange(-1, _POINTS - 1) + offsets) / (_POINTS - 2), 0, 1)
    places = np.minimum((shares * len(values)).astype(np.int64), len(values) - 1)
    return np.repeat(rows, _POINTS), values[places if rising else places[:, ::-1]].ravel()


def neighbours(points: Ints, swept: Ints) -> tuple[Ints, Ints]:
    """Pair each of some points with the next of them in its sweep. `swept` holds the points of all sweeps."""
    together = np.diff(np.searchsorted(swept, points) // _POINTS) == 0
    return points[:-1][together], points[1:][together]
