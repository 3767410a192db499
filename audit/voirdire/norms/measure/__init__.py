"""`measure`: an error rate, a mean or a figure of lists must keep some bounds, in each group and between groups."""

from voirdire.norms.measure.kind import MeasureKind

__all__ = ["MeasureKind"]
