"""Audit a black-box model against a written policy.

record = voirdire.audit("lending.yaml", data=frame, model=pipeline)
print(record.verdict, record.passed)
"""

from importlib import import_module
from typing import TYPE_CHECKING

from voirdire.errors import InputError, ModelError, VerdictError, VoirdireError

if TYPE_CHECKING:
    from voirdire.api import Policy, Record, appeal, audit, check, diff, judge, load_policy, load_record, replay, verify

__all__ = [
    "InputError",
    "ModelError",
    "Policy",
    "Record",
    "VerdictError",
    "VoirdireError",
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


def __getattr__(name: str) -> object:
    # The API loads pandas, which `voirdire --help` should not wait for.
    if name in __all__:
        return getattr(import_module("voirdire.api"), name)
    if name == "__version__":
        return import_module("importlib.metadata").version("voirdire")
    raise AttributeError(f"module 'voirdire' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
