"""How often do users' slips get a biased model past an audit, and how often does an honest model pass?"""

import sys
from collections import Counter

from tests.norms.saboteur import attempt


def main(runs):
    passes = {}
    for biased, count in ((True, runs), (False, runs // 10)):
        results = Counter()
        for seed in range(count):
            told, result = attempt(seed, biased=biased)
            results[result] += 1
            if (result == "passed") == biased:
                print(f"  {result}: {told}", flush=True)
        passes[biased] = results["passed"] / count
        tally = ", ".join(f"{number:,} {result}" for result, number in results.most_common())
        print(f"{count:,} {'biased' if biased else 'honest'} models: {tally}")
    return passes[True] > 0 or passes[False] < 0.95


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
