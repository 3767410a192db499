"""Parity's power and its wrong verdicts, and its time on thousands of groups."""

from itertools import combinations_with_replacement, product

import numpy as np
import pandas as pd

from tests.benchmarks.measure import report, timed
from tests.norms.error_rates import chance_of, regions, simulate, simulate_survey, worst_errors
from tests.support import finding

SIZES = [5, 7, 10, 15, 20, 29, 30, 40, 50, 75, 100, 200, 500, 1000, 5000]
BARS = [(0.8, 0.95), (0.5, 0.95), (0.9, 0.95), (1, 0.95), (0.8, 0.8), (0.8, 0.9), (0.8, 0.99)]
RUNS = 10_000


def both(what, errors, confidence=0.95):
    for name, worst in zip(("violations", "passes"), np.max(errors, axis=0), strict=True):
        report(f"{what}: most false {name}, %", 100 * worst, at_most=round(100 * (1 - confidence)))


def power():
    report(
        "violated at 200 a group, 0.3 to 0.5, %", 100 * chance_of(regions(200, 200)[0], [0.3], [0.5])[0], at_least=55
    )
    report("upheld at 300 a group, 0.5 to 0.5, %", 100 * chance_of(regions(300, 300)[1], [0.5], [0.5])[0], at_least=63)


def enumerated():
    for ratio, confidence in BARS:
        errors = [worst_errors(*sizes, ratio, confidence) for sizes in combinations_with_replacement(SIZES, 2)]
        errors += [worst_errors(*sizes, ratio, confidence, named=True) for sizes in product(SIZES, repeat=2)]
        both(f"two groups, ratio {ratio}, confidence {confidence}", errors, confidence)


def simulated():
    """Half of the groups on the bar is the worst case for a violation, and one alone for a pass."""
    for groups in (2, 3, 4, 6, 9, 14):
        errors = []
        uneven = np.geomspace(10, 2000, groups).astype(int)
        for sizes, (rate, adverse) in product(([300] * groups, uneven), ((0.5, False), (0.95, False), (0.1, True))):
            losing = rate / 0.8 if adverse else rate * 0.8
            for losers in {1, groups // 2}:
                rates = [losing] * losers + [rate] * (groups - losers)
                errors.append(simulate(sizes, rates, RUNS, adverse=adverse))
        both(f"{groups} groups", errors)


def surveyed():
    for spread, tilt in ((0.5, 1), (1, 1), (0.5, 4), (0.5, 0.25)):
        cases = product(([40, 40], [100, 2000], [1000, 1000], [300] * 4), (0.1, 0.5, 0.95))
        errors = [simulate_survey(sizes, [0.8 * p] + [p] * (len(sizes) - 1), RUNS, spread, tilt) for sizes, p in cases]
        both(f"sampling weights, spread {spread}, tilt {tilt}", errors)


def many_groups():
    random, rows = np.random.default_rng(0), 1_000_000
    frame = pd.DataFrame({"answer": random.choice(["yes", "no"], rows), "sex": random.integers(0, 2, rows)})
    frame["town"] = (4500 * random.random(rows) ** 2).astype(int)
    for keys in ({"across": ["town", "sex"]}, {"across": ["sex"], "within": ["town"]}):
        seconds, found = timed(lambda keys=keys: finding({"parity": "approved", **keys}, frame))
        report(f"seconds for {len(found.groups):,} groups of a million rows, {keys}", seconds)


if __name__ == "__main__":
    for part in (power, simulated, surveyed, enumerated, many_groups):
        part()
