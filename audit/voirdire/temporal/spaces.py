"""A state space that grows as it is asked about. States are numbered in the order they are found."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

Node = TypeVar("Node", bound=Hashable)


@dataclass(frozen=True, slots=True)
class Run:
    states: list[Any]
    loop: int | None = None
    """For a run without end, the earlier position of the last state."""


@dataclass(frozen=True, slots=True)
class Answer:
    holds: bool | None
    """None where it depends on states that were not explored."""
    run: Run | None = None
    """A counterexample or a witness, where one run shows something."""
    failing: Sequence[Any] = ()
    """The initial states from which the formula is known to fail."""


class StateSpace:
    """A dead end is its own successor, so that every run is infinite.

    Args:
        successors: What can follow a state, or None if that cannot be worked out.
        test: Turns the meaning of an atom into a test of a state.
        most: The most states to hold.
        tick: Called now and then during long work, which it may end by raising.
    """

    def __init__(
        self,
        initial: Iterable[Hashable],
        successors: Callable[[Any], Sequence[Hashable] | None],
        test: Callable[[Any], Callable[[Any], bool]],
        *,
        most: int,
        tick: Callable[[], None] = lambda: None,
    ) -> None:
        self.states: list[Any] = list(dict.fromkeys(initial))
        self.initial = range(len(self.states))
        self.edges: list[tuple[int, ...] | None] = [None] * len(self.states)
        self.test, self.tick = test, tick
        self.full = False
        """Whether a state was turned away for want of room."""
        self._numbers = {state: number for number, state in enumerate(self.states)}
        self._successors, self._most, self._expanded = successors, most, 0
        self._predecessors: tuple[int, list[list[int]]] = (-1, [])
        self._labels: dict[Hashable, bytearray] = {}

    @property
    def complete(self) -> bool:
        return self._expanded == len(self.states)

    def expand(self, number: int) -> tuple[int, ...] | None:
        """Return a state's successors, or None if they are out of reach."""
        if (known := self.edges[number]) is not None or self.full:
            return known
        self.tick()
        if (following := self._successors(self.states[number])) is None:
            return None
        numbers, states, found = self._numbers, self.states, []
        for state in following:
            if (target := numbers.get(state)) is None:
                if len(states) >= self._most:
                    self.full = True
                    return None
                target = numbers[state] = len(states)
                states.append(state)
                self.edges.append(None)
            found.append(target)
        self._expanded += 1
        edges = self.edges[number] = tuple(dict.fromkeys(found)) or (number,)
        return edges

    def build(self, stop: Callable[[], bool] = lambda: False) -> None:
        """Explore breadth first, until nothing is left, there is no room, or `stop` says so."""
        number = 0
        while number < len(self.states) and not self.full and not stop():
            self.expand(number)
            number += 1

    def labels(self, meaning: Hashable) -> bytes:
        """Return a byte for each state found so far: 1 where the atom is true."""
        self.tick()
        labels = self._labels.setdefault(meaning, bytearray())
        labels.extend(map(self.test(meaning), self.states[len(labels) :]))
        return bytes(labels)

    def predecessors(self) -> list[list[int]]:
        stamp = self._expanded + len(self.states)
        if self._predecessors[0] != stamp:
            before: list[list[int]] = [[] for _ in self.states]
            for source, targets in enumerate(self.edges):
                for target in targets or ():
                    before[target].append(source)
            self._predecessors = (stamp, before)
        return self._predecessors[1]

    def run(self, numbers: Sequence[int], loop: int | None) -> Run:
        """Name a path's states, entering its loop as early as can be and going round it once."""
        path = list(numbers)
        if loop is not None:
            if len(set(path[loop:])) == 1:
                del path[loop + 2 :]
            while loop and path[loop - 1] == path[-2]:
                path.pop()
                loop -= 1
        return Run([self.states[number] for number in path], loop)


def shortest_path(
    starts: Iterable[Node], following: Callable[[Node], Iterable[Node]], wanted: Callable[[Node], object]
) -> list[Node]:
    """Return a shortest path to a wanted node, or nothing if there is none."""
    before: dict[Node, Node | None] = dict.fromkeys(starts)
    queue = deque(before)
    while queue:
        node = queue.popleft()
        if wanted(node):
            path = [node]
            while (earlier := before[path[-1]]) is not None:
                path.append(earlier)
            return path[::-1]
        for target in following(node):
            if target not in before:
                before[target] = node
                queue.append(target)
    return []
