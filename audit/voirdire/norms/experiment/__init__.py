"""`experiment`: each row is asked once for each group, and the groups are compared within rows."""

from voirdire.norms.experiment.kind import ExperimentKind

__all__ = ["ExperimentKind"]
