"""The policy language. It knows no kind of norm: `voirdire.norms` hands those to the loader."""

from voirdire.policy.clauses import Literal
from voirdire.policy.language import Norm, Policy, Uses
from voirdire.policy.loading import PolicyLike
from voirdire.policy.resolving import Resolver

__all__ = ["Literal", "Norm", "Policy", "PolicyLike", "Resolver", "Uses"]
