"""The figures that are no rates, with what is unknown taken each way."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from voirdire.arrays import Floats, Ints, Mask
from voirdire.norms.groups.tally import ASIDE, MAYBE, SELECTED, MomentTally, Readings, Tally
from voirdire.norms.shared.grouping import Grouping
from voirdire.policy.evaluation import FALSE, TRUE, UNKNOWN, Truth
from voirdire.statistics.estimates import Moments
from voirdire.statistics.means import Sample, means, observed_over_expected, quotient
from voirdire.statistics.ranks import auc
from voirdire.statistics.reach import Reach


@dataclass(frozen=True, eq=False, kw_only=True)
class MomentReadings(Readings, ABC):
    @abstractmethod
    def known(self, sample: Sample, rows: Ints) -> Moments:
        """The sample holds the rows that are surely in the class and have a value."""

    @abstractmethod
    def extreme(self, sample: Sample, rows: Ints, known: Moments, sign: int) -> Moments:
        """Return the least that each figure could be or, with a sign of 1, the most."""

    def tally(self, groups: Ints, rows: Ints, size: int) -> Tally:
        states = self.states[rows]
        sample = Sample(groups, self.weights[rows] * (states != ASIDE), size, self.survey)
        known = least = most = self.known(sample.only(states == SELECTED), rows)
        if (doubtful := self.doubtful[rows]).any():
            least, most = (self.extreme(sample, rows, known, sign) for sign in (-1, 1))
        sums, unknown = self.count(groups, rows, size).sums, np.bincount(groups, doubtful, size).astype(float)
        return MomentTally(sums, self.survey, moments=(known, least, most), unknown=unknown)

    def by_group(self, grouping: Grouping) -> Tally:
        return self.tally(*grouping.memberships(), len(grouping.labels))

    @property
    def values(self) -> Floats | None:
        return None


@dataclass(frozen=True, eq=False, kw_only=True)
class Means(MomentReadings):
    """Every array is by input."""

    value: Floats
    low: Floats
    high: Floats
    """The least and the most that the value could be, given what is unknown."""
    reach: Reach | None = None
    """Where the values are not known to lie between 0 and 1."""

    def _moments(self, sample: Sample, rows: Ints, values: Floats) -> Moments:
        moments = means(sample.only(~np.isnan(values)), np.nan_to_num(values))
        return moments if self.reach is None else self.reach.opened(moments, sample.groups, rows)

    def known(self, sample: Sample, rows: Ints) -> Moments:
        return self._moments(sample, rows, self.value[rows])

    def extreme(self, sample: Sample, rows: Ints, known: Moments, sign: int) -> Moments:
        values = (self.high if sign > 0 else self.low)[rows]
        sample = sample.only(~np.isnan(values))
        return self._moments(sample.worst(np.nan_to_num(values), 1.0, self.states[rows] >= MAYBE, sign), rows, values)

    @property
    def values(self) -> Floats:
        return np.nan_to_num(self.value)

    @cached_property
    def doubtful(self) -> Mask:
        return np.asarray(super().doubtful | ((self.low != self.high) & (self.states != ASIDE)))


@dataclass(frozen=True, eq=False, kw_only=True)
class Calibrations(MomentReadings):
    scores: Floats
    truth: Truth

    def known(self, sample: Sample, rows: Ints) -> Moments:
        return observed_over_expected(sample, 1.0 * (self.truth[rows] == TRUE), np.nan_to_num(self.scores[rows]))

    def extreme(self, sample: Sample, rows: Ints, known: Moments, sign: int) -> Moments:
        outcomes = 1.0 * (self.truth[rows] != FALSE if sign > 0 else self.truth[rows] == TRUE)
        chances = np.nan_to_num(self.scores[rows], nan=float(sign < 0))
        sample = sample.worst(outcomes, chances, self.states[rows] >= MAYBE, sign)
        return observed_over_expected(sample, outcomes, chances)


@dataclass(frozen=True, eq=False, kw_only=True)
class Areas(MomentReadings):
    ranks: Ints
    truth: Truth

    def known(self, sample: Sample, rows: Ints) -> Moments:
        return auc(sample, self.ranks[rows], self.truth[rows] == TRUE)

    def extreme(self, sample: Sample, rows: Ints, known: Moments, sign: int) -> Moments:
        """Every pair that holds a doubtful row goes one way, and unknown truths make as many such pairs as can be."""
        truth, sure = self.truth[rows], self.states[rows] == SELECTED
        positive, negative, free = (sample.total(truth == side) for side in (TRUE, FALSE, UNKNOWN))
        added = np.clip((negative + free - positive) / 2, 0, free)
        pairs = sample.total(sure & (truth == TRUE)) * sample.total(sure & (truth == FALSE))
        share = quotient(pairs, (positive + added) * (negative + free - added))
        return replace(known, value=known.value * share + (sign > 0) * (1 - share))
