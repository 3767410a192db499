"""The policy language."""

from voirdire.policy.clauses import Literal
from voirdire.policy.language import Norm, Policy
from voirdire.policy.loading import PolicyLike, load_policy, parse_policy

__all__ = ["Literal", "Norm", "Policy", "PolicyLike", "load_policy", "parse_policy"]
