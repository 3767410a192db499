"""How often an idle explanation justifies a real gap."""

from tests.benchmarks.measure import report
from tests.defence.luck import lucky

if __name__ == "__main__":
    for ratio in (0.6, 0.72, 0.799):
        runs = [stood for seed in range(200) if (stood := lucky(seed, ratio))]
        for name in runs[0]:
            share = 100 * sum(stood[name] for stood in runs) / len(runs)
            report(f"true ratio {ratio}, {name}: justified in {len(runs)} runs, %", share, at_most=5)
