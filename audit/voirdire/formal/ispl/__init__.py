"""Interpreted systems written in ISPL, checked with binary decision diagrams. `docs/ispl.md` has the language."""

from voirdire.formal.ispl.design import IsplDesign, load

__all__ = ["IsplDesign", "load"]
