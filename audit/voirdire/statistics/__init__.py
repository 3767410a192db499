"""Intervals and tests for shares and their ratios, the correction of many comparisons, and medians."""

from voirdire.statistics.intervals import lower_bound, upper_bound
from voirdire.statistics.medians import medians

__all__ = ["lower_bound", "medians", "upper_bound"]
