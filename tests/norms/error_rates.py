"""How often parity's verdicts are wrong, and how often they are right: by enumeration, and by simulation."""

import numpy as np
from scipy.special import gammaln, xlog1py, xlogy

from voirdire.norms.groups.disparity import Disparity
from voirdire.norms.groups.tally import Tally
from voirdire.norms.parity.keys import Parity
from voirdire.statistics.comparisons import Family
from voirdire.statistics.rates import Counts
from voirdire.statistics.ratios import Score

_RARE = np.geomspace(1e-4, 0.05, 100)
RATES = np.unique(np.concatenate([_RARE, np.linspace(0.05, 0.95, 301), 1 - _RARE, [1]]))
"""Those of the better-treated group: 500, closer together near 0 and 1."""


def chances(size, rates):
    """The binomial chance of each count, for each rate."""
    k, p = np.arange(size + 1), np.asarray(rates)[:, None]
    return np.exp(gammaln(size + 1) - gammaln(k + 1) - gammaln(size - k + 1) + xlogy(k, p) + xlog1py(size - k, -p))


def _under(method, top, bottom, ratio, upper):
    """For every count of `top` people and every count of `bottom`, whether that end of the interval is too low."""
    a, b = (
        Counts(np.arange(size + 1.0), np.full(size + 1, float(size))).bounded(method.risks, upper=side)
        for size, side in ((top, upper), (bottom, not upper))
    )
    blocks = np.array_split(np.arange(top + 1), 1 + top * bottom // 50_000)
    return np.vstack([method.under(a[rows[:, None]], b, ratio, upper=upper) for rows in blocks])


def regions(first, second, ratio=0.8, confidence=0.95, named=False):
    """For every pair of counts, whether two groups violate the norm, and whether they uphold it.

    Unless the second is `named` as the reference, each is compared with the other. A harm swaps the two terms of each
    ratio, and so has the same regions with the sizes swapped.
    """
    family = Family(1, 0) if named else Family(2, 1)
    found = []
    for method, upper in ((Score.to_fail(1 - confidence, family, ratio), True), (Score.to_pass(1 - confidence), False)):
        under = _under(method, first, second, ratio, upper)
        found.append(under if named else under | _under(method, second, first, ratio, upper).T)
    return found[0], ~found[1]


def chance_of(region, first_rates, second_rates):
    first, second = chances(region.shape[0] - 1, first_rates), chances(region.shape[1] - 1, second_rates)
    return ((first @ region) * second).sum(axis=1)


def worst_errors(first, second, ratio=0.8, confidence=0.95, named=False):
    """The greatest chance of a false violation, and of a false pass, where the true ratio is on the bar."""
    found = regions(first, second, ratio, confidence, named)
    ways = [(ratio * RATES, RATES), *([] if named else [(RATES, ratio * RATES)])]
    return [max(chance_of(region, *rates).max() for rates in ways) for region in found]


class _Samples(Disparity):
    """Many samples at once, each a table that is corrected as if it were alone."""

    def _to_fail(self, family):
        first = self.table[self.table == 0]
        return super()._to_fail(Family.of(first, first == 0, first == 0))


def verdicts(sums, survey=False, **keys):
    """Say which samples are violated, and which upheld. `sums` is by sample, group, answer and power of the weight."""
    runs, groups = sums.shape[:2]
    tally = Tally(np.pad(sums.reshape(-1, 2, 3), [(0, 0), (0, 5), (0, 0)]).astype(float), survey)
    table = np.repeat(np.arange(runs), groups)
    spec = Parity(parity="d", across=["g"], **keys)
    found = _Samples(spec=spec, tally=tally, table=table, named=table >= 0, allowed=spec.ratio, adverse=spec.adverse)
    violated, open_ = (each.reshape(runs, groups).any(axis=1) for each in (found.fails, found.open))
    return violated, ~violated & ~open_


def counted(selected, sizes):
    return np.stack([selected, sizes - selected], axis=2)[..., None].repeat(3, axis=3)


def simulate(sizes, rates, runs, **keys):
    """Return the shares of samples that are violated, and upheld."""
    selected = np.random.default_rng(0).binomial(sizes, rates, (runs, len(sizes)))
    return np.mean(verdicts(counted(selected, np.asarray(sizes)), **keys), axis=1)


def simulate_survey(sizes, rates, runs, spread, tilt):
    """The same, with log-normal sampling weights of some `spread`.

    The first group's selected people are sampled `tilt` times less often than its others, and weigh that much more.
    """
    random, sums = np.random.default_rng(0), np.zeros((runs, len(sizes), 2, 3))
    for group, (size, rate) in enumerate(zip(sizes, rates, strict=True)):
        own = tilt if group == 0 else 1
        selected = random.random((runs, size)) < rate / (rate + own * (1 - rate))
        weights = random.lognormal(0, spread, (runs, size)) * np.where(selected, own, 1)
        for answer, rows in enumerate((selected, ~selected)):
            sums[:, group, answer] = np.transpose([(weights**power).sum(axis=1, where=rows) for power in range(3)])
    return np.mean(verdicts(sums, survey=True), axis=1)
