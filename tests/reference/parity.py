"""`parity` by plain loops over every pair of groups. A group's counts are (selected, size)."""

import math
from fractions import Fraction
from functools import cache
from itertools import product

from scipy.optimize import brentq
from scipy.stats import beta, chi2_contingency, fisher_exact, norm
from scipy.stats.contingency import expected_freq


@cache
def exact_bounds(counts, risk):
    k, n = counts
    return beta.ppf(risk, k, n - k + 1) if k else 0.0, beta.isf(risk, k + 1, n - k) if k < n else 1.0


def score(top, bottom, ratio):
    """The score statistic, with the likeliest rates found by search."""
    (k1, n1), (k2, n2) = top, bottom
    if not k1 + k2:
        return 0.0

    def slope(q):
        return (k1 + k2) / q - (n1 - k1) * ratio / (1 - ratio * q) - (n2 - k2) / (1 - q)

    most = min(1, 1 / ratio) * (1 - 1e-13)
    q = most if slope(most) > 0 else brentq(slope, 1e-15, most, xtol=1e-16)
    variance = (ratio * q * (1 - ratio * q) / n1 + ratio**2 * q * (1 - q) / n2) * (n1 + n2) / (n1 + n2 - 1)
    return (k1 / n1 - ratio * k2 / n2) / math.sqrt(variance)


def shown_under(top, bottom, ratio, risk, score_risk):
    if math.erfc(-score(top, bottom, ratio) / 2**0.5) / 2 >= score_risk:
        return False
    return all(exact_bounds(top, a)[1] < ratio * exact_bounds(bottom, b)[0] for a, b in splits(risk))


@cache
def splits(risk):
    luck = norm.isf(risk) / math.cos(math.radians(7.5))
    return [[norm.sf(luck * part(math.radians(t))) for part in (math.cos, math.sin)] for t in range(0, 91, 15)]


def p_value(a, b):
    table = [[k, n - k] for k, n in (a, b)]
    if expected_freq(table).min() < 5:
        return fisher_exact(table).pvalue
    return chi2_contingency(table, correction=False).pvalue


def tables_of(keys, rows):
    across = keys["across"]
    levels, tables = [across] + [[name] for name in across if len(across) > 1], {}
    for row, level in product(rows, range(len(levels))):
        stratum = tuple(row[name] for name in keys.get("within", []))
        group = tuple((name, row[name]) for name in levels[level])
        if None not in (*stratum, *dict(group).values()):
            table = tables.setdefault((level, stratum), {})
            selected, size = table.get(group, (0, 0))
            table[group] = selected + row["selected"], size + 1
    return tables, len(levels)


def parity(keys, rows):
    """Return the verdict before any doubt, and each group's counts and verdict. Each row has a known `selected`."""
    tables, levels = tables_of(keys, rows)
    ratio, adverse, confidence = keys["ratio"], keys.get("adverse"), keys.get("confidence", 0.95)
    counts = {(stratum, group): own for (_, stratum), table in tables.items() for group, own in table.items()}
    pairs, judged, open_ = {}, set(), set()
    for (_, stratum), table in tables.items():
        if len(table) > 1:
            named = keys.get("reference", {})
            references = [group for group in table if all(named.get(name, value) == value for name, value in group)]
            judged |= {(stratum, group) for group in table}
            if not references or not any(table[group][0] for group in (table if adverse else references)):
                open_ |= {(stratum, group) for group in table}
            for a, b in product(table, references):
                if a != b:
                    pairs[(stratum, a), (stratum, b)] = (table[b], table[a]) if adverse else (table[a], table[b])

    plain = {pair for pair, (a, b) in pairs.items() if Fraction(*a) < Fraction(str(ratio)) * Fraction(*b)}
    risk = 0.05 if confidence == "none" else 1 - confidence
    if confidence == "none" or keys.get("test") == "significance":
        failed = {pair[0] for pair in plain if confidence == "none" or p_value(*pairs[pair]) < risk}
        open_ |= {own for own, _ in plain}
    elif keys.get("interval") == "exact":
        failed = set()
        for (own, _), (a, b) in pairs.items():
            each = risk / 2 / len(judged)
            failed |= {own} if exact_bounds(a, each)[1] < ratio * exact_bounds(b, each)[0] else set()
            open_ |= {own} if exact_bounds(a, risk / 2)[0] < ratio * exact_bounds(b, risk / 2)[1] else set()
    else:
        failed = stepwise(pairs, ratio, risk)
        open_ |= {own for (own, _), (a, b) in pairs.items() if not shown_under(b, a, 1 / ratio, risk, risk)}
    lacking = len({level for (level, _), table in tables.items() if len(table) > 1}) < levels
    verdicts = dict.fromkeys(judged, "upheld") | dict.fromkeys(open_, "undecided") | dict.fromkeys(failed, "violated")
    verdict = "violated" if failed else "undecided" if open_ or lacking else "upheld"
    return verdict, {group: (*own, verdicts.get(group)) for group, own in counts.items()}


def stepwise(pairs, ratio, risk):
    """Fail one group at a time, and share the risk among the comparisons of the others."""
    left, failed = dict(pairs), set()
    while True:
        shares = sum((1 + ratio**2) / 2 if (b, a) in left else 1 for a, b in left)
        shown = (own for (own, _), c in left.items() if shown_under(*c, ratio, risk / shares, risk / max(len(left), 2)))
        if (group := next(shown, None)) is None:
            return failed
        failed.add(group)
        left = {pair: each for pair, each in left.items() if pair[0] != group}
