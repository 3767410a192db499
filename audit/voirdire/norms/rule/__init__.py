"""`rule`: every input in a class must get, or must not get, a descriptor."""

from voirdire.norms.rule.kind import RuleKind

__all__ = ["RuleKind"]
