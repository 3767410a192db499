"""What `import voirdire` offers. Each name is imported when first used, so that `verify` never waits for pandas."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from voirdire.api.appealing import appeal
    from voirdire.api.auditing import audit, check
    from voirdire.api.judging import judge
    from voirdire.api.records import Record, load_record
    from voirdire.api.reviewing import diff, replay
    from voirdire.api.verifying import verify
    from voirdire.norms import load_policy
    from voirdire.policy import Policy

__all__ = [
    "Policy",
    "Record",
    "appeal",
    "audit",
    "check",
    "diff",
    "judge",
    "load_policy",
    "load_record",
    "replay",
    "verify",
]

_HOMES = {
    "Policy": "voirdire.policy",
    "Record": "voirdire.api.records",
    "appeal": "voirdire.api.appealing",
    "audit": "voirdire.api.auditing",
    "check": "voirdire.api.auditing",
    "judge": "voirdire.api.judging",
    "load_policy": "voirdire.norms",
    "load_record": "voirdire.api.records",
    "diff": "voirdire.api.reviewing",
    "replay": "voirdire.api.reviewing",
    "verify": "voirdire.api.verifying",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in _HOMES:
            return getattr(import_module(_HOMES[name]), name)
        raise AttributeError(f"module 'voirdire.api' has no attribute {name!r}")
