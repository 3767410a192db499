"""Test by betting, which stays valid whenever the asking stops.

A gambler stakes a share of their wealth on each gain in turn. Unless the gains are above 0 on average, the wealth
reaches 1 / risk with a chance of at most `risk`, however long the game goes on (Ville's inequality).
"""

from collections.abc import Callable

import numpy as np

from voirdire.arrays import Floats

_STAKES = np.array([0.95, 0.75, 0.5, 0.3, 0.17, 0.09, 0.04, 0.015])
"""The first wealth is split among these. A large one wins soonest on a clear gap, and a small one on a slight gap."""


def wins(gains: Floats, risk: float) -> bool:
    """Say whether some gains, each at least -1 and in random order, have at any point been shown to average above 0."""
    growth = np.cumsum(np.log1p(_STAKES[:, None] * gains), axis=1)
    return bool((np.exp(np.minimum(growth, 50)).mean(axis=0) >= 1 / risk).any())


def border(shown: Callable[[float], bool], surest: float, boldest: float) -> float:
    """Return the boldest claim between two that is still shown, or `surest` if none is."""
    for _ in range(20):
        middle = (surest + boldest) / 2
        surest, boldest = (middle, boldest) if shown(middle) else (surest, middle)
    return surest
