"""Shapley's shares of a gap, over every pair of members and every order of the columns."""

from collections import Counter
from itertools import permutations


def shares(losers, winners, value):
    """Rows are tuples, and `value` is a function of one."""
    width = len(losers[0])
    gains = [0.0] * width
    for start, times in Counter(losers).items():
        for end, other_times in Counter(winners).items():
            for order in permutations(range(width)):
                row = list(start)
                for column in order:
                    before, row[column] = value(row), end[column]
                    gains[column] += (value(row) - before) * times * other_times
    return [gain / sum(gains) for gain in gains]
