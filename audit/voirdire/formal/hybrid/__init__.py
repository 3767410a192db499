"""Linear hybrid automata, verified in exact arithmetic."""

from voirdire.formal.hybrid.design import load

__all__ = ["load"]
