"""Run and check audits."""

from voirdire.engine.checking import check_policy
from voirdire.engine.drafting import draft_policy
from voirdire.engine.options import Options
from voirdire.engine.running import run_audit

__all__ = ["Options", "check_policy", "draft_policy", "run_audit"]
