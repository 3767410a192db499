"""A measure's intervals against the textbook's, and against the truth."""

import numpy as np
import pytest
from scipy import stats

from tests.norms.coverage import SETTINGS, coverage
from tests.norms.error_rates import RATES, chance_of
from tests.norms.test_measure import MEAN, judged, keys, numbers
from tests.support import THOROUGH
from voirdire.statistics.gaps import Split, split_risks
from voirdire.statistics.rates import Counts


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(("sizes", "survey"), [((15, 15), False), *[((15, 100), False), ((60, 60), True)] * THOROUGH])
def test_intervals_hold_the_truth_for_small_and_skewed_groups(setting, sizes, survey):
    assert min(coverage(setting, sizes, 400, survey=survey, population=20_000)) >= 0.95


@pytest.mark.parametrize("sizes", [(5, 5), (10, 200), (40, 40), (200, 15)])
@pytest.mark.parametrize("allowed", [0.01, 0.1, 0.3])
def test_a_difference_of_rates_is_wrongly_ruled_out_no_more_often_than_it_says(sizes, allowed):
    method, rates = Split("difference", split_risks(0.025)), RATES[allowed <= RATES]
    for upper in (False, True):
        a, b = (
            Counts(np.arange(size + 1.0), np.full(size + 1, float(size))).bounded(method.risks, upper=side)
            for size, side in zip(sizes, (upper, not upper), strict=True)
        )
        under = method.under(a[np.arange(sizes[0] + 1)[:, None]], b, -allowed, upper=upper)
        assert chance_of(under if upper else ~under, rates - allowed, rates).max() <= 0.025


def test_on_normal_values_the_intervals_are_students_and_welchs():
    random = np.random.default_rng(0)
    a, b = random.normal(10, 2, 400), random.normal(9, 2.5, 900)
    found = judged(MEAN, numbers(a=a, b=b))
    mean, gap = found.measures[2:]
    standardised = judged(MEAN | {"standardised_difference": 1}, numbers(a=a, b=b)).measures[-1]
    welch = stats.ttest_ind(a, b, equal_var=False)
    assert (mean.low, mean.high) == pytest.approx([*stats.ttest_1samp(b, 0).confidence_interval()], abs=0.01)
    assert (gap.low, gap.high) == pytest.approx([*welch.confidence_interval()], abs=0.015)
    assert (found.groups[1].z, found.groups[1].p) == pytest.approx((-welch.statistic, welch.pvalue))
    assert standardised.value == pytest.approx(stats.ttest_ind(a, b).statistic * (1 / 400 + 1 / 900) ** 0.5)


def test_on_many_rows_the_interval_of_an_auc_is_delongs():
    random = np.random.default_rng(0)
    truth = random.random(3000) < 0.4
    scores = (truth + random.normal(size=3000)).round(1)
    wins = (np.sign(scores[truth][:, None] - scores[~truth]) + 1) / 2
    error = np.sqrt(sum(side.var(ddof=1) / len(side) for side in (wins.mean(axis=0), wins.mean(axis=1))))
    [area] = judged(keys("auc") | {"at_least": 0.5}, {"answer": scores, "truth": 1 * truth}).measures
    assert area.high - area.low == pytest.approx(2 * 1.96 * error, rel=0.05)


@pytest.mark.parametrize("measure", ["mean", "auc", "brier", "calibration"])
def test_a_count_is_as_certain_as_so_many_rows(measure):
    random = np.random.default_rng(0)
    rows = {"answer": random.integers(0, 11, 200) / 10, "truth": random.integers(0, 2, 200), "g": [*"ab"] * 100}
    counts, norm = random.integers(0, 4, 200), keys(measure) | {"across": ["g"], "difference": 0.1}
    spelt_out = judged(norm, {name: np.repeat(column, counts) for name, column in rows.items()})
    for a, b in zip(judged(norm | {"weight": "n"}, rows | {"n": counts}).measures, spelt_out.measures, strict=True):
        assert (a.size, a.value, a.low, a.high) == pytest.approx((b.size, b.value, b.low, b.high))
