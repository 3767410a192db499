"""Draft a first policy for a table."""

from voirdire.drafting.draft import draft_policy

__all__ = ["draft_policy"]
