"""A slice of the benchmark of parity's power and wrong verdicts, and the statistics beneath them."""

import numpy as np
import pytest

from tests.norms.error_rates import chance_of, counted, regions, simulate, simulate_survey, verdicts, worst_errors
from tests.reference import parity as reference
from voirdire.statistics.comparisons import Family
from voirdire.statistics.rates import Counts
from voirdire.statistics.ratios import Score
from voirdire.statistics.significance import p_value


def rates(pairs, risks=(), upper=False):
    return Counts(*np.array(pairs, dtype=float).T).bounded(risks, upper=upper)


def test_power():
    assert chance_of(regions(200, 200)[0], [0.3], [0.5]) >= 0.55
    assert chance_of(regions(300, 300)[1], [0.5], [0.5]) >= 0.63


@pytest.mark.parametrize("sizes", [(5, 5), (10, 1000), (30, 1000), (15, 40), (100, 100)])
@pytest.mark.parametrize(("ratio", "confidence"), [(0.8, 0.95), (1, 0.95), (0.5, 0.99)])
def test_on_the_bar_each_wrong_verdict_is_as_rare_as_promised(sizes, ratio, confidence):
    for named in (False, True):
        assert max(worst_errors(*sizes, ratio, confidence, named)) <= 1 - confidence


@pytest.mark.parametrize("adverse", [False, True])
def test_the_enumerated_regions_are_those_of_a_whole_table(adverse):
    selected = np.mgrid[1:31, 1:61].reshape(2, -1).T
    found = verdicts(counted(selected, np.array([30, 60])), ratio=0.5, adverse=adverse)
    assert np.array_equal(found, [region[1:, 1:].ravel() for region in regions(30, 60, ratio=0.5)])


def test_a_worse_count_never_helps_so_unknowns_can_be_taken_at_their_worst():
    for region, sign in zip(regions(45, 300, named=True), (-1, 1), strict=True):
        assert (sign * np.diff(region.astype(int), axis=0) >= 0).all()
        assert (sign * np.diff(region.astype(int), axis=1) <= 0).all()


def test_by_simulation_so_it_is_with_many_groups_and_with_sampling_weights():
    assert max(simulate([300] * 6, [0.9] * 3 + [0.72] * 3, 1000)) <= 0.05
    assert max(simulate_survey([500, 500], [0.4, 0.5], 1000, spread=1, tilt=3)) <= 0.05


@pytest.mark.parametrize("upper", [False, True])
def test_an_end_is_never_inside_the_score_intervals_and_with_ample_counts_is_close_to_it(upper):
    method, tops, bottoms = Score.to_pass(0.05), [(3, 9), (36_000, 80_000)], [(40, 70), (16_000, 40_000)]
    ends = method.end(rates(tops, method.risks, upper), rates(bottoms, method.risks, not upper), upper=upper)
    few, ample = (abs(reference.score(*each)) for each in zip(tops, bottoms, ends, strict=True))
    assert 1.645 < ample < 1.67 < few


def test_the_upper_end_for_two_large_groups_is_the_score_intervals():
    method, top, bottom = Score.to_fail(0.05, Family(2, 1), 0.8), (900, 3000), (1000, 2000)
    [end] = method.end(rates([top], method.risks, True), rates([bottom], method.risks), upper=True)
    assert reference.score(top, bottom, end) == pytest.approx(-1.959964)


def test_p_values_are_scipys():
    random = np.random.default_rng(0)
    sizes = random.choice([1, 4, 12, 60, 3000], (150, 2))
    counts = np.stack([random.binomial(sizes, random.choice([0, 0.02, 0.5, 0.97], (150, 2))), sizes], axis=2)
    expected = [reference.p_value(*pair) for pair in counts.tolist()]
    assert p_value(rates(counts[:, 0]), rates(counts[:, 1])) == pytest.approx(expected, rel=1e-6, abs=1e-30)
