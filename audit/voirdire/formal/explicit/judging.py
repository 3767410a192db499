"""From a system and its properties to findings, within a limit on states and a deadline."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from voirdire.formal.deadlines import Deadline, Exhausted
from voirdire.formal.explicit.settings import Settings
from voirdire.formal.explicit.systems import System, tell
from voirdire.formal.outcomes import Checked, Property
from voirdire.temporal import Answer, Formula, StateSpace, check, idle_premises, is_linear
from voirdire.wording import count, series, show

# After the whole space proved too large, each LTL property gets this share of the limit for a depth-first look.
_SECOND_LOOK = 10
_LISTED = 5


@dataclass(frozen=True, slots=True)
class Claim:
    property: Property
    formula: Formula
    vacuous: str = ""
    """Why it would show nothing if it held, where that is known before checking."""
    sweeping: bool = False
    """It says one thing of many events or agents, and is vacuous only if it is so for them all."""
    notes: Sequence[str] = ()
    has_antecedents: bool = True
    """False if `vacuous` tells the whole of it, and no part of the formula is to be taken for an implication."""


class Inquiry:
    """One state space, shared by all the properties of a design."""

    def __init__(self, system: System, settings: Settings, deadline: Deadline) -> None:
        self._system, self._settings, self._deadline = system, settings, deadline
        self._obstacle = ""
        self.space = self._new_space(settings.most)
        self._built = False

    def _new_space(self, most: int) -> StateSpace:
        starts = [move.state for move in self._system.starts()]
        return StateSpace(starts, self._successors, self._system.test, most=most, tick=self._deadline.check)

    def _successors(self, state: Any) -> Sequence[Hashable] | None:
        try:
            return self._system.successors(state)
        except Exhausted as cause:
            self._obstacle = self._obstacle or str(cause)
            return None

    def build(self) -> None:
        """Explore all that can be, and leave some time to look for failures in what was found."""
        if not self._built:
            self._built, reserve = True, self._deadline.left / 4
            with suppress(Exhausted):
                self.space.build(lambda: self._deadline.left < reserve)

    @property
    def cause(self) -> str:
        """Why the space is not complete."""
        if self.space.full:
            return f"the limit of {count(self._settings.most, 'state')} was reached"
        return self._obstacle or self._deadline.cause

    def findings(
        self, claims: Sequence[Claim], remark: Callable[[Answer], Sequence[str]] = lambda _: ()
    ) -> list[Checked]:
        """Judge each claim. `remark` gives further notes on an answer."""
        if not self._settings.on_the_fly:
            self.build()
        return [self._finding(claim, remark) for claim in claims]

    def _finding(self, claim: Claim, remark: Callable[[Answer], Sequence[str]]) -> Checked:
        space, grow = self.space, not self._built
        answer, vacuous, notes, cause = Answer(None), "", list(claim.notes), ""
        try:
            answer = check(space, claim.formula, grow=grow)
            if answer.holds is None and not grow and is_linear(claim.formula):
                space, grow = self._new_space(self._settings.most // _SECOND_LOOK), True
                answer = check(space, claim.formula)
            if answer.holds:
                vacuous = claim.vacuous
                if claim.has_antecedents and not vacuous:
                    vacuous = self._vacuity(claim, idle_premises(space, claim.formula, grow=grow), notes)
        except Exhausted as error:
            answer, cause = Answer(None), str(error)
        if answer.holds and claim.sweeping and not self.space.complete:
            answer = Answer(None)
        trace = None
        if answer.run is not None and answer.holds is not None and not vacuous:
            with suppress(Exhausted):
                trace = tell(self._system, answer.run, claim.formula, holds=answer.holds)
        size = len(self.space.states)
        return Checked(
            claim.property,
            answer.holds,
            states=size if self.space.complete else None,
            vacuous=vacuous,
            cause=cause or self.cause,
            trace=trace,
            notes=[*notes, *remark(answer)],
            counts={} if self.space.complete else {"explored": size},
            route="on the fly" if grow else "state space built once",
        )

    def _vacuity(self, claim: Claim, premises: Sequence[tuple[Formula, bool | None]], notes: list[str]) -> str:
        idle = list(dict.fromkeys(f"`{show(premise.text, 120)}`" for premise, is_idle in premises if is_idle))
        if len(idle) > _LISTED:
            idle[_LISTED:] = [f"{len(idle) - _LISTED:,} more"]
        subject = f"its antecedent {idle[0]} is" if len(idle) == 1 else f"its antecedents {series(idle)} are"
        if claim.sweeping and any(is_idle is False for _, is_idle in premises):
            notes += [f"Part of it was not tested: {subject} never true."] if idle else []
            return ""
        if idle:
            return f"{subject} never true" + ("" if claim.sweeping else " where it matters")
        if any(is_idle is None for _, is_idle in premises):
            raise Exhausted(f"it may hold only vacuously, and {self.cause}")
        return ""
