"""Compare two groups like with like: in each stratum apart, and then pooled by Mantel and Haenszel's weights."""

from dataclasses import dataclass

import numpy as np

from voirdire.arrays import Floats, Ints


@dataclass(frozen=True, slots=True, eq=False)
class Strata:
    """One group's figures, in each stratum that it has people in."""

    codes: Ints
    people: Floats
    size: Floats
    """As many as the people, or under sampling weights their effective size."""
    mean: Floats
    variance: Floats

    @classmethod
    def of(cls, strata: Ints, values: Floats, weights: Floats, *, survey: bool = False) -> "Strata":
        codes, places = np.unique(strata, return_inverse=True)
        people = np.asarray(np.bincount(places, weights), dtype=float)
        mean = np.bincount(places, weights * values) / people
        variance = np.bincount(places, weights * (values - mean[places]) ** 2) / people
        return cls(codes, people, people**2 / np.bincount(places, weights**2) if survey else people, mean, variance)

    def take(self, places: Ints) -> "Strata":
        return Strata(*(getattr(self, name)[places] for name in self.__slots__))


class Pooled:
    """`top` is the group that must not fall too far below `bottom`. With `share`, the values are 0 or 1."""

    def __init__(self, top: Strata, bottom: Strata, *, share: bool) -> None:
        _, own, other = np.intersect1d(top.codes, bottom.codes, assume_unique=True, return_indices=True)
        self._top, self._bottom, self._share = a, b, _ = top.take(own), bottom.take(other), share
        self.strata = len(own)
        self.overlap = float(min(a.people.sum() / top.people.sum(), b.people.sum() / bottom.people.sum()))
        """The lesser of the two groups' shares that have a match in the other."""
        weights = a.people * b.people / (a.people + b.people)
        self._weights = weights / weights.sum() if self.strata else weights
        self.means = float(self._weights @ a.mean), float(self._weights @ b.mean)
        # Those with no match are set against the whole of the other group.
        totals = [(side.people.sum(), side.people @ side.mean) for side in (top, bottom, a, b)]
        (n, x), (m, y), (matched_n, matched_x), (matched_m, matched_y) = totals
        own_share, other_share = 1 - matched_n / n, 1 - matched_m / m
        rest = max(1 - own_share - other_share, 0)
        self.with_unmatched = (
            float(rest * self.means[0] + (x - matched_x) / n + other_share * x / n),
            float(rest * self.means[1] + (y - matched_y) / m + own_share * y / m),
        )

    def lead(self, ratio: float = 1, difference: float = 0) -> float:
        """Say by how many standard errors the top mean exceeds `ratio` times the bottom one, less `difference`."""
        a, b = self._top, self._bottom
        total = a.size + b.size
        between = a.size * b.size / total * (a.mean - b.mean) ** 2
        common = (a.size * a.variance + b.size * b.variance + between) / (total - 1)
        # A small stratum can hide its spread by luck, so each side takes the widest estimate, the bound's own included.
        at_bound = np.clip(ratio * b.mean - difference, 0, 1) * self._share
        above = np.maximum.reduce([a.variance, common, at_bound * (1 - at_bound)]) / a.size
        below = np.maximum(b.variance, common) / b.size
        error = float(np.sqrt(self._weights**2 @ (above + ratio**2 * below)))
        margin = float(self.means[0] - ratio * self.means[1] + difference)
        return margin / error if error else np.inf if margin > 0 else -np.inf
