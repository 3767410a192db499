"""The Mantel-Haenszel ratio of two rates, from its definition."""

from collections import defaultdict
from fractions import Fraction


def pooled_ratio(rows, top, bottom):
    """Each row is a stratum, a group and whether it was selected."""
    strata = defaultdict(lambda: defaultdict(list))
    for stratum, group, selected in rows:
        strata[stratum][group].append(selected)
    above = below = Fraction(0)
    for groups in strata.values():
        a, b = groups[top], groups[bottom]
        if a and b:
            above += Fraction(sum(a) * len(b), len(a) + len(b))
            below += Fraction(sum(b) * len(a), len(a) + len(b))
    return above / below
