"""What `import voirdire` offers."""

from voirdire.api.auditing import audit, check
from voirdire.api.records import Record
from voirdire.policy import Policy, load_policy

__all__ = ["Policy", "Record", "audit", "check", "load_policy"]
