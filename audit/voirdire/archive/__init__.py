"""Saved audits."""

from voirdire.archive.saving import save_audit

__all__ = ["save_audit"]
