"""CTL and LTL over a state space that is explored one state at a time."""

from voirdire.temporal.checking import check, idle_premises
from voirdire.temporal.formulae import FALSE, TRUE, Formula, all_runs, atom, atoms, is_branching, is_linear, whenever
from voirdire.temporal.spaces import Answer, Run, StateSpace

__all__ = [
    "FALSE",
    "TRUE",
    "Answer",
    "Formula",
    "Run",
    "StateSpace",
    "all_runs",
    "atom",
    "atoms",
    "check",
    "idle_premises",
    "is_branching",
    "is_linear",
    "whenever",
]
