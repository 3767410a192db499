"""Interpreted systems written in ISPL, checked with binary decision diagrams. See `docs/reference/ispl.md`."""

from voirdire.formal.ispl.design import IsplDesign, load

__all__ = ["IsplDesign", "load"]
