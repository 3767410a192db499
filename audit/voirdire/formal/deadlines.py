"""The time that a verifier may take."""

import time

from voirdire.limits import VERIFY_SECONDS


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
