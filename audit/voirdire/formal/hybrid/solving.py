"""The few things that are asked of z3."""

from fractions import Fraction
from typing import Any

import z3

from voirdire.formal.deadlines import Deadline, Exhausted

_MOST = 2**32 - 1


class Solver:
    """A solver with a context of its own, so that what was asked before changes nothing."""

    def __init__(self, deadline: Deadline, logic: str = "") -> None:
        self.deadline, self.context = deadline, z3.Context()
        self.z3 = z3.SolverFor(logic, ctx=self.context) if logic else z3.SimpleSolver(ctx=self.context)
        self.z3.set(ctrl_c=False)

    def add(self, *formulas: str, declarations: str = "") -> None:
        self.z3.from_string(declarations + "".join(f"(assert {formula})" for formula in formulas))

    def check(self, *assumed: str, effort: int = 0) -> bool | None:
        """Return whether the formulas can all hold, or None if that takes more than `effort`."""
        self.deadline.check()
        self.z3.set(timeout=min(_MOST, int(1000 * self.deadline.left) + 20), rlimit=min(_MOST, effort))
        try:
            answer = self.z3.check(*(z3.Bool(name, self.context) for name in assumed))
        except z3.Z3Exception:
            answer = z3.unknown
        if answer != z3.unknown:
            return bool(answer == z3.sat)
        self.deadline.check()
        if not effort:
            raise Exhausted("the solver gave up")
        return None

    @property
    def effort_spent(self) -> int:
        statistics = self.z3.statistics()
        return int(statistics.get_key_value("rlimit count")) if "rlimit count" in statistics.keys() else 0  # noqa: SIM118

    def solution(self) -> "Solution":
        return Solution(self.z3.model())


class Solution:
    def __init__(self, model: Any) -> None:
        self.model = model

    def real(self, name: str) -> Fraction:
        return Fraction(self.model.eval(z3.Real(name, self.model.ctx), model_completion=True).as_string())

    def truth(self, name: str) -> bool:
        return bool(z3.is_true(self.model.eval(z3.Bool(name, self.model.ctx), model_completion=True)))


class Chooser:
    """Finds solutions that lean one way or another."""

    def __init__(self, declarations: str) -> None:
        self.declarations, self.context = declarations, z3.Context()

    def choose(self, formulas: list[str], leanings: list[tuple[str, bool]]) -> Solution | None:
        """Return a solution with each symbol in turn as high (True) or as low as it can be, if it has such an end."""
        optimiser = z3.Optimize(ctx=self.context)
        optimiser.from_string(self.declarations + "".join(f"(assert {formula})" for formula in formulas))
        for name, high in leanings:
            (optimiser.maximize if high else optimiser.minimize)(z3.Real(name, self.context))
        return Solution(optimiser.model()) if optimiser.check() == z3.sat else None
