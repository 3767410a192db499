"""An experiment's wrong verdicts when it stops early, and the queries that it takes."""

import numpy as np

from tests.benchmarks.measure import report
from tests.norms.stopping import simulate

RUNS = 500
BOUNDARIES = {
    "0.4 and 0.5": ([0.4, 0.5], {}),
    "0.8 and 1": ([0.8, 1], {}),
    "0.08 and 0.1": ([0.08, 0.1], {}),
    "0.4 and 0.5, on the same luck": ([0.4, 0.5], {"alike": 1}),
    "four groups": ([0.4, 0.5, 0.5, 0.5], {}),
    "four groups, two low": ([0.4, 0.4, 0.5, 0.5], {}),
    "a difference of 0.1": ([0.4, 0.5], {"difference": 0.1}),
}

if __name__ == "__main__":
    for name, (rates, keys) in BOUNDARIES.items():
        verdicts = [simulate(rates, seed, **keys)[0] for seed in range(RUNS)]
        for verdict in ("upheld", "violated"):
            report(f"{name}: {verdict}, %", 100 * verdicts.count(verdict) / RUNS, at_most=5)
    for rates, verdict in (([0.3, 0.6], "violated"), ([0.5, 0.5], "upheld")):
        runs = [simulate(rates, seed) for seed in range(RUNS)]
        report(f"{rates}: {verdict}, %", 100 * sum(each == verdict for each, _ in runs) / RUNS, at_least=95)
        report(f"{rates}: median queries", np.median([queries for _, queries in runs]))
