"""From what a verifier learnt about a property to its finding. Every kind of design is judged here."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from voirdire.limits import VERIFY_SECONDS
from voirdire.record import Finding, Trace, Verdict
from voirdire.wording import count

_EXACT_IN_JSON = 2**53


class Exhausted(Exception):
    """The verifier ran out of something. The message is a clause, such as `the time limit of 5 s ran out`."""


class Deadline:
    """The time that a verification may take. None stands for the stated limit."""

    def __init__(self, seconds: float | None = None) -> None:
        self.seconds = VERIFY_SECONDS.most if seconds is None else seconds
        self._end = time.monotonic() + self.seconds

    @property
    def left(self) -> float:
        return max(0.0, self._end - time.monotonic())

    @property
    def cause(self) -> str:
        return f"the time limit of {self.seconds:g} s ran out"

    def check(self) -> None:
        if time.monotonic() >= self._end:
            raise Exhausted(self.cause)


@dataclass(frozen=True, slots=True)
class Property:
    name: str
    """Unique within the design: its own name, or one such as `formula 3`."""
    statement: str
    """As the author wrote it."""
    line: int = 1
    description: str = ""


def property_finding(
    property: Property,
    holds: bool | None,
    *,
    states: int | None = None,
    vacuous: str = "",
    cause: str = "",
    detail: str = "",
    trace: Trace | None = None,
    notes: Sequence[str] = (),
    counts: Mapping[str, int] | None = None,
    route: str | None = None,
) -> Finding:
    """Judge a property. Only one that holds, and not vacuously, is upheld.

    Args:
        holds: Its plain truth value, or None if that was not settled.
        states: The exact number of reachable states. Leave it out unless all were counted.
        vacuous: A clause that says why its holding shows nothing, such as `no state is initial`.
        cause: A clause that says why it was not settled, such as the message of `Exhausted`.
        detail: A sentence to follow the summary.
        counts: Other figures, such as the states `explored` by a search that stopped early.
        route: The method that decided it.
    """
    verdict: Verdict
    figures = {**({} if states is None else {"states": states}), **(counts or {})}
    scope = "" if states is None else f" ({_reachable(states)})"
    if holds is None:
        verdict, summary = "undecided", f"The property was not decided: {cause or 'the search did not finish'}."
    elif not holds:
        verdict, summary = "violated", f"The property fails{scope}."
    elif vacuous:
        verdict, summary = "undecided", f"The property holds only vacuously: {vacuous}."
    else:
        verdict, summary = "upheld", f"The property holds{scope}."
    return Finding(
        norm=property.name,
        kind="verify",
        verdict=verdict,
        summary=f"{summary} {detail}".rstrip(),
        accepted=verdict == "upheld",
        complete=verdict != "undecided",
        holds=holds,
        counts={name: number if number <= _EXACT_IN_JSON else _digits(number) for name, number in figures.items()},
        trace=trace,
        notes=list(notes),
        route=route,
        statement=property.statement,
        description=property.description,
        line=property.line,
    )


def nothing_to_check(states: int | None = None) -> Finding:
    """Return the finding for a design with no property, which is never a pass."""
    cause = "the design states none, so nothing was tested"
    return property_finding(Property("no property", ""), None, states=states, cause=cause)


def _digits(number: int) -> str:
    # `str` refuses an integer of more than 4,300 digits.
    from decimal import Decimal

    return f"{Decimal(number):f}"


def _reachable(states: int) -> str:
    if states <= _EXACT_IN_JSON:
        return count(states, "reachable state")
    digits = _digits(states)
    return f"about {digits[0]}.{digits[1:3]}e{len(digits) - 1} reachable states"
