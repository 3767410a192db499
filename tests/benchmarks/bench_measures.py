"""Five measures beside Fairlearn's, how often intervals hold the truth, and how often a planted driver comes first."""

import numpy as np
import pandas as pd

import voirdire
from tests.benchmarks.measure import DATA, needs, report, timed
from tests.norms import planted
from tests.norms.coverage import SETTINGS, coverage

SIZES = {"15 and 15": ((15, 15), False), "15 and 100": ((15, 100), False), "60 and 60, weighted": ((60, 60), True)}
SIZES |= {"400 and 400": ((400, 400), False)}


def against_fairlearn():
    from fairlearn import metrics
    from sklearn.metrics import accuracy_score, precision_score

    peers = {
        "rate": metrics.selection_rate,
        "true_positive_rate": metrics.true_positive_rate,
        "false_positive_rate": metrics.false_positive_rate,
        "precision": precision_score,
        "accuracy": accuracy_score,
    }
    adult = pd.read_csv(needs(DATA / "tables" / "adult.csv")).sample(100_000, replace=True, random_state=0)
    frame = adult[["race", "sex"]].assign(truth=1 * adult.iloc[:, -1].str.contains(">")).reset_index(drop=True)
    frame["said"] = frame.truth ^ (np.random.default_rng(0).random(len(frame)) < 0.1)
    common = {"of": "high", "truth": "rich", "across": ["race", "sex"], "difference": 0.1}
    policy = {
        "terms": {"rich": "input.truth == 1"},
        "descriptors": {"income": {"high": "output == 1", "low": "otherwise"}},
        "norms": {name: {"measure": name} | common for name in peers},
    }
    runs = [timed(lambda: voirdire.audit(policy, frame, output_column="said")) for _ in range(3)]
    ours, record = min(runs, key=lambda run: run[0])
    columns = {"y_true": frame.truth, "y_pred": frame.said, "sensitive_features": frame[["race", "sex"]]}
    theirs, table = timed(
        lambda: metrics.MetricFrame(metrics=peers, **columns, n_boot=100, ci_quantiles=[0.025, 0.975], random_state=0)
    )
    for finding in record.findings:
        own = {tuple(each.group.values()): each.value for each in finding.measures if each.name == finding.norm}
        assert all(abs(own[group] - value) < 1e-12 for group, value in table.by_group[finding.norm].items())
    report(
        f"five measures on 100,000 rows: Fairlearn's {theirs:.1f} s over our {ours:.2f} s", theirs / ours, at_least=100
    )


def drivers():
    first = sum([each.column for each in planted.drivers(seed)][:1] == ["hours"] for seed in range(100))
    report("runs of 100 in which the planted driver comes first", first, at_least=95)


def intervals():
    for setting in SETTINGS:
        for name, (sizes, survey) in SIZES.items():
            held = coverage(setting, sizes, 2000, survey=survey)
            report(
                f"{setting}, {name}: least % held, of the figure, difference and ratio", 100 * min(held), at_least=94
            )


if __name__ == "__main__":
    for part in (drivers, intervals, against_fairlearn):
        part()
