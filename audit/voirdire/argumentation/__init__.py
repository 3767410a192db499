"""Dung's abstract argumentation. Closed forms and pruning come first, and clingo is loaded only for what they leave.

reasoner = Reasoner(Framework(2, np.array([0, 1]), np.array([1, 0])), "preferred")
reasoner.credulous(np.array([0]))  # accepted, with the witness [0]
"""

from voirdire.argumentation.disputes import why
from voirdire.argumentation.effort import OutOfTime
from voirdire.argumentation.framework import Framework
from voirdire.argumentation.reading import read_framework
from voirdire.argumentation.reasoner import Reasoner, extensions, find_extension
from voirdire.argumentation.writing import write_framework

__all__ = [
    "Framework",
    "OutOfTime",
    "Reasoner",
    "extensions",
    "find_extension",
    "read_framework",
    "why",
    "write_framework",
]
