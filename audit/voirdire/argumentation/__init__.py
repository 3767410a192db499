"""Dung's abstract argumentation, by clingo."""

from voirdire.argumentation.framework import Framework
from voirdire.argumentation.solver import OutOfTime, extensions, find_extension

__all__ = ["Framework", "OutOfTime", "extensions", "find_extension"]
