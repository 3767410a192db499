"""`parity`: each group must get a descriptor at a rate close to the best-treated group's."""

from voirdire.norms.parity.kind import ParityKind

__all__ = ["ParityKind"]
