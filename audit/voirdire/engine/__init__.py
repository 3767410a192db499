"""Run and check audits."""

from voirdire.engine.checking import check_policy
from voirdire.engine.running import run_audit

__all__ = ["check_policy", "run_audit"]
