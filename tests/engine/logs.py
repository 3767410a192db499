"""Random logs of decisions, and random policies that only count them."""

import json

import numpy as np
import pandas as pd

import voirdire
from voirdire import InputError


def said(written, **options):
    try:
        record = voirdire.audit(written, **options)
    except InputError as error:
        return str(error)
    return json.loads(record.to_json()) | {"date": None}


def decisions(random, rows):
    sex = random.choice(["F", "M", "X"], rows, p=[0.48, 0.51, 0.01])
    score = np.clip(random.normal(0.4 + 0.2 * (sex == "M"), 0.2), 0, 1)
    return pd.DataFrame(
        {
            "id": np.arange(rows),
            "name": [f"applicant {row}" for row in range(rows)],
            "sex": sex,
            "region": random.choice(["north", "south", "west"], rows),
            "age": random.integers(18, 70, rows),
            "income": random.integers(0, 100_000, rows),
            "people": random.integers(0, 4, rows),
            "repaid": random.random(rows) < score,
            "applied": pd.Timestamp("2025-01-01") + pd.to_timedelta(random.integers(0, 300, rows), "D"),
            "tags": [["new"] * (row % 3) for row in range(rows)],
            "score": score,
            "label": np.where(score >= 0.5, "yes", "no"),
        }
    )


def pick(random, *choices):
    return choices[random.integers(len(choices))]


def spoilt(random, log):
    """Give a log some of the faults that doubts, notes and warnings speak of."""

    def some(most):
        return random.random(len(log)) < pick(random, 0.001, 0.02, most)

    faults = [
        lambda: log.assign(sex=log.sex.mask(some(0.6))),
        lambda: log.assign(region=log.region.mask(some(0.3))),
        lambda: log.assign(income=log.income.mask(some(0.3), -7)),
        lambda: log.assign(income=log.income.astype("Int64").mask(some(0.3))),
        lambda: log.assign(label=log.label.mask(some(0.7)), score=log.score.mask(some(0.7))),
        lambda: log.assign(label=log.label.mask(some(0.1), "Yes ").mask(some(0.1), "Error: timed out")),
        lambda: log.assign(label=np.where(some(0.01), "yes", "no"), score=log.score.where(some(0.01), log.score / 9)),
        lambda: log.assign(score=log.score.mask(some(0.1), -999)),
        lambda: log.assign(score=log.score.mask(some(0.1), 0.1 + 0.2).mask(some(0.1), 0.5 - 1e-12)),
        lambda: log.assign(score=log.score * 100),
        lambda: log.assign(score=log.score.round(3).astype("float32")),
        lambda: log.assign(repaid=~log.repaid),
        lambda: log.assign(sex=log.sex.astype("category"), name=log.name.astype("category")),
        lambda: log.sort_values(pick(random, "sex", "score"), ignore_index=True),
        lambda: log.assign(people=log.people.where(log.label == "yes", 0)),
        lambda: log.assign(age=log.age.astype(str)),
    ]
    for number in random.permutation(len(faults))[: random.integers(4)]:
        log = faults[number]()
    return log


def counting_policy(random):
    """Return a policy, and the column of answers that it is about."""
    output = pick(random, "label", "score")
    approved = 'output == "yes"' if output == "label" else pick(random, "output >= 0.5", "0.3 < output <= 0.7")
    refused = pick(random, "otherwise", 'output == "no"' if output == "label" else "output < 0.3")
    terms = {
        "rich": pick(random, "input.income > 60000", "input.income >= 99700", "input.income % 2 == 0"),
        "good": "input.repaid",
        "adult": "input.age >= 21 and not missing(input.income)",
    }
    norms = {}
    for name in ("first", "second")[: random.integers(1, 3)]:
        measure = pick(random, "rate", "true_positive_rate", "precision", "accuracy")
        norm = pick(
            random,
            {"parity": "approved", "ratio": pick(random, 0.8, 0.1, "none")},
            {"parity": "refused", "adverse": True, "topics": pick(random, "class", "lattice")},
            {"parity": "approved", "test": "significance", "flip_rule": True, "min_share": 0.05},
            {"measure": measure, "of": "approved", "truth": "good", "difference": pick(random, 0.05, 0.6)},
        )
        norm |= pick(
            random,
            {"across": ["sex"]},
            {"across": ["sex", "region"]},
            {"across": ["sex"], "within": ["region"]},
            {"across": ["income", "adult"], "bands": {"income": [20_000, 50_000.5]}},
        )
        norms[name] = norm | pick(random, {}, {"when": ["rich"]}, {"when": ["adult", "rich"]}, {"weight": "people"})
    sections = {"columns": {"age": "number", "income": {"missing": [-7]}}, "terms": terms}
    descriptors = {"decision": {"approved": approved, "refused": refused}}
    return {"version": 1, "name": "Counted", **sections, "descriptors": descriptors, "norms": norms}, output
