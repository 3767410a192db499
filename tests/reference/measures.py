"""Each measure by its definition, one row at a time. None stands for undefined.

A row is a dict with `weight`, and as needed `said`, `truth`, `score`, `listed` and `relevant`.
"""

import math
from itertools import combinations

CATALOGUE = range(12)


def matches(item):
    return item % 3 == 0


def _mean(pairs):
    total = sum(weight for _, weight in pairs)
    return sum(value * weight for value, weight in pairs) / total if total else None


def _attention(listed, wanted):
    return sum(1 / math.log2(1 + rank) for rank, item in enumerate(listed, 1) if wanted(rank, item))


def _ndcg(row, length):
    listed, relevant = row["listed"], set(row["relevant"])
    found = _attention(listed, lambda rank, item: item in relevant and item not in listed[: rank - 1])
    return found / _attention(list(relevant)[:length], lambda rank, item: True)


def values(measure, rows, length=None):
    """The value and the weight of each row that counts, for a measure that is their mean."""
    among, value = {
        "rate": (lambda r: True, lambda r: r["said"]),
        "true_positive_rate": (lambda r: r["truth"], lambda r: r["said"]),
        "false_positive_rate": (lambda r: not r["truth"], lambda r: r["said"]),
        "true_negative_rate": (lambda r: not r["truth"], lambda r: not r["said"]),
        "false_negative_rate": (lambda r: r["truth"], lambda r: not r["said"]),
        "precision": (lambda r: r["said"], lambda r: r["truth"]),
        "negative_predictive_value": (lambda r: not r["said"], lambda r: not r["truth"]),
        "accuracy": (lambda r: True, lambda r: r["said"] == r["truth"]),
        "mean": (lambda r: True, lambda r: r["score"]),
        "brier": (lambda r: True, lambda r: (r["score"] - r["truth"]) ** 2),
        "exposure": (
            lambda r: True,
            lambda r: _attention(r["listed"], lambda _, item: matches(item)) / _attention(r["listed"], lambda *_: True),
        ),
        "ndcg": (lambda r: r["relevant"], lambda r: _ndcg(r, length)),
        "recall": (lambda r: r["relevant"], lambda r: len({*r["listed"]} & {*r["relevant"]}) / len({*r["relevant"]})),
    }[measure]
    return [(value(row), row["weight"]) for row in rows if among(row)]


def gini(counts):
    return sum(abs(a - b) for a, b in combinations(counts, 2)) / len(counts) / sum(counts)


def figure(measure, rows, length=None):
    if measure == "auc":
        pairs = [(a, b) for a in rows for b in rows if a["truth"] and not b["truth"]]
        wins = [(a["score"] > b["score"]) + (a["score"] == b["score"]) / 2 for a, b in pairs]
        return _mean([(win, a["weight"] * b["weight"]) for win, (a, b) in zip(wins, pairs, strict=True)])
    if measure == "calibration":
        expected = sum(row["score"] * row["weight"] for row in rows)
        return sum(row["truth"] * row["weight"] for row in rows) / expected if expected else None
    if measure in ("catalogue_coverage", "gini"):
        counts = [sum(row["listed"].count(item) * row["weight"] for row in rows) for item in CATALOGUE]
        return gini(counts) if measure == "gini" else sum(map(bool, counts)) / len(counts)
    return _mean(values(measure, rows, length))


def pooled_deviation(samples):
    """Cohen's, of several groups' values and counts."""
    samples = [pairs for pairs in samples if pairs]
    squares = sum(weight * (value - _mean(pairs)) ** 2 for pairs in samples for value, weight in pairs)
    return math.sqrt(squares / (sum(weight for pairs in samples for _, weight in pairs) - len(samples)))


def tables(norm, rows):
    """The rows of each group, table by table. A group is named by its stratum's values and its own."""
    across, within = norm.get("across", []), norm.get("within", [])
    found = {}
    for columns in [across, *([name] for name in across if len(across) > 1)]:
        for row in rows:
            stratum, group = (tuple((name, row[name]) for name in names) for names in (within, columns))
            found.setdefault((stratum, tuple(columns)), {}).setdefault((stratum, group), []).append(row)
    return list(found.values())


def judge(norm, rows):
    """Return the verdict on the plain figures, and each group's figure, where nothing is unknown."""
    measure, rows = norm["measure"], [row | {"listed": row["listed"][: norm.get("top")]} for row in rows]
    length = norm.get("top") or max(len(row["listed"]) for row in rows)
    figures, broken, undefined, compared = {}, False, False, set()
    for table in tables(norm, rows):
        own = {name: figure(measure, members, length) for name, members in table.items()}
        figures |= own
        known = [value for value in own.values() if value is not None]
        undefined |= len(known) < len(own)
        broken |= any(not norm.get("at_least", -9) - 1e-9 <= each <= norm.get("at_most", 99) + 1e-9 for each in known)
        if len(known) < 2:
            continue
        compared.add(tuple(name for name, _ in next(iter(table))[1]))
        least, most = min(known), max(known)
        broken |= most - least > norm.get("difference", 99) + 1e-9 or least < norm.get("ratio", 0) * most - 1e-9
        undefined |= "ratio" in norm and most == 0
        if "standardised_difference" in norm:
            unit = pooled_deviation([values(measure, members, length) for members in table.values()])
            broken |= most - least > norm["standardised_difference"] * unit + 1e-9
    if {"ratio", "difference", "standardised_difference"} & set(norm):
        undefined |= len(compared) < len({tuple(name for name, _ in group) for _, group in figures})
    return "violated" if broken else "undecided" if undefined else "upheld", figures
