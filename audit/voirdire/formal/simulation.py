"""Step through a design. A simulator only says what can come next; the walk keeps the history."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from random import Random
from typing import Any, Protocol

from voirdire.record import Step, Trace


@dataclass(frozen=True, slots=True)
class Scene:
    """A state, with the step that led to it."""

    state: Any
    """The simulator's own value, which it never changes afterwards."""
    step: Step
    status: tuple[str, ...] = ()
    """Live lines to show while the run is here: progress bars, alerts, the propositions that are true."""


class Simulator(Protocol):
    """In both methods, None for `scene` asks for a start."""

    def options(self, scene: Scene | None, wish: str = "") -> Iterable[Scene]:
        """Yield what can come next, in a fixed order, and lazily if there may be many. A dead end yields nothing.

        `wish` is what the user typed in place of a number, to narrow or shape the options: an action, say, or a
        time to wait. One that makes no sense raises `InputError`, with a hint at what would.
        """

    def pick(self, scene: Scene | None, random: Random) -> Scene | None:
        """Return one of the things that can come next, by chance, or None at a dead end."""


@dataclass(slots=True)
class Walk:
    simulator: Simulator
    random: Random
    scenes: list[Scene] = field(default_factory=list)

    @property
    def here(self) -> Scene | None:
        return self.scenes[-1] if self.scenes else None

    def options(self, wish: str = "") -> Iterable[Scene]:
        return self.simulator.options(self.here, wish)

    def take(self, scene: Scene) -> None:
        self.scenes.append(scene)

    def wander(self) -> Scene | None:
        """Take a step by chance, unless this is a dead end."""
        if (scene := self.simulator.pick(self.here, self.random)) is not None:
            self.take(scene)
        return scene

    def undo(self) -> None:
        del self.scenes[-1:]

    def trace(self, summary: str) -> Trace:
        return Trace(kind="simulation", summary=summary, steps=[scene.step for scene in self.scenes])
