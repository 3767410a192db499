"""AORTA organisations of Gwendolen agents (Jensen 2015), and event logs judged by their norms."""

from voirdire.formal.organisation.design import load

__all__ = ["load"]
